/* Writes the comments of runs that have ended, several in one transaction.
 *
 * slurmdbd commits a client's changes only when the client asks, whatever CommitDelay says, and
 * each commit makes the database wait for its disk. So runs share a commit, and one query reads all
 * their comments back. Runs that get the same comment, and that ended in the same second and state,
 * also share the call that changes them.
 *
 * A transaction locks the rows that it has changed, so it is committed once it is 0.1 s old.
 */
#pragma once

#include "common/slurm/accounting.h"

/* More writes than this make no call faster, and keep their rows unread for longer. */
enum { MAX_COMMENT_WRITES = 50 };

struct comment_write {
    const struct job_row *row; /* It must be final. Only this run is changed. */
    bool is_system;            /* The field is SystemComment, and not AdminComment. */
    const char *text;          /* It replaces the whole field. */
    /* The run has only just ended. slurmctld may then still report a step, which locks the row. To
     * wait for that lock while holding others could deadlock, so this write begins a transaction.
     */
    bool is_recent;

    /* These are the outcome. A comment is written once it has been committed and read back. */
    bool is_written;
    struct error err;
};

/* Makes the writes, whose rows must be of one cluster, and sets the outcome of each. A write that
 * fails does not keep the others from being made. If slurmdbd cannot be reached, or once half a
 * minute has passed, all that are left fail. */
void comment_writes_make(struct accounting *accounting, struct comment_write *writes, size_t count);
