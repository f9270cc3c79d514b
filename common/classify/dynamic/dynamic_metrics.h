/* What the default method makes of a run's metrics. With --method metrics, that is all it uses.
 *
 * A forest says which application a run is most like, and a distance says whether the run is really
 * that application.
 *
 * A run's score for an application is its share of the votes of an ExtraTrees forest, minus a
 * multiple of the learnt distance to the application's nearest known run. With the run's two
 * highest scores, margin = best + (best - second) / 2.
 *
 * Training leaves out each application in turn, and notes which margins its runs then get as
 * strangers. The confidence is 0.5 at a margin that few strangers reach. So the more alike a
 * model's applications are, the more careful the model is. The confidence is about 0.8 at the score
 * that a known application usually has on a new input.
 */
#pragma once

#include "common/classify/dynamic/dynamic_options.h"
#include "common/learn/scores.h"

#define DEFAULT_THRESHOLD 0.5
#define MAX_CONFIDENCE 0.99

/* Fills the rest of a model that has its runs. Each application counts the same, and so does each
 * of its inputs. */
void by_metrics_train(struct dynamic_model *model, const struct dynamic_options *options);

/* Returns the macro F1 of the method's best guesses on inputs that it was not trained on. If no
 * application has two inputs, it holds out jobs. */
double by_metrics_cross_validate(const struct labelled_runs *runs,
                                 const struct dynamic_options *options);

/* Returns the best guess. `run` is a row of statistics like those of the model's runs.
 * `log_odds` gets those of each application's confidence. */
struct guess by_metrics_guess(const struct dynamic_model *model, const float *run,
                              double *log_odds);

/* Gives the same guesses as by_metrics_guess(), but much sooner for runs that differ from one run
 * in a few metrics. It borrows the model. */
struct nearby_guesser *nearby_guesser_create(const struct dynamic_model *model, const float *run);
struct guess nearby_guess(const struct nearby_guesser *guesser, const float *run);
void nearby_guesser_destroy(struct nearby_guesser **guesser);
