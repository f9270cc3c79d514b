/* Decision trees, random forests and extremely randomised trees, split by Gini impurity or entropy.
 *
 * A forest is three flat arrays without pointers, so a model file can hold it as it is. Each tree
 * draws from its own generator, so a seed gives the same forest whatever the number of threads.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/learn/tree_node.h"

struct dataset {
    size_t rows, features, classes;
    const float *values;    /* row by row, all finite */
    const uint32_t *labels; /* each below `classes` */
};

/* Returns each row's place in the order of the classes, in an array that the caller frees. */
uint32_t *places_by_class(const uint32_t *labels, size_t rows, size_t classes);

enum forest_kind {
    DECISION_TREE, /* one tree, the best split among all features */
    RANDOM_FOREST, /* bootstrap samples, the best split among some features */
    EXTRA_TREES,   /* all rows, the best of one random split for each of some features */
};

/* `tree_grown` is called after each tree, from any thread, unless it is NULL. */
struct forest_watcher {
    void (*tree_grown)(void *context);
    void *context;
};

/* For each option, zero chooses the default. */
struct forest_options {
    enum forest_kind kind;
    size_t trees;                /* default 100 */
    size_t max_features;         /* default: the square root, or all for a decision tree */
    size_t max_depth;            /* default: none */
    size_t min_leaf;             /* rows in a leaf; default 1 */
    size_t min_split;            /* rows in a node that is split; default 2 */
    bool entropy;                /* in place of Gini impurity */
    bool balanced;               /* weigh each class by the inverse of its size */
    const double *class_weights; /* positive; used in place of `balanced` */
    const double *row_weights;   /* times the class's weight; 0 leaves a row out */
    bool by_feature;             /* the values come feature by feature, which saves a copy */
    unsigned threads;            /* default: all CPUs */
    uint64_t seed;
    struct forest_watcher watcher;
    /* With `by_feature`, this may say where each row's value is among those of a feature. Extra
     * trees grow fastest with the places that places_by_class() gives. */
    const uint32_t *places;
};

struct forest {
    size_t features, classes;
    size_t tree_count, node_count, vote_count;
    const uint32_t *roots;
    const struct forest_node *nodes;
    const struct forest_vote *votes;
};

/* Trains a forest, which the caller frees with forest_free(). A forest that was trained on no row
 * guesses nothing. Unless `importances` is NULL, it gets each feature's share of the decrease in
 * impurity. */
struct forest forest_train(const struct dataset *data, const struct forest_options *options,
                           double *importances);
struct forest forest_copy(const struct forest *forest);
/* Copies the trees of `other` to the end of `forest`. `other` may be a part of a forest. `forest`
 * must have begun with only its features and classes set. */
void forest_append(struct forest *forest, const struct forest *other);
void forest_free(struct forest *forest);

/* Fills one probability for each class, and returns the likeliest class. At a node whose feature is
 * NAN in the row, the row goes both ways. */
size_t forest_predict(const struct forest *forest, const float *row, double *probabilities);

/* Whether forest_predict() is safe on a forest that came from a file. */
bool forest_is_sound(const struct forest *forest);
