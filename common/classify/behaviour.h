/* From one node's series to its part of a job's record. */
#pragma once

#include "common/classify/dynamic_model.h"

/* Sets "source", "samples", "features", "dynamic_model" and the verdict "dynamic". `model` is NULL
 * where there is none: the features are what a site trains its first one on. Fails, having set them
 * all the same, where the model was trained on other metrics. */
int behaviour_to_json(const struct series *series, const char *source, double trim,
                      const struct dynamic_model *model, json_object *node, struct error *err);
