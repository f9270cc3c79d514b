/* The labelled runs that a dynamic model is trained or evaluated on. training_input.h fills them.
 */
#pragma once

#include "cli/lib/command.h"
#include "cli/train/training_child.h"
#include "cli/train/training_summary.h"
#include "common/classify/static/static_model.h"
#include "common/classify/train/dynamic_train.h"
#include "common/progress/progress.h"

/* A model keeps its runs, and each node maps it and compares each job with all of them. */
enum { DEFAULT_MAX_RUNS = 10000 };

/* Start from {0}. */
struct training_set {
    struct labelled_runs runs;
    /* All the archive's measured jobs, also those that are not among the runs. Here `application`
     * is the run_name_hash() of the job's clear label, or of UNKNOWN. */
    struct labelled_run *jobs;
    size_t job_count;
    size_t max_runs;    /* from --max-runs, or 0 */
    size_t bad_rows;    /* how many rows of an index were reported and skipped */
    int archive_status; /* the exit status of reading the archive */
    char source[32];    /* the metric source, or "index" */
    const char *origin; /* what messages call the index or the archive */
    /* These give categories. A model that cannot be read is all zeros, and so knows nothing. */
    struct static_model shipped_model, site_model;
    struct training_summary summary;
    struct training_child child;
};

void training_set_free(struct training_set *set);

/* Fills the options from --method, --classifier and --seed. Returns the exit status. */
int dynamic_options_of_call(const struct call *call, struct dynamic_options *method_options);

/* Returns a watcher that counts the trees in `progress`. */
struct forest_watcher watcher_for_progress(struct progress *progress);
