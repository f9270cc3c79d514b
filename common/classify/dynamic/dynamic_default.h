/* The default method. It adds up the evidence for each application, as log odds:
 *
 *   metrics           what dynamic_metrics.h makes of them, but damped, because they depend on the
 *                     input, the machine and the number of threads
 *   instruction mix   how near it is to that of the application's nearest known run
 *   hot code          how many shapes of the run's own code the application is known to run
 *
 * Unrelated programs hardly ever share a shape of their own code, so a few shapes confirm a name.
 * Code that is all new counts against a name, and more so does code that is known from elsewhere.
 * The confidence is the best application's part of all odds, among which "none of them" has 1.
 *
 * Where the run or the application has no code profile, the metrics decide alone.
 */
#pragma once

#include "common/classify/dynamic/dynamic_options.h"
#include "common/learn/scores.h"

/* Fills a model that has its runs. It drops each stranger that is really a known application. */
void default_train(struct dynamic_model *model, const struct dynamic_options *options);

struct default_guess {
    struct guess guess;
    /* Whether the evidence is such that no honest tool could share it. A miner or cracker is named
     * only then. Where the model has no code, or neither the run nor that application has any, the
     * metrics must do. */
    bool may_accuse;
};

/* `run` is a row of statistics like those of the model's runs. */
struct default_guess default_guess(const struct dynamic_model *model, const float *run,
                                   const struct run_code *code);
