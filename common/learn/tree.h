/* Grows one decision tree. Only forest.c uses this module. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "common/base/random.h"
#include "common/learn/tree_node.h"

struct tree_plan {
    size_t rows, features, classes;
    const float *columns;   /* feature by feature */
    const uint32_t *places; /* as in struct forest_options */
    const uint32_t *labels;
    const double *weights; /* by row */
    const uint32_t *used;  /* the rows whose weight is not 0; for random splits, class by class */
    size_t used_count;
    size_t max_features, max_depth, min_leaf, min_split;
    bool entropy, bootstrap, random_splits;
};

/* The root is node 0, and children come after their parent. The caller frees the arrays. */
struct tree {
    struct forest_node *nodes;
    struct forest_vote *votes;
    size_t node_count, vote_count;
    double *decrease; /* of weighted impurity, for each feature */
};

struct tree tree_grow(const struct tree_plan *plan, struct random random);
