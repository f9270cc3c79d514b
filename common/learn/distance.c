#include "common/learn/distance.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/scope.h"

enum { PAIRS = 150, TRIES = 16, LANES = 8 };
/* Differences well below the first hardly count. The second bounds a column's weight. */
static const float RESOLUTION = 0.05F;
static const double NOISE = 0.07;

/* log2(1 + difference / RESOLUTION), read off a float's bits: linear between powers of two, the
 * same on every machine, and many times faster than logf(). */
static inline float apart(float a, float b)
{
    float scaled = 1 + fabsf(a - b) * (1 / RESOLUTION);
    int32_t bits;
    memcpy(&bits, &scaled, sizeof bits);
    return (float)(bits - 0x3f800000) * 0x1p-23F;
}

/* The rows that take part, by class. */
struct classes {
    struct members {
        uint32_t label, *rows;
        size_t count;
    } * all;
    size_t count;
};

static struct classes classes_of(const struct points *points)
{
    struct classes classes = {xcalloc(points->classes, sizeof *classes.all), 0};
    for (uint32_t row = 0; row < points->count; row++) {
        struct members *members = &classes.all[points->labels[row]];
        members->label = points->labels[row];
        if (!points->weights || points->weights[row] > 0)
            *APPEND(members->rows, members->count) = row;
    }
    for (size_t label = 0; label < points->classes; label++)
        if (classes.all[label].count)
            classes.all[classes.count++] = classes.all[label];
    return classes;
}

static void classes_free(struct classes *classes)
{
    for (size_t i = 0; i < classes->count; i++)
        free(classes->all[i].rows);
    free(classes->all);
}

static uint32_t draw(const struct members *members, struct random *random)
{
    return members->rows[random_below(random, members->count)];
}

/* Fills each column's mean difference between a row of the class and one of its others whose group
 * differs, or with NULL one of another class. Gives whether there are such pairs. */
static bool mean_differences(const struct points *points, const struct classes *classes, size_t own,
                             const uint32_t *groups, struct random *random, double *means)
{
    memset(means, 0, points->columns * sizeof *means);
    const uint32_t *kinds = groups ? groups : points->labels;
    size_t pairs = 0;
    for (size_t i = 0; i < PAIRS; i++) {
        uint32_t a = draw(&classes->all[own], random), b = a;
        for (int tries = 0; tries < TRIES && kinds[a] == kinds[b]; tries++)
            b = draw(&classes->all[groups ? own : random_below(random, classes->count)], random);
        if (kinds[a] == kinds[b])
            continue;
        pairs++;
        const float *x = points->values + a * points->columns,
                    *y = points->values + b * points->columns;
        for (size_t c = 0; c < points->columns; c++)
            means[c] += apart(x[c], y[c]);
    }
    for (size_t c = 0; pairs && c < points->columns; c++)
        means[c] /= (double)pairs;
    return pairs;
}

/* The mean differences of each class, and their mean over the classes that have any. */
struct spread {
    double *by_class, *mean;
    bool *is_known;
    size_t known;
};

static struct spread spread_of(const struct points *points, const struct classes *classes,
                               const uint32_t *groups, struct random random)
{
    size_t columns = points->columns;
    struct spread spread = {xcalloc(classes->count * columns, sizeof(double)),
                            xcalloc(columns, sizeof(double)), xcalloc(classes->count, sizeof(bool)),
                            0};
    for (size_t k = 0; k < classes->count; k++) {
        spread.is_known[k] =
            mean_differences(points, classes, k, groups, &random, spread.by_class + k * columns);
        spread.known += spread.is_known[k];
    }
    for (size_t i = 0; spread.known && i < classes->count * columns; i++)
        spread.mean[i % columns] += spread.by_class[i] / (double)spread.known;
    return spread;
}

static void spread_free(struct spread *spread)
{
    free(spread->by_class);
    free(spread->mean);
    free(spread->is_known);
}

double distance_learn(const struct points *points, uint64_t seed,
                      struct column_weight *column_weights)
{
    AUTO(classes_free) struct classes classes = classes_of(points);
    AUTO(spread_free)
    struct spread between = spread_of(points, &classes, NULL, random_stream(seed, 0));
    AUTO(spread_free)
    struct spread within = spread_of(points, &classes, points->groups, random_stream(seed, 1));
    if (within.known * 4 < classes.count) {
        spread_free(&within);
        within = spread_of(points, &classes, points->subgroups, random_stream(seed, 2));
    }
    double all_within = 0, all_between = 0;
    for (size_t k = 0; k < classes.count; k++) {
        for (size_t c = 0; c < points->columns; c++) {
            double own =
                within.is_known[k] ? within.by_class[k * points->columns + c] : within.mean[c];
            double weight =
                fmax(0, 1 / ((own + within.mean[c]) / 2 + NOISE) - 1 / (between.mean[c] + NOISE));
            column_weights[classes.all[k].label * points->columns + c] =
                (struct column_weight){(float)weight, (float)between.mean[c]};
            /* A class's own spread is an optimistic guide to that of its next group. */
            all_within += weight * within.mean[c];
            all_between += weight * between.mean[c];
        }
    }
    return all_between > 0 ? all_within / all_between : 1;
}

/* In independent sums, which the compiler can turn into vector instructions. */
static double weighted_sum(const float *a, const float *b, const float *weights, size_t count)
{
    float sums[LANES] = {0};
    size_t c = 0;
    for (; c + LANES <= count; c += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            sums[lane] += weights[c + lane] * apart(a[c + lane], b[c + lane]);
    double sum = 0;
    for (; c < count; c++)
        sum += weights[c] * apart(a[c], b[c]);
    for (size_t lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    return sum;
}

/* Each class's weights for the columns that a row has, and the sum that is a distance of 1. */
struct yardstick {
    float *weights;
    double *units;
};

static struct yardstick yardstick_for(const struct points *points,
                                      const struct column_weight *column_weights, const float *row)
{
    struct yardstick yardstick = {xcalloc(points->classes * points->columns, sizeof(float)),
                                  xcalloc(points->classes, sizeof(double))};
    for (size_t label = 0, at = 0; label < points->classes; label++) {
        double unit = 0;
        for (size_t c = 0; c < points->columns; c++, at++) {
            yardstick.weights[at] = isnan(row[c]) ? 0 : column_weights[at].weight;
            unit += (double)yardstick.weights[at] * column_weights[at].between_classes;
        }
        yardstick.units[label] = unit;
    }
    return yardstick;
}

static void yardstick_free(struct yardstick *yardstick)
{
    free(yardstick->weights);
    free(yardstick->units);
}

static double sum_to_point(const struct points *points, const struct yardstick *yardstick,
                           const float *row, size_t point)
{
    size_t columns = points->columns;
    return weighted_sum(row, points->values + point * columns,
                        yardstick->weights + points->labels[point] * columns, columns);
}

static double distance_of(const struct yardstick *yardstick, uint32_t label, double sum)
{
    return yardstick->units[label] > 0 ? sum / yardstick->units[label] : 1;
}

void distance_to_classes(const struct points *points, const struct column_weight *column_weights,
                         const float *row, double *distances)
{
    AUTO(yardstick_free) struct yardstick yardstick = yardstick_for(points, column_weights, row);
    for (size_t label = 0; label < points->classes; label++)
        distances[label] = INFINITY;
    for (size_t i = 0; i < points->count; i++) {
        if (points->weights && points->weights[i] == 0)
            continue;
        uint32_t label = points->labels[i];
        distances[label] =
            fmin(distances[label],
                 distance_of(&yardstick, label, sum_to_point(points, &yardstick, row, i)));
    }
}

struct distance_origin {
    const struct points *points;
    const struct column_weight *column_weights;
    float *row;
    struct yardstick yardstick;
    struct classes classes; /* each with its nearest points first */
    double *sums;           /* by point */
};

static int nearest_first(const void *a, const void *b, void *sums)
{
    double x = ((double *)sums)[*(const uint32_t *)a], y = ((double *)sums)[*(const uint32_t *)b];
    return (x > y) - (x < y);
}

struct distance_origin *distance_origin_create(const struct points *points,
                                               const struct column_weight *column_weights,
                                               const float *row)
{
    struct distance_origin *origin = xcalloc(1, sizeof *origin);
    *origin = (struct distance_origin){points,
                                       column_weights,
                                       xcopy(row, points->columns, sizeof *row),
                                       yardstick_for(points, column_weights, row),
                                       classes_of(points),
                                       xcalloc(points->count, sizeof(double))};
    for (size_t i = 0; i < points->count; i++)
        origin->sums[i] = sum_to_point(points, &origin->yardstick, row, i);
    for (size_t k = 0; k < origin->classes.count; k++)
        qsort_r(origin->classes.all[k].rows, origin->classes.all[k].count, sizeof(uint32_t),
                nearest_first, origin->sums);
    return origin;
}

void distance_origin_destroy(struct distance_origin **origin)
{
    if (!*origin)
        return;
    free((*origin)->row);
    yardstick_free(&(*origin)->yardstick);
    classes_free(&(*origin)->classes);
    free((*origin)->sums);
    free(*origin);
    *origin = NULL;
}

/* The columns in which a row differs from the origin's. */
struct shift {
    const float *row;
    size_t *columns, count;
};

/* Returns INFINITY unless a sum is below the limit. */
static double least_sum_after(const struct distance_origin *origin, const struct shift *shift,
                              const struct members *members, double limit)
{
    size_t columns = origin->points->columns;
    const float *weights = origin->yardstick.weights + members->label * columns;
    /* apart() obeys the triangle inequality, so no point has come nearer by more than this. */
    double length = 0, least = limit;
    for (const size_t *c = shift->columns; c < shift->columns + shift->count; c++)
        length += weights[*c] * apart(shift->row[*c], origin->row[*c]);
    for (size_t i = 0; i < members->count && origin->sums[members->rows[i]] - length < least; i++) {
        const float *point = origin->points->values + members->rows[i] * columns;
        double sum = origin->sums[members->rows[i]];
        for (const size_t *c = shift->columns; c < shift->columns + shift->count; c++)
            sum += weights[*c] *
                   (apart(shift->row[*c], point[*c]) - apart(origin->row[*c], point[*c]));
        least = sum < least ? sum : least;
    }
    return least < limit ? least : INFINITY;
}

void distance_to_classes_nearby(const struct distance_origin *origin, const float *row,
                                const double *limits, double *distances)
{
    const struct points *points = origin->points;
    AUTO_FREE size_t *changed = xcalloc(points->columns, sizeof *changed);
    struct shift shift = {row, changed, 0};
    bool has_same_gaps = true;
    for (size_t c = 0; c < points->columns; c++) {
        has_same_gaps &= !isnan(row[c]) == !isnan(origin->row[c]);
        if (!isnan(row[c]) && row[c] != origin->row[c])
            changed[shift.count++] = c;
    }
    for (size_t label = 0; label < points->classes; label++)
        distances[label] = INFINITY;
    if (!has_same_gaps)
        distance_to_classes(points, origin->column_weights, row, distances);
    for (size_t k = 0; has_same_gaps && k < origin->classes.count; k++) {
        uint32_t label = origin->classes.all[k].label;
        double limit = limits[label] * origin->yardstick.units[label];
        distances[label] =
            distance_of(&origin->yardstick, label,
                        least_sum_after(origin, &shift, &origin->classes.all[k], limit));
    }
    for (size_t label = 0; label < points->classes; label++)
        distances[label] = distances[label] < limits[label] ? distances[label] : INFINITY;
}
