/* From a fingerprint to a verdict. */
#pragma once

#include "common/classify/static_model.h"

/* A sentence for a person. */
struct reason {
    char text[256];
};

/* `why` may be NULL. */
struct verdict static_classify(const struct static_model *model,
                               const struct fingerprint *fingerprint, struct reason *why);
