#include "common/classify/dynamic/dynamic_metrics.h"

#include <math.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/learn/folds.h"
#include "common/os/parallel.h"

enum { TREES = 300, TRIAL_TREES = 50, MAX_TRIALS = 12, PROBES_PER_APPLICATION = 24 };
static const double DISTANCE_WEIGHT = 4, LEAD_WEIGHT = 0.5, STRANGERS_REFUSED = 0.86;
/* Repeats of one input are much closer to each other than a new input will be. */
static const double MIN_REACH = 0.07;
/* Of the score, for the odds to change by a factor of e. */
static const double MIN_SPAN = 0.15;

/* The runs as the forest and the distance need them. */
struct material {
    const struct labelled_runs *runs;
    struct row_layout layout;
    float *columns, *traits;
    uint32_t *labels, *inputs, *jobs;
    uint32_t *places; /* of the runs in the columns */
    double *weights;
    const struct dynamic_options *options;
};

/* What is learnt from some of them. */
struct judge {
    struct points points;
    struct forest forest;
    struct column_weight *column_weights;
    double reach; /* the mean distance within applications */
};

static uint32_t *labels_of(const struct labelled_runs *runs)
{
    uint32_t *labels = xcalloc(runs->count, sizeof *labels);
    for (size_t i = 0; i < runs->count; i++)
        labels[i] = runs->all[i].application;
    return labels;
}

/* Each input of an application counts the same, however often it was repeated. */
static double *weights_of(const struct labelled_runs *runs)
{
    AUTO(run_inputs_free) struct run_inputs inputs = runs_number_inputs(runs);
    AUTO_FREE size_t *first_input = xcalloc(runs->application_count, sizeof *first_input);
    for (size_t a = 1; a < runs->application_count; a++)
        first_input[a] = first_input[a - 1] + inputs.counts[a - 1];
    AUTO_FREE size_t *repeats = xcalloc(runs->count, sizeof *repeats);
    for (size_t i = 0; i < runs->count; i++)
        repeats[first_input[runs->all[i].application] + inputs.numbers[i]]++;
    double *weights = xcalloc(runs->count, sizeof *weights);
    for (size_t i = 0; i < runs->count; i++)
        weights[i] = 1 / (double)repeats[first_input[runs->all[i].application] + inputs.numbers[i]];
    return weights;
}

static struct material material_of(const struct labelled_runs *runs, const struct scale *scales,
                                   const struct dynamic_options *options)
{
    size_t count = runs->count;
    struct row_layout layout = row_layout_of(runs, scales);
    struct material material = {.runs = runs,
                                .layout = layout,
                                .columns = xcalloc(count * layout.size, sizeof(float)),
                                .traits = xcalloc(count * layout.traits, sizeof(float)),
                                .labels = labels_of(runs),
                                .inputs = xcalloc(count, sizeof(uint32_t)),
                                .jobs = xcalloc(count, sizeof(uint32_t)),
                                .weights = weights_of(runs),
                                .options = options};
    material.places = places_by_class(material.labels, count, runs->application_count);
    AUTO_FREE float *row = xcalloc(layout.size, sizeof *row);
    for (size_t i = 0; i < count; i++) {
        row_fill(&layout, runs_statistics(runs, i), row);
        for (size_t f = 0; f < layout.size; f++)
            material.columns[f * count + material.places[i]] = row[f];
        memcpy(material.traits + i * layout.traits, row, layout.traits * sizeof *row);
        struct labelled_run run = runs->all[i];
        material.inputs[i] = run.input;
        material.jobs[i] = run.job;
    }
    return material;
}

static void material_free(struct material *material)
{
    void *arrays[] = {material->columns, material->traits,  material->labels, material->inputs,
                      material->jobs,    material->weights, material->places};
    for (size_t i = 0; i < COUNT(arrays); i++)
        free(arrays[i]);
    row_layout_free(&material->layout);
}

/* From the runs but those of one fold. `folds` may be NULL. */
static struct judge judge_without(const struct material *material, const uint32_t *folds,
                                  uint32_t fold, size_t trees)
{
    size_t count = material->runs->count, classes = material->runs->application_count;
    double *weights = xcopy(material->weights, count, sizeof *weights);
    for (size_t i = 0; folds && i < count; i++)
        weights[i] *= folds[i] != fold;
    struct judge judge = {
        {count, material->layout.traits, classes, material->traits, material->labels,
         material->inputs, material->jobs, weights},
        .column_weights = xcalloc(classes * material->layout.traits, sizeof *judge.column_weights)};
    judge.reach = distance_learn(&judge.points, material->options->seed, judge.column_weights);
    struct dataset data = {count, material->layout.size, classes, material->columns,
                           material->labels};
    struct forest_options options = {.kind = EXTRA_TREES,
                                     .trees = trees,
                                     .balanced = true,
                                     .row_weights = weights,
                                     .by_feature = true,
                                     .places = material->places,
                                     .seed = material->options->seed,
                                     .watcher = material->options->watcher};
    judge.forest = forest_train(&data, &options, NULL);
    return judge;
}

static void judge_free(struct judge *judge)
{
    free((void *)judge->points.weights);
    free(judge->column_weights);
    forest_free(&judge->forest);
}

struct best_application {
    uint32_t label;
    double score, margin;
};

/* Returns a score for each application, in an array that the caller frees. */
static double *scores_of(const struct judge *judge, const struct row_layout *layout,
                         const float *run)
{
    AUTO_FREE float *row = xcalloc(layout->size, sizeof *row);
    double *scores = xcalloc(judge->points.classes, sizeof *scores);
    AUTO_FREE double *distances = xcalloc(judge->points.classes, sizeof *distances);
    row_fill(layout, run, row);
    forest_predict(&judge->forest, row, scores);
    distance_to_classes(&judge->points, judge->column_weights, row, distances);
    for (size_t a = 0; a < judge->points.classes; a++)
        scores[a] -= DISTANCE_WEIGHT * distances[a];
    return scores;
}

static struct best_application best_among(const double *scores, size_t count)
{
    struct best_application best = {.score = -INFINITY};
    double next = -INFINITY;
    for (uint32_t a = 0; a < count; a++) {
        double score = scores[a];
        next = fmax(next, fmin(score, best.score));
        if (score > best.score)
            best = (struct best_application){a, score, 0};
    }
    best.margin = best.score + (isfinite(next) ? LEAD_WEIGHT * (best.score - next) : 0);
    return best;
}

struct scoring {
    const struct material *material;
    const struct judge *judge;
    const size_t *runs;
    struct best_application *results;
};

static void score_one(void *context, size_t index)
{
    const struct scoring *scoring = context;
    const struct material *material = scoring->material;
    AUTO_FREE double *scores = scores_of(scoring->judge, &material->layout,
                                         runs_statistics(material->runs, scoring->runs[index]));
    scoring->results[index] = best_among(scores, scoring->judge->points.classes);
}

/* Returns a result for each of the runs, in an array that the caller frees. */
static struct best_application *best_scores(const struct material *material,
                                            const struct judge *judge, const size_t *runs,
                                            size_t count)
{
    struct best_application *results = xcalloc(count, sizeof *results);
    parallel_for(count, 0, score_one, &(struct scoring){material, judge, runs, results});
    return results;
}

static size_t probes_per_application(const struct labelled_runs *runs)
{
    size_t affordable =
        runs->count <= MAX_SMALL_TRAINING ? SIZE_MAX : MAX_TESTED_RUNS / runs->application_count;
    return affordable > PROBES_PER_APPLICATION ? PROBES_PER_APPLICATION : affordable ?: 1;
}

/* The same number for each application, from all over its runs. */
static void probe_application(const struct material *material, const struct judge *judge,
                              uint32_t application, struct best_application **results,
                              size_t *count)
{
    AUTO_FREE size_t *own = NULL;
    size_t own_count = 0, probes = probes_per_application(material->runs);
    for (size_t i = 0; i < material->runs->count; i++)
        if (material->labels[i] == application)
            *APPEND(own, own_count) = i;
    /* With fewer runs than probes, a run is scored once and counts several times. */
    size_t distinct = own_count < probes ? own_count : probes;
    for (size_t i = 0; i < distinct; i++)
        own[i] = own[i * own_count / distinct];
    AUTO_FREE struct best_application *scored = best_scores(material, judge, own, distinct);
    for (size_t probe = 0; distinct && probe < probes; probe++)
        *APPEND(*results, *count) = scored[probe * distinct / probes];
}

static double high_among(const struct best_application *results, size_t count, bool of_margins)
{
    AUTO_FREE double *values = xcalloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = of_margins ? results[i].margin : results[i].score;
    sort_values(values, count);
    return count ? percentile(values, count, STRANGERS_REFUSED) : -INFINITY;
}

/* The score and the margin that few strangers reach. */
static struct best_application best_strangers(const struct material *material)
{
    const struct labelled_runs *runs = material->runs;
    bool has_enough = runs_count_applications(runs, NULL) >= 3;
    AUTO_FREE uint32_t *trials = xcalloc(runs->count, sizeof *trials);
    for (size_t i = 0; i < runs->count; i++)
        trials[i] = material->labels[i] % MAX_TRIALS;
    AUTO_FREE struct best_application *results = NULL;
    size_t count = 0;
    for (uint32_t trial = 0; has_enough && trial < MAX_TRIALS && trial < runs->application_count;
         trial++) {
        size_t left_out = 0;
        for (size_t i = 0; i < runs->count; i++)
            left_out += trials[i] == trial;
        if (!left_out || left_out == runs->count)
            continue;
        AUTO(judge_free) struct judge judge = judge_without(material, trials, trial, TRIAL_TREES);
        for (uint32_t a = trial; a < runs->application_count; a += MAX_TRIALS)
            probe_application(material, &judge, a, &results, &count);
    }
    return (struct best_application){0, high_among(results, count, false),
                                     high_among(results, count, true)};
}

static void calibrate(struct dynamic_rules *rules, const struct material *material, double reach)
{
    /* A few very different applications make poor strangers. So a run must also have half the votes
     * at a distance nearer to that within applications than to that between them. */
    double least = 0.5 - DISTANCE_WEIGHT * pow(reach, 0.7), usual = 0.8 - DISTANCE_WEIGHT * reach;
    struct best_application strangers = best_strangers(material);
    /* Among few applications, a stranger's lead comes from the lack of rivals. */
    bool has_rivals = runs_count_applications(material->runs, NULL) >= 5;
    rules->min_score = has_rivals ? least : fmax(least, strangers.score);
    rules->min_margin = has_rivals ? strangers.margin : -INFINITY;
    rules->score_span = fmax(MIN_SPAN, (usual - fmax(least, strangers.score)) / log(0.8 / 0.2));
}

void by_metrics_train(struct dynamic_model *model, const struct dynamic_options *options)
{
    model->scales = log_scales_of(&model->runs);
    AUTO(material_free)
    struct material material = material_of(&model->runs, model->scales, options);
    struct judge judge = judge_without(&material, NULL, 0, TREES);
    free((void *)judge.points.weights);
    if (options->calibrated) {
        model->rules.min_score = options->calibrated->rules.min_score;
        model->rules.min_margin = options->calibrated->rules.min_margin;
        model->rules.score_span = options->calibrated->rules.score_span;
    } else {
        calibrate(&model->rules, &material, fmax(MIN_REACH, judge.reach));
    }
    model->rules.threshold = DEFAULT_THRESHOLD;
    model->forest = judge.forest;
    model->column_weights = judge.column_weights;
    model->traits = material.traits;
    model->trait_count = material.layout.traits;
    material.traits = NULL;
}

double by_metrics_cross_validate(const struct labelled_runs *runs,
                                 const struct dynamic_options *options)
{
    AUTO_FREE struct scale *scales = log_scales_of(runs);
    AUTO(material_free) struct material material = material_of(runs, scales, options);
    AUTO_FREE uint32_t *folds = runs_held_out_folds(runs, options->seed);
    AUTO_FREE bool *is_tested = runs_choose_tested(runs, folds, options->seed);
    AUTO_FREE size_t *tested = xcalloc(runs->count, sizeof *tested);
    AUTO_FREE struct guess *guesses = xcalloc(runs->count, sizeof *guesses);
    size_t count = 0;
    for (uint32_t fold = 0; fold < FOLDS; fold++) {
        AUTO(judge_free) struct judge judge = judge_without(&material, folds, fold, TRIAL_TREES);
        size_t in_fold = 0;
        for (size_t i = 0; i < runs->count; i++)
            if (folds[i] == fold && is_tested[i])
                tested[in_fold++] = i;
        AUTO_FREE struct best_application *results =
            best_scores(&material, &judge, tested, in_fold);
        for (size_t i = 0; i < in_fold; i++)
            guesses[count++] = (struct guess){material.labels[tested[i]], results[i].label, 0};
    }
    return threshold_scores_at(guesses, count, (uint32_t)runs->application_count, 0).macro_f1;
}

static double log_odds_of(const struct dynamic_rules *rules, double score, double margin)
{
    double surplus =
        fmin(score - rules->min_score, (margin - rules->min_margin) / (1 + LEAD_WEIGHT));
    return surplus / (surplus > 0 ? rules->score_span : MIN_SPAN);
}

/* It borrows all that it has. */
static struct judge judge_of(const struct dynamic_model *model, const uint32_t *labels)
{
    const struct labelled_runs *runs = &model->runs;
    return (struct judge){
        {runs->count, model->trait_count, runs->application_count, model->traits, .labels = labels},
        model->forest,
        .column_weights = model->column_weights};
}

static struct guess guess_by_scores(const struct dynamic_model *model, const double *scores,
                                    double *log_odds)
{
    const struct labelled_runs *runs = &model->runs;
    struct best_application best = best_among(scores, runs->application_count);
    for (size_t a = 0; a < runs->application_count; a++) {
        double margin =
            a == best.label ? best.margin : scores[a] + LEAD_WEIGHT * (scores[a] - best.score);
        log_odds[a] = log_odds_of(&model->rules, scores[a], margin);
    }
    double odds = exp(log_odds[best.label]);
    return (struct guess){.label = best.label,
                          .confidence = fmin(MAX_CONFIDENCE, 1 - 1 / (1 + odds))};
}

struct guess by_metrics_guess(const struct dynamic_model *model, const float *run, double *log_odds)
{
    AUTO(row_layout_free) struct row_layout layout = row_layout_of(&model->runs, model->scales);
    AUTO_FREE uint32_t *labels = labels_of(&model->runs);
    struct judge judge = judge_of(model, labels);
    AUTO_FREE double *scores = scores_of(&judge, &layout, run);
    return guess_by_scores(model, scores, log_odds);
}

struct nearby_guesser {
    const struct dynamic_model *model;
    struct row_layout layout;
    struct judge judge;
    struct distance_origin *origin;
    uint32_t leaders[2]; /* the applications with the best scores for the first run */
};

struct nearby_guesser *nearby_guesser_create(const struct dynamic_model *model, const float *run)
{
    struct nearby_guesser *guesser = xcalloc(1, sizeof *guesser);
    *guesser = (struct nearby_guesser){model, row_layout_of(&model->runs, model->scales),
                                       .judge = judge_of(model, labels_of(&model->runs))};
    AUTO_FREE float *row = xcalloc(guesser->layout.size, sizeof *row);
    row_fill(&guesser->layout, run, row);
    guesser->origin = distance_origin_create(&guesser->judge.points, model->column_weights, row);
    AUTO_FREE double *scores = scores_of(&guesser->judge, &guesser->layout, run);
    for (size_t i = 0; i < COUNT(guesser->leaders); i++) {
        guesser->leaders[i] = best_among(scores, model->runs.application_count).label;
        scores[guesser->leaders[i]] = -INFINITY;
    }
    return guesser;
}

/* A guess rests on the two best scores. So any other application counts only if it is near enough
 * to beat one of the leaders. */
struct guess nearby_guess(const struct nearby_guesser *guesser, const float *run)
{
    size_t count = guesser->judge.points.classes;
    AUTO_FREE float *row = xcalloc(guesser->layout.size, sizeof *row);
    AUTO_FREE double *scores = xcalloc(count, sizeof *scores);
    AUTO_FREE double *limits = xcalloc(count, sizeof *limits);
    AUTO_FREE double *of_leaders = xcalloc(count, sizeof *of_leaders);
    AUTO_FREE double *of_others = xcalloc(count, sizeof *of_others);
    row_fill(&guesser->layout, run, row);
    forest_predict(&guesser->judge.forest, row, scores);
    uint32_t first = guesser->leaders[0], second = guesser->leaders[1];
    limits[first] = limits[second] = INFINITY;
    distance_to_classes_nearby(guesser->origin, row, limits, of_leaders);
    double to_beat = fmin(scores[first] - DISTANCE_WEIGHT * of_leaders[first],
                          scores[second] - DISTANCE_WEIGHT * of_leaders[second]);
    for (size_t a = 0; a < count; a++)
        limits[a] = a == first || a == second ? 0 : (scores[a] - to_beat) / DISTANCE_WEIGHT;
    distance_to_classes_nearby(guesser->origin, row, limits, of_others);
    for (size_t a = 0; a < count; a++)
        scores[a] -= DISTANCE_WEIGHT * fmin(of_leaders[a], of_others[a]);
    AUTO_FREE double *log_odds = xcalloc(count, sizeof *log_odds);
    return guess_by_scores(guesser->model, scores, log_odds);
}

void nearby_guesser_destroy(struct nearby_guesser **guesser)
{
    if (!*guesser)
        return;
    distance_origin_destroy(&(*guesser)->origin);
    free((void *)(*guesser)->judge.points.labels);
    row_layout_free(&(*guesser)->layout);
    free(*guesser);
}
