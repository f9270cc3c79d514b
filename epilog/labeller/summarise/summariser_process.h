/* Starts the summariser, and exchanges frames with it. common/protocol/summariser.h describes them.
 *
 * The summariser is started by the first question, and then stays, so that a job costs no new
 * process. It is killed when the labeller ends. No wait here has a limit of its own: each mode of
 * the labeller is ended by an alarm or by its parent.
 */
#pragma once

#include <sys/types.h>

#include "common/privsep/file_requests.h"
#include "common/spool/node.h"

/* Initialise it with {0}, and set `measures` for a summariser that is to accept REQUEST_MEASURE. */
struct summariser {
    bool measures;

    pid_t pid; /* It is 0 while none runs. */
    int channel;
    char helper_user[NAME_SIZE]; /* The setting that it was started with. */
    /* After a failed start, questions fail at once until this monotonic time. */
    double next_start;
    struct error start_failure;
    bool lacks_user; /* The last one ended because it could not become helper_user. */
    size_t bytes;    /* The size of all questions and answers so far. */
};

/* Sends the question, and waits for the answer. Meanwhile it opens the `readable` files for the
 * summariser, and logs up to eight of its messages. If the summariser dies or breaks the protocol,
 * this fails, and the next question starts a new one. Call privsep_message_free() in either case.
 */
int summariser_exchange(struct summariser *summariser, const struct node *node,
                        const struct privsep_message *question,
                        const struct readable_files *readable, struct privsep_message *answer,
                        struct error *err);

/* Kills the summariser, if one runs, and waits for it. Returns its wait status. */
int summariser_stop(struct summariser *summariser);
