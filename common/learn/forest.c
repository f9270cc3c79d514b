#include "common/learn/forest.h"

#include <math.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/scope.h"
#include "common/learn/tree.h"
#include "common/os/parallel.h"

enum { DEFAULT_TREES = 100 };

struct training {
    struct tree_plan plan;
    const struct forest_options *options;
    struct tree *trees;
};

static void grow_one(void *context, size_t index)
{
    struct training *training = context;
    const struct forest_options *options = training->options;
    training->trees[index] = tree_grow(&training->plan, random_stream(options->seed, index));
    if (options->watcher.tree_grown)
        options->watcher.tree_grown(options->watcher.context);
}

static double *weigh_rows(const struct dataset *data, const struct forest_options *options)
{
    double *weights = xcalloc(data->rows, sizeof *weights), total = 0;
    AUTO_FREE double *sizes = xcalloc(data->classes, sizeof *sizes);
    for (size_t row = 0; row < data->rows; row++) {
        weights[row] = options->row_weights ? options->row_weights[row] : 1;
        sizes[data->labels[row]] += weights[row];
        total += weights[row];
    }
    for (size_t row = 0; row < data->rows; row++) {
        if (options->class_weights)
            weights[row] *= options->class_weights[data->labels[row]];
        else if (options->balanced && weights[row] > 0)
            weights[row] *= total / (double)data->classes / sizes[data->labels[row]];
    }
    return weights;
}

static float *transpose(const struct dataset *data)
{
    /* A band of rows at a time, so that both sides stay in the cache. */
    enum { BAND = 16 };
    float *columns = xcalloc(data->rows * data->features, sizeof *columns);
    for (size_t first = 0; first < data->rows; first += BAND)
        for (size_t feature = 0; feature < data->features; feature++)
            for (size_t row = first; row < first + BAND && row < data->rows; row++)
                columns[feature * data->rows + row] = data->values[row * data->features + feature];
    return columns;
}

static void normalise(double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    for (size_t i = 0; sum > 0 && i < count; i++)
        values[i] /= sum;
}

static void sum_importances(struct tree *trees, size_t count, size_t features, double *importances)
{
    memset(importances, 0, features * sizeof *importances);
    for (struct tree *tree = trees; tree < trees + count; tree++) {
        normalise(tree->decrease, features);
        for (size_t feature = 0; feature < features; feature++)
            importances[feature] += tree->decrease[feature];
    }
    normalise(importances, features);
}

/* Breadth first, so that the copied nodes are their own queue. */
static void append_tree(struct forest *forest, const struct forest *other, uint32_t root)
{
    uint32_t *roots = (uint32_t *)forest->roots;
    struct forest_node *nodes = (struct forest_node *)forest->nodes;
    struct forest_vote *votes = (struct forest_vote *)forest->votes;
    size_t at = forest->node_count;
    *APPEND(roots, forest->tree_count) = (uint32_t)at;
    for (*APPEND(nodes, forest->node_count) = other->nodes[root]; at < forest->node_count; at++) {
        struct forest_node node = nodes[at];
        if (node.feature == FOREST_LEAF) {
            nodes[at].left = (uint32_t)forest->vote_count;
            for (size_t v = node.left; v < (size_t)node.left + node.right; v++)
                *APPEND(votes, forest->vote_count) = other->votes[v];
        } else {
            nodes[at].left = (uint32_t)forest->node_count;
            nodes[at].right = nodes[at].left + 1;
            *APPEND(nodes, forest->node_count) = other->nodes[node.left];
            *APPEND(nodes, forest->node_count) = other->nodes[node.right];
        }
    }
    forest->roots = roots;
    forest->nodes = nodes;
    forest->votes = votes;
}

void forest_append(struct forest *forest, const struct forest *other)
{
    for (size_t t = 0; t < other->tree_count; t++)
        append_tree(forest, other, other->roots[t]);
}

/* Moves the trees into one forest. */
static struct forest join(struct tree *trees, size_t count, const struct dataset *data)
{
    struct forest forest = {.features = data->features, .classes = data->classes};
    for (struct tree *tree = trees; tree < trees + count; tree++) {
        append_tree(&forest, &(struct forest){.nodes = tree->nodes, .votes = tree->votes}, 0);
        free(tree->nodes);
        free(tree->votes);
        free(tree->decrease);
    }
    return forest;
}

uint32_t *places_by_class(const uint32_t *labels, size_t rows, size_t classes)
{
    AUTO_FREE uint32_t *next = xcalloc(classes + 1, sizeof *next);
    for (size_t row = 0; row < rows; row++)
        next[labels[row] + 1]++;
    for (size_t label = 1; label < classes; label++)
        next[label] += next[label - 1];
    uint32_t *places = xcalloc(rows, sizeof *places);
    for (size_t row = 0; row < rows; row++)
        places[row] = next[labels[row]]++;
    return places;
}

/* Lists the rows that have a weight, and returns their number. */
static size_t list_used(const struct dataset *data, const double *weights, bool by_class,
                        uint32_t *used)
{
    AUTO_FREE uint32_t *places =
        by_class ? places_by_class(data->labels, data->rows, data->classes) : NULL;
    for (uint32_t row = 0; row < data->rows; row++)
        used[places ? places[row] : row] = row;
    size_t count = 0;
    for (size_t i = 0; i < data->rows; i++)
        if (weights[used[i]] > 0)
            used[count++] = used[i];
    return count;
}

struct forest forest_train(const struct dataset *data, const struct forest_options *options,
                           double *importances)
{
    bool single = options->kind == DECISION_TREE;
    size_t count = options->trees ? options->trees : DEFAULT_TREES;
    count = single ? 1 : count;
    size_t usual_features = single ? data->features : (size_t)sqrt((double)data->features);
    AUTO_FREE float *columns = options->by_feature ? NULL : transpose(data);
    AUTO_FREE double *weights = weigh_rows(data, options);
    AUTO_FREE uint32_t *used = xcalloc(data->rows, sizeof *used);
    AUTO_FREE struct tree *trees = xcalloc(count, sizeof *trees);
    struct tree_plan plan = {
        .rows = data->rows,
        .features = data->features,
        .classes = data->classes,
        .columns = columns ? columns : data->values,
        .places = options->places,
        .labels = data->labels,
        .weights = weights,
        .used = used,
        .used_count = list_used(data, weights, options->kind == EXTRA_TREES, used),
        .max_features = options->max_features ? options->max_features : usual_features,
        .max_depth = options->max_depth ? options->max_depth : SIZE_MAX,
        .min_leaf = options->min_leaf ? options->min_leaf : 1,
        .min_split = options->min_split,
        .entropy = options->entropy,
        .bootstrap = options->kind == RANDOM_FOREST,
        .random_splits = options->kind == EXTRA_TREES,
    };
    parallel_for(count, options->threads, grow_one, &(struct training){plan, options, trees});
    if (importances)
        sum_importances(trees, count, data->features, importances);
    return join(trees, count, data);
}

struct forest forest_copy(const struct forest *forest)
{
    struct forest copy = *forest;
    copy.roots = xcopy(forest->roots, forest->tree_count, sizeof *forest->roots);
    copy.nodes = xcopy(forest->nodes, forest->node_count, sizeof *forest->nodes);
    copy.votes = xcopy(forest->votes, forest->vote_count, sizeof *forest->votes);
    return copy;
}

void forest_free(struct forest *forest)
{
    free((void *)forest->roots);
    free((void *)forest->nodes);
    free((void *)forest->votes);
}

/* A branch of less weight than this is not followed, which also bounds the recursion. */
static const double MIN_BRANCH = 1e-4;

static void descend(const struct forest *forest, uint32_t from, const float *row, double weight,
                    double *probabilities)
{
    const struct forest_node *node = &forest->nodes[from];
    while (node->feature != FOREST_LEAF) {
        float value = row[node->feature];
        if (isnan(value) && weight > MIN_BRANCH) {
            weight /= 2;
            descend(forest, node->left, row, weight, probabilities);
        }
        node = &forest->nodes[value <= node->threshold ? node->left : node->right];
    }
    for (size_t v = node->left; v < (size_t)node->left + node->right; v++)
        probabilities[forest->votes[v].label] += weight * forest->votes[v].probability;
}

size_t forest_predict(const struct forest *forest, const float *row, double *probabilities)
{
    memset(probabilities, 0, forest->classes * sizeof *probabilities);
    for (size_t t = 0; t < forest->tree_count; t++)
        descend(forest, forest->roots[t], row, 1, probabilities);
    normalise(probabilities, forest->classes);
    size_t best = 0;
    for (size_t label = 1; label < forest->classes; label++)
        if (probabilities[label] > probabilities[best])
            best = label;
    return best;
}

static bool node_is_sound(const struct forest *forest, size_t index)
{
    const struct forest_node *node = &forest->nodes[index];
    if (node->feature == FOREST_LEAF)
        return (size_t)node->left + node->right <= forest->vote_count;
    /* Children that come later rule out cycles. */
    return (size_t)node->feature < forest->features && node->left > index && node->right > index &&
           node->left < forest->node_count && node->right < forest->node_count;
}

bool forest_is_sound(const struct forest *forest)
{
    bool sound = forest->tree_count > 0 && forest->classes > 0;
    for (size_t i = 0; i < forest->tree_count; i++)
        sound &= forest->roots[i] < forest->node_count;
    for (size_t i = 0; i < forest->node_count; i++)
        sound &= node_is_sound(forest, i);
    for (size_t i = 0; i < forest->vote_count; i++)
        sound &= forest->votes[i].label < forest->classes && forest->votes[i].probability >= 0 &&
                 forest->votes[i].probability <= 1;
    return sound;
}
