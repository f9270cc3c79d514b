/* Reads jobs' accounting records from slurmdbd. comment_writes.h writes their comments.
 *
 * Unless its comment says otherwise, a function returns 0, or else -1 or LIBSLURM_CRASHED with
 * `err` set. After a function that fills `rows`, the caller calls job_rows_free() in either case.
 */
#pragma once

#include "common/slurm/job_row.h"
#include "common/slurm/libslurm_child.h"

/* A connection to slurmdbd. Initialise it with {0}. It connects when it is first used, and again
 * after a failure, or after it has been idle for ten seconds. */
struct accounting {
    struct libslurm_child child; /* It holds the connection, and may outlast it. */
    bool is_connected;
    bool has_snapshot; /* The connection has read, and its transaction has not ended. */
    /* A caller can limit its rate by the number of RPCs, their time, and whether any failed. */
    double calls, seconds;
    bool has_failed;
    size_t comments; /* So many have been written. */
};
void accounting_close(struct accounting *accounting);

/* Closes only the connection, and keeps the child for the next one. */
void accounting_disconnect(struct accounting *accounting);

/* A connection reads from one snapshot of the database until its transaction ends, and the database
 * keeps old versions of its rows for that long. So call this before leaving a connection idle. */
void accounting_end_snapshot(struct accounting *accounting);

/* Finds every run of the jobs. The result may include other tasks of their arrays. After
 * LIBSLURM_CRASHED, `rows` has the runs of those jobs that could be read. */
int accounting_find(struct accounting *accounting, const char *cluster, const uint32_t *jobs,
                    size_t count, struct job_rows *rows, struct error *err);

/* Finds every run that was on its nodes at some time between `from` and `to`. The result may
 * include some other runs. */
int accounting_between(struct accounting *accounting, const char *cluster, time_t from, time_t to,
                       struct job_rows *rows, struct error *err);

/* Finds the runs that ended from `from` to `to`, both included. Unlike accounting_between(), this
 * takes no longer if the database has many other jobs. */
int accounting_ended_between(struct accounting *accounting, const char *cluster, time_t from,
                             time_t to, struct job_rows *rows, struct error *err);

/* Finds the runs on `node` that ended as NODE_FAIL between `from` and `to`. */
int accounting_node_failures(struct accounting *accounting, const char *cluster, const char *node,
                             time_t from, time_t to, struct job_rows *rows, struct error *err);

/* These two are for this folder. The first connects, unless that has been done. The second makes
 * one call of dbd_calls.h. If that fails, it closes the connection, and `err` says "cannot ACTION
 * slurmdbd". */
int accounting_connect(struct accounting *accounting, struct error *err);
int accounting_call(struct accounting *accounting, const char *action, libslurm_handler *handler,
                    const struct buffer *request, struct buffer *reply, struct error *err);
