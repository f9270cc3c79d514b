/* What one archived job can teach the dynamic model.
 *
 * A job is an example of the one confidently recognised program that had nearly all its CPU time,
 * or of what an admin has corrected it to. A job that was one unknown program is a stranger, unless
 * it has a flag or the program's name claims an application. Idle jobs teach nothing.
 */
#pragma once

#include "common/classify/dynamic/labelled_runs.h"
#include "common/corrections/relabel.h"

enum { NODES_PER_JOB = 4, RUNS_PER_USER = 32, MAX_STRANGERS = 1024 };

struct job_example {
    enum { EXAMPLE_IDLE, EXAMPLE_LABELLED, EXAMPLE_STRANGER, EXAMPLE_UNCLEAR } kind;
    struct application application; /* UNKNOWN unless it is labelled */
    struct labelled_run run;        /* Its `application` is not set. */
    /* The first nodes that did some of the work and have features. They belong to the record. */
    const struct behaviour *nodes[NODES_PER_JOB];
    size_t node_count;
};

/* Applies the corrections to the record, which may be abridged. */
struct job_example example_of_record(struct relabeller *relabeller, struct job_record *record);
