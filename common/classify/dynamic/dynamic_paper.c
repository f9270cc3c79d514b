#include "common/classify/dynamic/dynamic_paper.h"

#include <math.h>

#include "common/base/alloc.h"
#include "common/learn/folds.h"
#include "common/os/parallel.h"

/* Smaller forests rank the grid's points, in a fifth of the time. */
enum { TREES = 100, SEARCH_TREES = 20 };

/* Of equally good points the first is taken, which is scikit-learn's default. */
static const struct voter GRID[] = {
    {.entropy = false}, {.balanced = true}, {.entropy = true}, {.entropy = true, .balanced = true}};

struct paper_training {
    const struct labelled_runs *runs;
    const struct scale *scales;
    float *columns; /* the scaled statistics, feature by feature */
    const struct dynamic_options *options;
};

static size_t feature_count(const struct labelled_runs *runs)
{
    return runs->metric_count * STATISTICS;
}

static float scaled(const struct scale *scale, float value)
{
    return (float)(((double)value - scale->offset) / scale->unit);
}

static float *scaled_row(const struct scale *scales, const float *run, size_t features)
{
    float *row = xcalloc(features, sizeof *row);
    for (size_t f = 0; f < features; f++)
        row[f] = scaled(&scales[f], run[f]);
    return row;
}

static struct scale *fit_scales(const struct labelled_runs *runs)
{
    size_t features = feature_count(runs);
    struct scale *scales = xcalloc(features, sizeof *scales);
    AUTO_FREE float *highest = xcopy(runs->statistics, features, sizeof *highest);
    for (size_t i = 0; i < runs->count; i++) {
        const float *run = runs_statistics(runs, i);
        for (size_t f = 0; f < features; f++) {
            scales[f].offset = i && scales[f].offset < run[f] ? scales[f].offset : run[f];
            highest[f] = highest[f] > run[f] ? highest[f] : run[f];
        }
    }
    for (size_t f = 0; f < features; f++)
        scales[f].unit = highest[f] > scales[f].offset ? highest[f] - scales[f].offset : 1;
    return scales;
}

static struct paper_training paper_training_open(const struct labelled_runs *runs,
                                                 const struct scale *scales,
                                                 const struct dynamic_options *options)
{
    size_t features = feature_count(runs);
    float *columns = xcalloc(runs->count * features, sizeof *columns);
    for (size_t i = 0; i < runs->count; i++)
        for (size_t f = 0; f < features; f++)
            columns[f * runs->count + i] = scaled(&scales[f], runs_statistics(runs, i)[f]);
    return (struct paper_training){runs, scales, columns, options};
}

static void paper_training_close(struct paper_training *training)
{
    free(training->columns);
}

/* The runs whose entry in `folds` is `left_out` take no part. `folds` may be NULL. */
struct sample {
    const uint32_t *folds;
    uint32_t left_out;
};

static bool is_left_out(struct sample sample, size_t run)
{
    return sample.folds && sample.folds[run] == sample.left_out;
}

/* It has no tree where the sample has no run of the application. */
static struct forest grow(const struct paper_training *training, size_t application,
                          struct voter voter, struct sample sample, double *importances)
{
    const struct labelled_runs *runs = training->runs;
    AUTO_FREE uint32_t *labels = xcalloc(runs->count, sizeof *labels);
    AUTO_FREE double *weights = xcalloc(runs->count, sizeof *weights);
    bool has_own = false;
    for (size_t i = 0; i < runs->count; i++) {
        labels[i] = runs->all[i].application == application;
        weights[i] = !is_left_out(sample, i);
        has_own |= labels[i] && weights[i] > 0;
    }
    struct dataset data = {runs->count, feature_count(runs), 2, training->columns, labels};
    struct forest_options options = {.kind = (enum forest_kind)voter.kind,
                                     .trees = voter.tree_count,
                                     .entropy = voter.entropy,
                                     .balanced = voter.balanced,
                                     .row_weights = weights,
                                     .by_feature = true,
                                     .threads = 1,
                                     .seed =
                                         random_stream(training->options->seed, application).state,
                                     .watcher = training->options->watcher};
    return has_own ? forest_train(&data, &options, importances) : (struct forest){0};
}

static double claim_of(const struct forest *forest, const float *row)
{
    double rest_and_own[2] = {0};
    if (forest->tree_count)
        forest_predict(forest, row, rest_and_own);
    return rest_and_own[1];
}

/* Trains without the left-out runs, and fills their places in `claims`. */
static void claim_left_out(const struct paper_training *training, size_t application,
                           struct voter voter, struct sample sample, double *claims)
{
    const struct labelled_runs *runs = training->runs;
    AUTO(forest_free) struct forest forest = grow(training, application, voter, sample, NULL);
    for (size_t i = 0; i < runs->count; i++) {
        if (!is_left_out(sample, i))
            continue;
        AUTO_FREE float *row =
            scaled_row(training->scales, runs_statistics(runs, i), feature_count(runs));
        claims[i] = claim_of(&forest, row);
    }
}

static double cross_validated_f1(const struct paper_training *training, size_t application,
                                 struct voter voter, const uint32_t *folds)
{
    const struct labelled_runs *runs = training->runs;
    AUTO_FREE double *claims = xcalloc(runs->count, sizeof *claims);
    for (uint32_t fold = 0; fold < FOLDS; fold++)
        claim_left_out(training, application, voter, (struct sample){folds, fold}, claims);
    double hits = 0, own_and_claimed = 0;
    for (size_t i = 0; i < runs->count; i++) {
        bool is_own = runs->all[i].application == application, is_claimed = claims[i] > 0.5;
        hits += is_own && is_claimed;
        own_and_claimed += is_own + is_claimed;
    }
    return 2 * hits / fmax(1, own_and_claimed);
}

struct training {
    struct paper_training training;
    const uint32_t *folds;
    enum forest_kind kind;
    const bool *retrained; /* or NULL for all */
    struct voter *voters;
    struct forest *forests;
};

static void train_one(void *context, size_t application)
{
    const struct training *training = context;
    if (training->retrained && !training->retrained[application])
        return;
    struct voter *best = &training->voters[application];
    double best_score = -1;
    for (size_t i = 0; i < COUNT(GRID) && best_score < 1; i++) {
        struct voter point = GRID[i];
        point.kind = training->kind;
        point.tree_count = SEARCH_TREES;
        double score = cross_validated_f1(&training->training, application, point, training->folds);
        if (score > best_score) {
            best_score = score;
            *best = point;
        }
    }
    best->tree_count = TREES;
    training->forests[application] =
        grow(&training->training, application, *best, (struct sample){0}, NULL);
}

static struct forest trees_of(const struct dynamic_model *model, size_t application)
{
    struct forest part = model->forest;
    part.roots += model->voters[application].first_tree;
    part.tree_count = model->voters[application].tree_count;
    return part;
}

static void train_voters(struct dynamic_model *model, enum forest_kind kind,
                         const struct dynamic_model *base, const bool *retrained,
                         const struct dynamic_options *options)
{
    size_t count = model->runs.application_count;
    AUTO(paper_training_close)
    struct paper_training training = paper_training_open(&model->runs, model->scales, options);
    AUTO_FREE uint32_t *folds = runs_folds(&model->runs, options->seed);
    AUTO_FREE struct forest *forests = xcalloc(count, sizeof *forests);
    model->voters = xcalloc(count, sizeof *model->voters);
    parallel_for(count, 0, train_one,
                 &(struct training){training, folds, kind, retrained, model->voters, forests});

    model->forest = (struct forest){.features = feature_count(&model->runs), .classes = 2};
    for (size_t a = 0; a < count; a++) {
        bool is_kept = base && !retrained[a];
        struct forest own = is_kept ? trees_of(base, a) : forests[a];
        model->voters[a] = is_kept ? base->voters[a] : model->voters[a];
        model->voters[a].first_tree = (uint32_t)model->forest.tree_count;
        model->voters[a].tree_count = (uint32_t)own.tree_count;
        forest_append(&model->forest, &own);
        forest_free(&forests[a]);
    }
}

void taxonomist_train(struct dynamic_model *model, const struct dynamic_options *options)
{
    model->scales = fit_scales(&model->runs);
    train_voters(model, options->kind, NULL, NULL, options);
}

void taxonomist_extend(struct dynamic_model *model, const struct dynamic_model *base,
                       const bool *retrained, const struct dynamic_options *options)
{
    model->scales = xcopy(base->scales, feature_count(&base->runs), sizeof *base->scales);
    model->rules.threshold = base->rules.threshold;
    train_voters(model, (enum forest_kind)base->voters[0].kind, base, retrained, options);
}

struct guess taxonomist_guess(const struct dynamic_model *model, const float *run)
{
    AUTO_FREE float *row = scaled_row(model->scales, run, feature_count(&model->runs));
    struct guess best = {.confidence = -1};
    for (uint32_t a = 0; a < model->runs.application_count; a++) {
        struct forest own = trees_of(model, a);
        double claim = claim_of(&own, row);
        if (own.tree_count && claim > best.confidence)
            best = (struct guess){.label = a, .confidence = claim};
    }
    best.confidence = fmax(0, best.confidence);
    return best;
}

struct cross_validation {
    const struct paper_training *training;
    const struct voter *voters;
    const uint32_t *folds;
    size_t fold_count;
    double *claims; /* by application, then by run */
};

static void claim_all_folds(void *context, size_t application)
{
    const struct cross_validation *validation = context;
    for (uint32_t fold = 0; fold < validation->fold_count; fold++)
        claim_left_out(validation->training, application, validation->voters[application],
                       (struct sample){validation->folds, fold},
                       validation->claims + application * validation->training->runs->count);
}

/* Adds the F-score at each threshold, over the runs that have a fold. */
static void add_left_out_scores(const struct paper_training *training, const struct voter *voters,
                                const uint32_t *folds, bool are_unknown, double scores[THRESHOLDS])
{
    const struct labelled_runs *runs = training->runs;
    uint32_t unknown = (uint32_t)runs->application_count;
    AUTO_FREE double *claims = xcalloc(unknown * runs->count, sizeof *claims);
    struct cross_validation validation = {training, voters, folds, 0, claims};
    for (size_t i = 0; i < runs->count; i++)
        if (folds[i] != NO_FOLD && folds[i] >= validation.fold_count)
            validation.fold_count = folds[i] + 1;
    parallel_for(unknown, 0, claim_all_folds, &validation);

    AUTO_FREE struct guess *guesses = xcalloc(runs->count, sizeof *guesses);
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i++) {
        struct guess guess = {are_unknown ? unknown : runs->all[i].application, 0, claims[i]};
        for (uint32_t a = 1; a < unknown; a++)
            if (claims[a * runs->count + i] > guess.confidence)
                guess = (struct guess){guess.truth, a, claims[a * runs->count + i]};
        guesses[count] = guess;
        count += folds[i] != NO_FOLD;
    }
    for (int step = 0; step < THRESHOLDS; step++)
        scores[step] += threshold_scores_at(guesses, count, unknown, threshold_at(step)).f_score;
}

double taxonomist_choose_threshold(const struct dynamic_model *model,
                                   const struct dynamic_options *options)
{
    const struct labelled_runs *runs = &model->runs;
    AUTO(paper_training_close)
    struct paper_training training = paper_training_open(runs, model->scales, options);
    AUTO_FREE uint32_t *by_input = runs_held_out_folds(runs, options->seed);
    AUTO_FREE uint32_t *by_application = xcalloc(runs->count, sizeof *by_application);
    for (size_t i = 0; i < runs->count; i++)
        by_application[i] = runs->all[i].application;
    double scores[THRESHOLDS] = {0};
    add_left_out_scores(&training, model->voters, by_application, true, scores);
    add_left_out_scores(&training, model->voters, by_input, false, scores);
    return threshold_at(best_step(scores));
}

double *taxonomist_importances(const struct labelled_runs *runs, size_t application, uint64_t seed)
{
    struct dynamic_options options = {.seed = seed};
    AUTO_FREE struct scale *scales = fit_scales(runs);
    AUTO(paper_training_close)
    struct paper_training training = paper_training_open(runs, scales, &options);
    double *importances = xcalloc(feature_count(runs), sizeof *importances);
    AUTO(forest_free)
    struct forest tree = grow(&training, application, (struct voter){.kind = DECISION_TREE},
                              (struct sample){0}, importances);
    return importances;
}
