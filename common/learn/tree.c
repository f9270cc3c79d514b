#include "common/learn/tree.h"

#include <math.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/scope.h"

struct point {
    float value;
    uint32_t row;
};

/* A node that is still to be made, and its part of `rows`. */
struct task {
    size_t node, start, count, depth;
};

struct grower {
    const struct tree_plan *plan;
    struct random random;
    struct tree tree;
    uint32_t *rows;
    uint32_t *features; /* reshuffled as features are drawn */
    double *weights;    /* by row */
    struct point *points;
    double *in_node, *in_left; /* weight by class */
    double weight, squares;    /* the sum of in_node, and of its squares */
};

/* The best split has the greatest sum of purity() over its two sides. */
struct split {
    int32_t feature;
    float threshold;
    double score;
};

/* Running sums while rows move from the right side to the left. */
struct sides {
    double left_weight, left_squares, right_squares;
};

static struct sides start_sides(struct grower *grower)
{
    memset(grower->in_left, 0, grower->plan->classes * sizeof *grower->in_left);
    return (struct sides){.right_squares = grower->squares};
}

static void move_left(struct grower *grower, struct sides *sides, uint32_t row)
{
    uint32_t label = grower->plan->labels[row];
    double weight = grower->weights[row], left = grower->in_left[label];
    sides->left_weight += weight;
    sides->left_squares += weight * (2 * left + weight);
    sides->right_squares -= weight * (2 * (grower->in_node[label] - left) - weight);
    grower->in_left[label] = left + weight;
}

static double x_log_x(double x)
{
    return x > 0 ? x * log(x) : 0;
}

/* The negative of the weighted entropy of the weights `plus` less `minus`, which may be NULL. */
static double information(const struct grower *grower, const double *plus, const double *minus,
                          double weight)
{
    double sum = -x_log_x(weight);
    for (size_t label = 0; label < grower->plan->classes; label++)
        sum += x_log_x(plus[label] - (minus ? minus[label] : 0));
    return sum;
}

/* The negative of the node's weighted impurity, but for a term that a split leaves the same. */
static double purity(const struct grower *grower)
{
    return grower->plan->entropy ? information(grower, grower->in_node, NULL, grower->weight)
                                 : grower->squares / grower->weight;
}

static double score_of(const struct grower *grower, const struct sides *sides)
{
    if (grower->plan->entropy)
        return information(grower, grower->in_left, NULL, sides->left_weight) +
               information(grower, grower->in_node, grower->in_left,
                           grower->weight - sides->left_weight);
    return sides->left_squares / sides->left_weight +
           sides->right_squares / (grower->weight - sides->left_weight);
}

static bool leaves_fit(const struct grower *grower, size_t left, size_t count)
{
    return left >= grower->plan->min_leaf && count - left >= grower->plan->min_leaf;
}

/* A threshold that `low` reaches and `high` exceeds, even where the two are adjacent floats. */
static float between(float low, float high, double fraction)
{
    float threshold = (float)(low + fraction * ((double)high - low));
    return threshold < high ? threshold : low;
}

static int by_value(const void *a, const void *b)
{
    const struct point *p = a, *q = b;
    if (p->value != q->value)
        return p->value < q->value ? -1 : 1;
    return (p->row > q->row) - (p->row < q->row);
}

static struct split best_split(struct grower *grower, size_t count, float low)
{
    /* Sparse features are mostly at their lowest, and those points need no sorting. */
    struct point *points = grower->points;
    size_t lowest = 0;
    for (size_t i = 0; i < count; i++) {
        struct point point = points[i];
        if (point.value == low) {
            points[i] = points[lowest];
            points[lowest++] = point;
        }
    }
    qsort(points + lowest, count - lowest, sizeof *points, by_value);
    struct split best = {.score = -INFINITY};
    struct sides sides = start_sides(grower);
    for (size_t i = 0; i + 1 < count; i++) {
        move_left(grower, &sides, points[i].row);
        if (points[i].value == points[i + 1].value || !leaves_fit(grower, i + 1, count))
            continue;
        double score = score_of(grower, &sides);
        if (score > best.score)
            best = (struct split){0, between(points[i].value, points[i + 1].value, 0.5), score};
    }
    return best;
}

static struct split random_split(struct grower *grower, size_t count, float low, float high)
{
    float threshold = between(low, high, random_unit(&grower->random));
    struct sides sides = start_sides(grower);
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        if (grower->points[i].value <= threshold) {
            move_left(grower, &sides, grower->points[i].row);
            left++;
        }
    }
    double score = leaves_fit(grower, left, count) ? score_of(grower, &sides) : -INFINITY;
    return (struct split){0, threshold, score};
}

static const float *column_of(const struct tree_plan *plan, size_t feature)
{
    return plan->columns + feature * plan->rows;
}

/* Draws features until max_features that vary within the node have been tried. */
static struct split choose_split(struct grower *grower, const struct task *task)
{
    const struct tree_plan *plan = grower->plan;
    struct split best = {.feature = FOREST_LEAF, .score = -INFINITY};
    for (size_t drawn = 0, tried = 0; drawn < plan->features && tried < plan->max_features;
         drawn++) {
        size_t pick = drawn + random_below(&grower->random, plan->features - drawn);
        uint32_t feature = grower->features[pick];
        grower->features[pick] = grower->features[drawn];
        grower->features[drawn] = feature;

        const float *column = column_of(plan, feature);
        float low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < task->count; i++) {
            uint32_t row = grower->rows[task->start + i];
            float value = column[row];
            grower->points[i] = (struct point){value, row};
            low = value < low ? value : low;
            high = value > high ? value : high;
        }
        if (low == high)
            continue;
        tried++;
        struct split split = plan->random_splits ? random_split(grower, task->count, low, high)
                                                 : best_split(grower, task->count, low);
        if (split.score > best.score) {
            best = split;
            best.feature = (int32_t)feature;
        }
    }
    return best;
}

/* Fills the node's weights by class, and gives the number of classes in it. */
static size_t weigh_node(struct grower *grower, const struct task *task)
{
    memset(grower->in_node, 0, grower->plan->classes * sizeof *grower->in_node);
    for (size_t i = task->start; i < task->start + task->count; i++)
        grower->in_node[grower->plan->labels[grower->rows[i]]] += grower->weights[grower->rows[i]];
    size_t present = 0;
    grower->weight = grower->squares = 0;
    for (size_t label = 0; label < grower->plan->classes; label++) {
        grower->weight += grower->in_node[label];
        grower->squares += grower->in_node[label] * grower->in_node[label];
        present += grower->in_node[label] > 0;
    }
    return present;
}

static void make_leaf(struct grower *grower, size_t node)
{
    struct tree *tree = &grower->tree;
    size_t first = tree->vote_count;
    for (uint32_t label = 0; label < grower->plan->classes; label++)
        if (grower->in_node[label] > 0)
            *APPEND(tree->votes, tree->vote_count) =
                (struct forest_vote){label, (float)(grower->in_node[label] / grower->weight)};
    tree->nodes[node] =
        (struct forest_node){FOREST_LEAF, 0, (uint32_t)first, (uint32_t)(tree->vote_count - first)};
}

/* Moves the rows that go left to the front, and gives their number. */
static size_t partition(struct grower *grower, const struct task *task, const struct split *split)
{
    const float *column = column_of(grower->plan, (size_t)split->feature);
    uint32_t *rows = grower->rows + task->start;
    size_t left = 0;
    for (size_t i = 0; i < task->count; i++) {
        uint32_t row = rows[i];
        if (column[row] <= split->threshold) {
            rows[i] = rows[left];
            rows[left++] = row;
        }
    }
    return left;
}

static void grow(struct grower *grower, size_t rows)
{
    const struct tree_plan *plan = grower->plan;
    struct tree *tree = &grower->tree;
    AUTO_FREE struct task *stack = xcalloc(rows + 1, sizeof *stack);
    size_t pending = 0;
    stack[pending++] = (struct task){.count = rows};
    (void)APPEND(tree->nodes, tree->node_count);
    while (pending) {
        struct task task = stack[--pending];
        struct split split = {.feature = FOREST_LEAF};
        if (weigh_node(grower, &task) > 1 && task.depth < plan->max_depth &&
            task.count >= 2 * plan->min_leaf && task.count >= plan->min_split)
            split = choose_split(grower, &task);
        if (split.feature == FOREST_LEAF) {
            make_leaf(grower, task.node);
            continue;
        }
        tree->decrease[split.feature] += fmax(0, split.score - purity(grower));
        size_t left = partition(grower, &task, &split), child = tree->node_count;
        (void)APPEND(tree->nodes, tree->node_count);
        (void)APPEND(tree->nodes, tree->node_count);
        tree->nodes[task.node] = (struct forest_node){split.feature, split.threshold,
                                                      (uint32_t)child, (uint32_t)child + 1};
        stack[pending++] =
            (struct task){child + 1, task.start + left, task.count - left, task.depth + 1};
        stack[pending++] = (struct task){child, task.start, left, task.depth + 1};
    }
}

struct tree tree_grow(const struct tree_plan *plan, struct random random)
{
    AUTO_FREE uint32_t *rows = xcalloc(plan->rows, sizeof *rows);
    AUTO_FREE uint32_t *features = xcalloc(plan->features, sizeof *features);
    AUTO_FREE double *weights = xcalloc(plan->rows, sizeof *weights);
    AUTO_FREE struct point *points = xcalloc(plan->rows, sizeof *points);
    AUTO_FREE double *by_class = xcalloc(2 * plan->classes, sizeof *by_class);

    for (size_t i = 0; i < plan->rows; i++) {
        size_t row = plan->bootstrap ? random_below(&random, plan->rows) : i;
        weights[row] += plan->class_weights[plan->labels[row]];
    }
    size_t used = 0;
    for (uint32_t row = 0; row < plan->rows; row++)
        if (weights[row] > 0)
            rows[used++] = row;
    for (uint32_t feature = 0; feature < plan->features; feature++)
        features[feature] = feature;

    struct grower grower = {
        .plan = plan,
        .random = random,
        .tree.decrease = xcalloc(plan->features, sizeof(double)),
        .rows = rows,
        .features = features,
        .weights = weights,
        .points = points,
        .in_node = by_class,
        .in_left = by_class + plan->classes,
    };
    grow(&grower, used);
    return grower.tree;
}
