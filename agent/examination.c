#include "agent/examination.h"

#include <string.h>

#include "common/base/text.h"
#include "common/fingerprint/stored.h"

struct examination examination_failed(const char *problem)
{
    struct examination examination = {
        .version = EXAMINATION_VERSION,
        .finding.part.verdict = verdict_unnamed(NONE_NO_DATA),
    };
    SET_TEXT(examination.finding.problem, problem);
    return examination;
}

bool examination_is_sound(const struct examination *examination)
{
    const struct finding *finding = &examination->finding;
    return examination->version == EXAMINATION_VERSION &&
           verdict_is_sound(&finding->part.verdict) &&
           memchr(finding->model, 0, sizeof finding->model) &&
           memchr(finding->problem, 0, sizeof finding->problem) &&
           fingerprint_is_sound(&examination->fingerprint) &&
           memchr(examination->model_problem, 0, sizeof examination->model_problem);
}
