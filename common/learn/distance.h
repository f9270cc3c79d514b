/* A distance between rows, learnt from labelled ones.
 *
 * Each column's difference is put on a log scale, so that no one column decides. A column weighs
 * much where rows of one class but of different groups agree in it, and rows of different classes
 * don't. Each class has weights of its own, from its own rows as much as from all classes'. Rows of
 * different classes are at a distance of 1 on average.
 */
#pragma once

#include "common/base/random.h"

/* The weight of one column for one class. Model files hold this struct as it is. */
struct column_weight {
    float weight;
    float between_classes; /* its mean difference there */
};

struct points {
    size_t count, columns, classes;
    const float *values; /* row by row */
    const uint32_t *labels;
    const uint32_t *groups,
        *subgroups;        /* the second serve where few classes have two of the first */
    const double *weights; /* 0 leaves a row out */
};

/* Fills one weight for each column, class by class. Returns the mean distance within classes. */
double distance_learn(const struct points *points, uint64_t seed,
                      struct column_weight *column_weights);

/* Fills, for each class, the distance from `row` to the class's nearest row, or INFINITY if it has
 * none. Columns in which `row` has NAN are left out. The points need no groups, and their `weights`
 * may be NULL. */
void distance_to_classes(const struct points *points, const struct column_weight *column_weights,
                         const float *row, double *distances);

/* Knows the distance from one row to each of the points, whose `weights` must be NULL. It borrows
 * the points and the column weights. */
struct distance_origin *distance_origin_create(const struct points *points,
                                               const struct column_weight *column_weights,
                                               const float *row);
void distance_origin_destroy(struct distance_origin **origin);

/* Fills what distance_to_classes() would, but for a float's rounding. It is much quicker for a row
 * that differs from the origin's in a few columns. Each class has a limit, and gets INFINITY unless
 * it is nearer than that. Low limits save time. */
void distance_to_classes_nearby(const struct distance_origin *origin, const float *row,
                                const double *limits, double *distances);
