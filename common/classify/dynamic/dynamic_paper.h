/* Taxonomist, as published (Ates et al., Euro-Par 2018).
 *
 * Each statistic is scaled to [0, 1] by its range in training. Each application has a classifier of
 * its own, against all the rest, whose criterion and class weights come from a 5-fold grid search.
 * The confidence is the greatest share of any classifier's trees that claim a run.
 */
#pragma once

#include "common/classify/dynamic/dynamic_options.h"
#include "common/learn/scores.h"

/* Fills the scales, voters and forest of a model that has its runs. */
void taxonomist_train(struct dynamic_model *model, const struct dynamic_options *options);

/* Does the same for a model that has the metrics of `base`, and the applications of `base` first.
 * Only the applications that are marked in `retrained` get new classifiers. The scales and the
 * threshold stay. */
void taxonomist_extend(struct dynamic_model *model, const struct dynamic_model *base,
                       const bool *retrained, const struct dynamic_options *options);

/* Returns the threshold with the best mean F-score on runs of left-out applications and of left-out
 * inputs. */
double taxonomist_choose_threshold(const struct dynamic_model *model,
                                   const struct dynamic_options *options);

/* Returns the best guess. `run` is a row of statistics like those of the model's runs. */
struct guess taxonomist_guess(const struct dynamic_model *model, const float *run);

/* Returns each statistic's share of the Gini reduction in one decision tree for the application, by
 * metric and then by statistic. The caller frees the array. The runs must lack no metric. */
double *taxonomist_importances(const struct labelled_runs *runs, size_t application, uint64_t seed);
