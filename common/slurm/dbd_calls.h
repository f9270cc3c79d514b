/* The RPCs to slurmdbd. These handlers run in a libslurm child, which keeps one connection open.
 * Programs use them through accounting.h. */
#pragma once

#include "common/slurm/job_row.h"
#include "common/slurm/libslurm_child.h"

/* Says which rows a call is about. */
struct job_selection {
    const char *cluster;
    const char *node; /* NULL selects any node. */
    const uint32_t *jobs;
    size_t job_count;   /* 0 selects any job. */
    uint32_t array_job; /* If this is not 0, `jobs` has the numbers of tasks of this array. */
    bool has_state;
    bool has_ended; /* between `from` and `to`, in whatever state */
    uint32_t state;
    time_t from, to;
};
void job_selection_pack(struct buffer *request, const struct job_selection *selection);

/* Each handler makes one RPC. dbd_connect() must come first. */
libslurm_handler dbd_connect, dbd_commit, dbd_roll_back, dbd_disconnect;
/* The request is a selection. The reply is a sequence of rows for job_row_unpack(). */
libslurm_handler dbd_get_jobs;
/* The request is a selection, a bool that is true for SystemComment, and the comment. */
libslurm_handler dbd_set_comment;
