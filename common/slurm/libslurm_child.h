/* Calls libslurm in a child process, so that a crash or an exit there costs only that call.
 *
 * libslurm ends its process if it cannot parse slurm.conf. Its plugins do so if they need a symbol
 * that only Slurm's own programs have. For that reason only a child reads slurm.conf, loads a
 * plugin or talks to a daemon. Each child reads slurm.conf again, and so knows of new nodes.
 *
 * Only this folder uses libslurm. No type of Slurm's appears in its interface, and none of its
 * functions lets libslurm end the caller's process.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "common/base/error.h"
#include "common/slurm/buffer.h"

/* A function returns this in place of -1 if libslurm crashed, exited or hung during the call.
 * Unlike a daemon that is down, this need not affect the next call. */
enum { LIBSLURM_CRASHED = -2 };

/* Initialise it with {0}. The child ends when the thread that made the first call ends. */
struct libslurm_child {
    pid_t pid; /* 0 while no child runs. */
    int socket;
    int messages; /* The child's stderr, where libslurm says why it ends the process. */
    double started, last_call; /* These are monotonic times. */
    /* The caller sets this before a call that leaves a connection open. The child then ends by
     * itself if no other call comes for ten seconds, whatever keeps the caller busy. */
    bool limits_idling;
};

/* A handler runs in the child, after slurm_init(). It returns 0, or -1 with `err` set. */
typedef int libslurm_handler(struct buffer *request, struct buffer *reply, struct error *err);

/* Starts the child unless it runs already, and has it call `handler`. Returns the handler's result.
 * If the child ended or hung within the handler, it returns LIBSLURM_CRASHED, and the next call
 * starts a new child. `request` and `reply` may be NULL. */
int libslurm_child_call(struct libslurm_child *child, libslurm_handler *handler,
                        const struct buffer *request, struct buffer *reply, struct error *err);
void libslurm_child_stop(struct libslurm_child *child);

/* Whether the child has read slurm.conf more than half a minute ago. A caller that keeps a child
 * for long stops such a one between its calls, so that a new one reads the file again. */
bool libslurm_child_is_old(const struct libslurm_child *child);

/* Whether the child has ended for `limits_idling`, or is about to. */
bool libslurm_child_has_idled(const struct libslurm_child *child);

/* Makes one call in a child of its own. The request consists of the `size` bytes at `arguments`.
 * They may hold pointers, since the child starts as a copy of the caller. */
int libslurm_call(libslurm_handler *handler, const void *arguments, size_t size,
                  struct buffer *reply, struct error *err);
