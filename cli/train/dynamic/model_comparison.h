/* Whether a model trained on a site's jobs would be better than the one in use.
 *
 * Both are scored on the jobs that the live model has not learnt from, by the macro F1 of their
 * labels, where unknown is a miss. The new one is cross-validated. Its folds hold whole users, but
 * whole jobs where the live model knows the user or the application has no other: neither side then
 * knows more of a user than the other.
 *
 * In a large training only a fair sample of the runs is scored, and the folds' models are not
 * calibrated one by one.
 */
#pragma once

#include "cli/train/dynamic/training_set.h"

struct model_comparison {
    size_t runs; /* that were scored */
    double live, trained;
};

/* How many of the runs that a model has learnt from now have another label, or none. Such a model
 * is replaced whatever it scores, since no held-out run can show what it has got wrong. */
size_t count_outdated(const struct training_set *set, const struct labelled_runs *known);

/* `trained` has learnt from the whole set. `live` may be all zeroes, for none. */
struct model_comparison compare_models(const struct training_set *set,
                                       const struct dynamic_options *method_options,
                                       const struct dynamic_model *trained,
                                       const struct dynamic_model *live);
