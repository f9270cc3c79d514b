#include "common/classify/static_classify.h"

#include <math.h>
#include <string.h>

#include "common/classify/static_match.h"

/* No match is accepted on a lower score, whatever the judge says. An accusation needs more. */
static const double LEAST_SCORE = 0.10, LEAST_UNWANTED_SCORE = 0.20;
static const double LEAST_CONFIDENCE = 0.5;
/* Only a known file is certain. */
static const double MOST_CONFIDENCE = 0.99;

static const struct static_sample *same_file(const struct static_model *model,
                                             const struct fingerprint *fingerprint)
{
    const char *sum = fingerprint->digests.sha256;
    for (size_t i = 0; sum[0] && i < model->sample_count; i++)
        if (strcmp(model->samples[i].fingerprint.digests.sha256, sum) == 0)
            return &model->samples[i];
    return NULL;
}

struct verdict static_classify(const struct static_model *model,
                               const struct fingerprint *fingerprint)
{
    const struct static_sample *known = same_file(model, fingerprint);
    if (known)
        return verdict_about(&model->applications[known->application], 1, true);

    AUTO_FREE struct match *matches = static_match(model, fingerprint, NULL);
    if (!matches[0].sample)
        return verdict_unnamed(UNKNOWN);
    float evidence[EVIDENCE_SIZE];
    double wrong_and_right[2];
    static_evidence(fingerprint, matches, evidence);
    forest_predict(&model->judge, evidence, wrong_and_right);

    const struct application *nearest = &model->applications[matches[0].sample->application];
    double confidence = fmin(wrong_and_right[1], MOST_CONFIDENCE);
    double least = category_is_unwanted(nearest->category) ? LEAST_UNWANTED_SCORE : LEAST_SCORE;
    return verdict_about(nearest, confidence,
                         matches[0].score >= least && confidence >= LEAST_CONFIDENCE);
}
