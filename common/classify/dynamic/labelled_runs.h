/* A table of labelled runs, with the statistics of their metrics and with their code. Each labelled
 * run is one run of a job on one node. */
#pragma once

#include "common/classify/dynamic/run_code.h"
#include "common/series/features.h"
#include "common/verdict/verdict.h"

/* Model files hold these three as they are. */
struct labelled_run {
    uint32_t application;
    /* These are hashes of names. Runs of one input are repeats of each other. For a site's own
     * jobs, the user stands for the input. */
    uint32_t input, job;
};

/* A run that has no label, and so should be of none of the applications. */
struct stranger {
    uint32_t user; /* like a labelled run's `input` */
    struct run_code code;
};

struct metric_name {
    char text[METRIC_NAME_SIZE];
};

/* Start from {0}. */
struct labelled_runs {
    struct application *applications;
    size_t application_count;
    struct metric_name *metrics; /* in byte order */
    size_t metric_count;
    struct labelled_run *all;
    size_t count;
    float *statistics;      /* by run, then by metric; NAN where the run lacks that */
    struct run_code *codes; /* by run; NULL while no run has a code profile */
    struct stranger *strangers;
    size_t stranger_count;
};

uint32_t run_name_hash(const char *name);

/* Adds a run. `run.application` is ignored, and is found from the application's label. A category
 * that is not "" is kept. */
void runs_add(struct labelled_runs *runs, const struct application *application,
              struct labelled_run run, const struct features *features,
              const struct run_code *code);
void runs_free(struct labelled_runs *runs);

const float *runs_statistics(const struct labelled_runs *runs, size_t run);

/* Returns the run's code, which is all zeros if it has no code profile. */
const struct run_code *runs_code(const struct labelled_runs *runs, size_t run);
/* Whether the code of any run is telling. */
bool runs_have_code(const struct labelled_runs *runs);
/* Forgets the code of all runs, and the strangers. */
void runs_drop_code(struct labelled_runs *runs);

/* Returns the run's features. The caller calls features_free(). */
struct features runs_features(const struct labelled_runs *runs, size_t run);

/* Fills a row like those of the table. */
void runs_row_of(const struct labelled_runs *runs, const struct features *features,
                 float *statistics);

/* Returns a copy with the chosen runs and metrics, and with all applications and strangers. NULL
 * chooses all. */
struct labelled_runs runs_select(const struct labelled_runs *runs, const bool *chosen,
                                 const bool *metrics);

/* Chooses at most `max_runs` of the eligible runs, or of all with NULL. Applications, their inputs
 * and the inputs' jobs take turns, and later runs go first. The caller frees the array. */
bool *runs_choose_fairly(const struct labelled_runs *runs, const bool *eligible, size_t max_runs,
                         uint64_t seed);

/* Each application's inputs, numbered from 0 as they first appear. */
struct run_inputs {
    uint32_t *numbers; /* by run */
    uint32_t *counts;  /* by application */
};
struct run_inputs runs_number_inputs(const struct labelled_runs *runs);
void run_inputs_free(struct run_inputs *inputs);

/* These count how many applications have a chosen run, and how many chosen runs have the metric. */
size_t runs_count_applications(const struct labelled_runs *runs, const bool *chosen);
size_t runs_count_having(const struct labelled_runs *runs, const bool *chosen, size_t metric);

/* Returns a fold for each run, in an array that the caller frees. The nodes of one job share a
 * fold. */
uint32_t *runs_folds(const struct labelled_runs *runs, uint64_t seed);

/* Does the same, but each fold holds whole inputs, and no fold holds all inputs of an application.
 * Inputs that have the same name in several applications share a fold. An application's only input
 * gets NO_FOLD. */
#define NO_FOLD UINT32_MAX
uint32_t *runs_input_folds(const struct labelled_runs *runs);

/* Returns the folds by input. If no application has two inputs, it returns the folds by job. */
uint32_t *runs_held_out_folds(const struct labelled_runs *runs, uint64_t seed);

/* To try a model on all its runs is to compare each run with each other one. So beyond the size of
 * a small training, a fair sample has to do. */
enum { MAX_SMALL_TRAINING = 4000, MAX_TESTED_RUNS = 2000 };

/* Chooses the runs to try a model on, among those that have a fold. The caller frees the array. */
bool *runs_choose_tested(const struct labelled_runs *runs, const uint32_t *folds, uint64_t seed);
