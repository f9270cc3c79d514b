#include "common/learn/forest.h"

#include <math.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/parallel.h"
#include "common/base/scope.h"
#include "common/learn/tree.h"

enum { DEFAULT_TREES = 100 };

struct training {
    struct tree_plan plan;
    uint64_t seed;
    struct tree *trees;
};

static void grow_one(void *context, size_t index)
{
    struct training *training = context;
    training->trees[index] = tree_grow(&training->plan, random_stream(training->seed, index));
}

static double *weigh_classes(const struct dataset *data, const struct forest_options *options)
{
    double *weights = xcalloc(data->classes, sizeof *weights);
    for (size_t row = 0; row < data->rows; row++)
        weights[data->labels[row]]++;
    for (size_t label = 0; label < data->classes; label++) {
        double size = fmax(weights[label], 1);
        if (options->class_weights)
            weights[label] = options->class_weights[label];
        else
            weights[label] =
                options->balanced ? (double)data->rows / (double)data->classes / size : 1;
    }
    return weights;
}

static float *transpose(const struct dataset *data)
{
    float *columns = xcalloc(data->rows * data->features, sizeof *columns);
    for (size_t row = 0; row < data->rows; row++)
        for (size_t feature = 0; feature < data->features; feature++)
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

/* Moves the trees into one forest. */
static struct forest join(struct tree *trees, size_t count, const struct dataset *data)
{
    struct forest forest = {
        .features = data->features, .classes = data->classes, .tree_count = count};
    uint32_t *roots = xcalloc(count, sizeof *roots);
    struct forest_node *nodes = NULL;
    struct forest_vote *votes = NULL;
    for (size_t t = 0; t < count; t++) {
        roots[t] = (uint32_t)forest.node_count;
        for (size_t i = 0; i < trees[t].node_count; i++) {
            struct forest_node node = trees[t].nodes[i];
            bool leaf = node.feature == FOREST_LEAF;
            node.left += leaf ? (uint32_t)forest.vote_count : roots[t];
            node.right += leaf ? 0 : roots[t];
            *APPEND(nodes, forest.node_count) = node;
        }
        for (size_t i = 0; i < trees[t].vote_count; i++)
            *APPEND(votes, forest.vote_count) = trees[t].votes[i];
        free(trees[t].nodes);
        free(trees[t].votes);
        free(trees[t].decrease);
    }
    forest.roots = roots;
    forest.nodes = nodes;
    forest.votes = votes;
    return forest;
}

struct forest forest_train(const struct dataset *data, const struct forest_options *options,
                           double *importances)
{
    bool single = options->kind == DECISION_TREE;
    size_t count = options->trees ? options->trees : DEFAULT_TREES;
    count = single ? 1 : count;
    size_t usual_features = single ? data->features : (size_t)sqrt((double)data->features);
    AUTO_FREE float *columns = transpose(data);
    AUTO_FREE double *class_weights = weigh_classes(data, options);
    AUTO_FREE struct tree *trees = xcalloc(count, sizeof *trees);
    struct tree_plan plan = {
        .rows = data->rows,
        .features = data->features,
        .classes = data->classes,
        .columns = columns,
        .labels = data->labels,
        .class_weights = class_weights,
        .max_features = options->max_features ? options->max_features : usual_features,
        .max_depth = options->max_depth ? options->max_depth : SIZE_MAX,
        .min_leaf = options->min_leaf ? options->min_leaf : 1,
        .min_split = options->min_split,
        .entropy = options->entropy,
        .bootstrap = options->kind == RANDOM_FOREST,
        .random_splits = options->kind == EXTRA_TREES,
    };
    parallel_for(count, options->threads, grow_one, &(struct training){plan, options->seed, trees});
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

size_t forest_predict(const struct forest *forest, const float *row, double *probabilities)
{
    memset(probabilities, 0, forest->classes * sizeof *probabilities);
    for (size_t t = 0; t < forest->tree_count; t++) {
        const struct forest_node *node = &forest->nodes[forest->roots[t]];
        while (node->feature != FOREST_LEAF)
            node = &forest->nodes[row[node->feature] <= node->threshold ? node->left : node->right];
        for (size_t v = node->left; v < (size_t)node->left + node->right; v++)
            probabilities[forest->votes[v].label] += forest->votes[v].probability;
    }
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
