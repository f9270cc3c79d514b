#include "common/learn/tree.h"

#include <math.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/scope.h"
#include "common/learn/sort.h"

/* A row, with what every split asks of it. */
struct member {
    uint32_t place, label; /* The place is that of its value in each column. */
    double weight;
};

/* A node that is still to be made, and its part of `members`. */
struct task {
    size_t node, start, count, depth;
};

struct grower {
    const struct tree_plan *plan;
    struct random random;
    struct tree tree;
    struct member *members, *spare; /* within a node in the order of the plan's `used` */
    uint32_t *features;             /* reshuffled as features are drawn */
    float *values;                  /* of the node's members, in the feature being tried */
    struct point *points;           /* twice the rows, for sorting */
    double *in_node, *in_left;      /* weight by class */
    uint32_t *present;              /* the classes in the node, ascending; the rest weigh 0 */
    size_t present_count;
    uint32_t *class_ends;   /* by class: the place after its last member in the node */
    double weight, squares; /* the sum of in_node, and of its squares */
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
    for (size_t k = 0; k < grower->present_count; k++)
        grower->in_left[grower->present[k]] = 0;
    return (struct sides){.right_squares = grower->squares};
}

static void move_left(struct grower *grower, struct sides *sides, uint32_t label, double weight)
{
    double left = grower->in_left[label];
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
    for (size_t k = 0; k < grower->present_count; k++)
        sum += x_log_x(plus[grower->present[k]] - (minus ? minus[grower->present[k]] : 0));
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

static struct split best_split(struct grower *grower, const struct task *task, float low)
{
    /* Sparse features are mostly at their lowest, and those points need no sorting. */
    const struct member *members = grower->members + task->start;
    struct sides sides = start_sides(grower);
    struct point *points = grower->points;
    size_t count = 0;
    for (uint32_t i = 0; i < task->count; i++) {
        if (grower->values[i] == low)
            move_left(grower, &sides, members[i].label, members[i].weight);
        else
            points[count++] = (struct point){grower->values[i], i};
    }
    sort_points(points, count, points + count);
    struct split best = {.score = -INFINITY};
    for (size_t i = 0; i < count; i++) {
        if (points[i].value != low && leaves_fit(grower, task->count - count + i, task->count)) {
            double score = score_of(grower, &sides);
            if (score > best.score)
                best = (struct split){0, between(low, points[i].value, 0.5), score};
        }
        low = points[i].value;
        move_left(grower, &sides, members[points[i].index].label, members[points[i].index].weight);
    }
    return best;
}

static struct split random_split(struct grower *grower, const struct task *task, float low,
                                 float high)
{
    const struct member *members = grower->members + task->start;
    float threshold = between(low, high, random_unit(&grower->random));
    /* The side is as good as random, so nothing branches on it. The members are in the order of
     * their classes, so each class's sum can stay in a register. */
    static const double FACTORS[] = {0, 1};
    const float *values = grower->values;
    struct sides sides = {0};
    size_t left = 0;
    for (size_t k = 0, i = 0; k < grower->present_count; k++) {
        uint32_t label = grower->present[k];
        double in_left = 0;
        for (size_t end = grower->class_ends[label]; i < end; i++) {
            bool goes_left = values[i] <= threshold;
            left += goes_left;
            in_left += members[i].weight * FACTORS[goes_left];
        }
        grower->in_left[label] = in_left;
        double in_right = grower->in_node[label] - in_left;
        sides.left_weight += in_left;
        sides.left_squares += in_left * in_left;
        sides.right_squares += in_right * in_right;
    }
    double score = leaves_fit(grower, left, task->count) ? score_of(grower, &sides) : -INFINITY;
    return (struct split){0, threshold, score};
}

static const float *column_of(const struct tree_plan *plan, size_t feature)
{
    return plan->columns + feature * plan->rows;
}

/* Fills `values`, and gives whether they vary. */
static bool gather(struct grower *grower, const struct task *task, size_t feature, float *lowest,
                   float *highest)
{
    const struct member *members = grower->members + task->start;
    const float *column = column_of(grower->plan, feature);
    /* In two halves, since each comparison waits for the one before it. */
    float *values = grower->values, low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (size_t i = 0, k = task->count - 1; 2 * i < task->count; i++, k--) {
        float early = values[i] = column[members[i].place],
              late = values[k] = column[members[k].place];
        low[0] = low[0] < early ? low[0] : early;
        low[1] = low[1] < late ? low[1] : late;
        high[0] = high[0] > early ? high[0] : early;
        high[1] = high[1] > late ? high[1] : late;
    }
    *lowest = low[0] < low[1] ? low[0] : low[1];
    *highest = high[0] > high[1] ? high[0] : high[1];
    return *lowest < *highest;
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

        float low, high;
        if (!gather(grower, task, feature, &low, &high))
            continue;
        tried++;
        struct split split = plan->random_splits ? random_split(grower, task, low, high)
                                                 : best_split(grower, task, low);
        if (split.score > best.score) {
            best = split;
            best.feature = (int32_t)feature;
        }
    }
    return best;
}

/* Fills the node's weights by class, and gives the number of classes in it. Most nodes have few of
 * the classes, so nothing goes through them all. */
static size_t weigh_node(struct grower *grower, const struct task *task)
{
    uint32_t *present = grower->present;
    while (grower->present_count)
        grower->in_node[present[--grower->present_count]] = 0;
    const struct member *members = grower->members + task->start;
    for (uint32_t i = 0; i < task->count;) {
        uint32_t label = members[i].label;
        if (grower->in_node[label] == 0) {
            size_t at = grower->present_count++;
            for (; at && present[at - 1] > label; at--)
                present[at] = present[at - 1];
            present[at] = label;
        }
        double sum = grower->in_node[label];
        for (; i < task->count && members[i].label == label; i++)
            sum += members[i].weight;
        grower->in_node[label] = sum;
        grower->class_ends[label] = i;
    }
    grower->weight = grower->squares = 0;
    for (size_t k = 0; k < grower->present_count; k++) {
        grower->weight += grower->in_node[present[k]];
        grower->squares += grower->in_node[present[k]] * grower->in_node[present[k]];
    }
    return grower->present_count;
}

static void make_leaf(struct grower *grower, size_t node)
{
    struct tree *tree = &grower->tree;
    size_t first = tree->vote_count;
    for (size_t k = 0; k < grower->present_count; k++) {
        uint32_t label = grower->present[k];
        *APPEND(tree->votes, tree->vote_count) =
            (struct forest_vote){label, (float)(grower->in_node[label] / grower->weight)};
    }
    tree->nodes[node] =
        (struct forest_node){FOREST_LEAF, 0, (uint32_t)first, (uint32_t)(tree->vote_count - first)};
}

/* Moves the rows that go left to the front, and gives their number. */
static size_t partition(struct grower *grower, const struct task *task, const struct split *split)
{
    const float *column = column_of(grower->plan, (size_t)split->feature);
    struct member *members = grower->members + task->start;
    size_t left = 0;
    for (size_t i = 0; i < task->count; i++) {
        struct member member = members[i];
        members[left] = grower->spare[i - left] = member;
        left += column[member.place] <= split->threshold;
    }
    memcpy(members + left, grower->spare, (task->count - left) * sizeof *members);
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

/* Gives the number of members. */
static size_t draw_members(const struct tree_plan *plan, struct random *random,
                           struct member *members)
{
    for (size_t i = 0; i < plan->used_count; i++)
        members[plan->bootstrap ? random_below(random, plan->used_count) : i].weight++;
    size_t count = 0;
    for (size_t i = 0; i < plan->used_count; i++) {
        uint32_t row = plan->used[i];
        double weight = members[i].weight * plan->weights[row];
        members[count] =
            (struct member){plan->places ? plan->places[row] : row, plan->labels[row], weight};
        count += weight > 0;
    }
    return count;
}

struct tree tree_grow(const struct tree_plan *plan, struct random random)
{
    AUTO_FREE struct member *members = xcalloc(2 * plan->used_count, sizeof *members);
    AUTO_FREE uint32_t *features = xcalloc(plan->features, sizeof *features);
    AUTO_FREE float *values = xcalloc(plan->used_count, sizeof *values);
    AUTO_FREE struct point *points = xcalloc(2 * plan->used_count, sizeof *points);
    AUTO_FREE double *by_class = xcalloc(2 * plan->classes, sizeof *by_class);
    AUTO_FREE uint32_t *present = xcalloc(2 * plan->classes, sizeof *present);
    size_t count = draw_members(plan, &random, members);
    for (uint32_t feature = 0; feature < plan->features; feature++)
        features[feature] = feature;

    struct grower grower = {
        .plan = plan,
        .random = random,
        .tree.decrease = xcalloc(plan->features, sizeof(double)),
        .members = members,
        .spare = members + plan->used_count,
        .features = features,
        .values = values,
        .points = points,
        .present = present,
        .class_ends = present + plan->classes,
        .in_node = by_class,
        .in_left = by_class + plan->classes,
    };
    grow(&grower, count);
    return grower.tree;
}
