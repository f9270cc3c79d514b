#include "agent/examination.h"

#include <string.h>

#include "common/base/text.h"

struct examination examination_failed(const char *problem)
{
    struct examination examination = {
        .version = EXAMINATION_VERSION,
        .part.verdict = verdict_unnamed(NONE_NO_DATA),
    };
    SET_TEXT(examination.problem, problem);
    return examination;
}

bool examination_is_sound(const struct examination *examination)
{
    return examination->version == EXAMINATION_VERSION &&
           verdict_is_sound(&examination->part.verdict) &&
           digests_are_sound(&examination->digests) &&
           memchr(examination->model, 0, MODEL_ID_SIZE) &&
           memchr(examination->problem, 0, PROBLEM_SIZE) &&
           memchr(examination->model_problem, 0, PROBLEM_SIZE);
}
