/* Trains a dynamic model from labelled runs, and tries a model on such runs. */
#pragma once

#include "common/classify/dynamic/dynamic_options.h"
#include "common/learn/scores.h"

/* Learns from the chosen runs, or from all if `chosen` is NULL. A metric that some of them lack is
 * left out, unless the method can do without it. This and the next function return 0 or -1. Call
 * dynamic_model_close() in both cases. */
int dynamic_train(struct dynamic_model *model, const struct labelled_runs *runs, const bool *chosen,
                  const struct dynamic_options *method_options, struct error *err);

/* Learns from the runs of `base` and `added` together, by the method of `base`. With the paper's,
 * the classifiers of the applications that have no added run stay as they are. If there are more
 * than `max_runs`, it chooses fairly among them, and the oldest go first. */
int dynamic_extend(struct dynamic_model *model, const struct dynamic_model *base,
                   const struct labelled_runs *added, size_t max_runs,
                   const struct dynamic_options *method_options, struct error *err);

/* Makes the model more cautious, for use on other machines. */
void dynamic_make_starter(struct dynamic_model *model);

/* Fills the model's best guess at each of the chosen `runs`, in their order, and returns how many
 * those are. A guess uses the numbers that the applications have in `runs`. Any other application
 * counts as unknown, which is the class after them. */
size_t dynamic_guess_for_runs(const struct dynamic_model *model, const struct labelled_runs *runs,
                              const bool *chosen, struct guess *guesses);
