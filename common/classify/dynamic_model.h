/* The dynamic model: the features of known runs, and the ExtraTrees forest grown from them.
 *
 * A forest always picks one of its classes, so a run is named only if it also lies near a known
 * run of that class. Distance is the mean difference of the metrics' means, on a log scale.
 */
#pragma once

#include "common/classify/model_file.h"
#include "common/classify/verdict.h"
#include "common/series/features.h"

/* Model files hold these three as they are. */
struct dynamic_metric {
    char name[METRIC_NAME_SIZE];
    double floor; /* values well below it are all as good as zero */
};

struct dynamic_sample {
    uint32_t application;
    uint32_t input, job; /* hashes of their names */
};

struct dynamic_rules {
    char source[32]; /* of the metrics */
    double least_confidence, greatest_distance;
    /* It is for other machines than it was recorded on, so it never names an unwanted program. */
    uint64_t is_starter;
};

struct dynamic_model {
    struct model_file file; /* unused while the model is being trained */
    struct dynamic_rules rules;
    const struct application *applications;
    size_t application_count;
    const struct dynamic_metric *metrics;
    size_t metric_count;
    const struct dynamic_sample *samples;
    size_t sample_count;
    const float *statistics; /* by sample, then by metric */
    struct forest forest;
};

/* Call dynamic_model_close() whether or not it fails. */
int dynamic_model_open(struct dynamic_model *model, const char *path, struct error *err);
void dynamic_model_close(struct dynamic_model *model);
int dynamic_model_save(const struct dynamic_model *model, const char *path, struct error *err);

/* The first of the model's metrics that `features` lacks, or NULL. */
const char *dynamic_missing_metric(const struct dynamic_model *model,
                                   const struct features *features);

/* NONE_NO_MODEL where a metric is missing. */
struct verdict dynamic_classify(const struct dynamic_model *model, const struct features *features);

/* The rest is shared with training. A run is an array of statistics in the model's order. */
void dynamic_run_of(const struct dynamic_model *model, const struct features *features, float *run);
const float *dynamic_known_run(const struct dynamic_model *model, size_t sample);
/* A row for the forest: the statistics on a log scale, then the ratios of the metrics' means. */
size_t dynamic_row_size(const struct dynamic_model *model);
void dynamic_row_of(const struct dynamic_model *model, const float *run, float *row);
double dynamic_distance(const struct dynamic_model *model, const float *a, const float *b);
