/* Training a dynamic model from labelled runs. */
#pragma once

#include "common/classify/dynamic_model.h"

/* One job on one node. */
struct example {
    struct dynamic_sample sample;
    struct features features;
};

/* Start from {0}. */
struct examples {
    struct application *applications;
    size_t application_count;
    struct example *items;
    size_t count;
};

/* Takes over `features`. Runs with the same `input` are repeats; where it is "", the job stands in.
 */
void examples_add(struct examples *examples, const char *label, const char *input, const char *job,
                  struct features features);
void examples_free(struct examples *examples);

/* Uses the metrics that every example has. The model points into `examples`. Call
 * dynamic_trained_free() whether or not it fails. */
int dynamic_train(struct dynamic_model *model, const struct examples *examples, const char *source,
                  uint64_t seed, struct error *err);
/* Makes it more cautious, for use on other machines. */
void dynamic_make_starter(struct dynamic_model *model);
void dynamic_trained_free(struct dynamic_model *model);
