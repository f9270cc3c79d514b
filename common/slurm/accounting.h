/* Reads jobs' accounting records from slurmdbd, and writes their comments.
 *
 * Unless its comment says otherwise, a function returns 0, or else -1 or LIBSLURM_CRASHED with
 * `err` set. After a function that fills `rows`, the caller calls job_rows_free() in either case.
 */
#pragma once

#include "common/slurm/job_row.h"
#include "common/slurm/libslurm_child.h"

/* A connection to slurmdbd. Initialise it with {0}. It connects when it is first used, and again
 * after a failure. */
struct accounting {
    struct libslurm_child child; /* It runs for as long as the connection is open. */
    bool has_snapshot;           /* The connection has read, and its transaction has not ended. */
    /* A caller can limit its rate by the number of RPCs, their time, and whether any failed. */
    double calls, seconds;
    bool has_failed;
};
void accounting_close(struct accounting *accounting);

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

/* Sets the AdminComment or SystemComment of exactly this run, whose row must be final. It reads the
 * comment back, and fails if that differs. */
int accounting_set_comment(struct accounting *accounting, const struct job_row *row,
                           bool system_field, const char *comment, struct error *err);
