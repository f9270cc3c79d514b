/* How a dynamic model is to be trained. */
#pragma once

#include "common/classify/dynamic/dynamic_model.h"

struct dynamic_options {
    enum dynamic_method method;
    enum forest_kind kind; /* for the paper's method */
    bool skips_threshold;  /* the same: an evaluation tries every threshold itself */
    uint64_t seed;
    bool ignores_code; /* for the default method: --method metrics */
    /* The same. Unless this is NULL, it is a model of the same runs and more. The new one takes
     * over whether that uses the node's metrics, and which scores it refuses. Finding these out
     * is most of the work. */
    const struct dynamic_model *calibrated;
    struct forest_watcher watcher;
};
