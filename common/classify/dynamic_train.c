#include "common/classify/dynamic_train.h"

#include <math.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/parallel.h"
#include "common/base/text.h"
#include "common/fingerprint/tokens.h"

enum { TREES = 300, MOST_PROBES = 200 };
static const double LEAST_CONFIDENCE = 0.6, LEAST_STARTER_CONFIDENCE = 0.7;
/* Of a metric's usual size. */
static const double FLOOR = 0.05;

void examples_add(struct examples *examples, const char *label, const char *input, const char *job,
                  struct features features)
{
    input = input[0] ? input : job;
    struct dynamic_sample sample = {
        .application =
            applications_intern(&examples->applications, &examples->application_count, label),
        .input = token_hash(input, strlen(input)),
        .job = token_hash(job, strlen(job)),
    };
    *APPEND(examples->items, examples->count) = (struct example){sample, features};
}

void examples_free(struct examples *examples)
{
    for (size_t i = 0; i < examples->count; i++)
        features_free(&examples->items[i].features);
    free(examples->items);
    free(examples->applications);
}

static void choose_metrics(struct dynamic_model *model, const struct examples *examples)
{
    struct dynamic_metric *metrics = NULL;
    AUTO_FREE double *sizes = xcalloc(examples->count, sizeof *sizes);
    const struct features *first = &examples->items[0].features;
    for (size_t m = 0; m < first->count; m++) {
        size_t having = 0, nonzero = 0;
        for (size_t i = 0; i < examples->count; i++) {
            const double *found =
                features_find(&examples->items[i].features, first->metrics[m].name);
            having += found != NULL;
            if (found && found[STAT_MEAN] != 0)
                sizes[nonzero++] = fabs(found[STAT_MEAN]);
        }
        if (having < examples->count)
            continue;
        sort_values(sizes, nonzero);
        struct dynamic_metric *metric = APPEND(metrics, model->metric_count);
        SET_TEXT(metric->name, first->metrics[m].name);
        metric->floor = nonzero ? fmax(FLOOR * percentile(sizes, nonzero, 0.5), 1e-30) : 1;
    }
    model->metrics = metrics;
}

static void keep_samples(struct dynamic_model *model, const struct examples *examples)
{
    size_t run_size = model->metric_count * STATISTICS;
    struct dynamic_sample *samples = xcalloc(examples->count, sizeof *samples);
    float *statistics = xcalloc(examples->count * run_size, sizeof *statistics);
    for (size_t i = 0; i < examples->count; i++) {
        samples[i] = examples->items[i].sample;
        dynamic_run_of(model, &examples->items[i].features, statistics + i * run_size);
    }
    model->samples = samples;
    model->sample_count = examples->count;
    model->statistics = statistics;
}

static void grow_forest(struct dynamic_model *model, uint64_t seed)
{
    size_t row_size = dynamic_row_size(model);
    AUTO_FREE float *rows = xcalloc(model->sample_count * row_size, sizeof *rows);
    AUTO_FREE uint32_t *labels = xcalloc(model->sample_count, sizeof *labels);
    for (size_t i = 0; i < model->sample_count; i++) {
        dynamic_row_of(model, dynamic_known_run(model, i), rows + i * row_size);
        labels[i] = model->samples[i].application;
    }
    struct dataset data = {model->sample_count, row_size, model->application_count, rows, labels};
    struct forest_options options = {
        .kind = EXTRA_TREES, .trees = TREES, .balanced = true, .seed = seed};
    model->forest = forest_train(&data, &options, NULL);
}

struct probes {
    const struct dynamic_model *model;
    size_t count;
    double to_other_application[MOST_PROBES];
};

static void probe(void *context, size_t index)
{
    struct probes *probes = context;
    const struct dynamic_model *model = probes->model;
    size_t from = index * model->sample_count / probes->count;
    double nearest = INFINITY;
    for (size_t to = 0; to < model->sample_count; to++)
        if (model->samples[to].application != model->samples[from].application)
            nearest = fmin(nearest, dynamic_distance(model, dynamic_known_run(model, from),
                                                     dynamic_known_run(model, to)));
    probes->to_other_application[index] = nearest;
}

/* A run that lies as far from an application as other applications usually do is not that one. */
static double greatest_distance(const struct dynamic_model *model)
{
    struct probes probes = {.model = model};
    probes.count = model->sample_count < MOST_PROBES ? model->sample_count : MOST_PROBES;
    parallel_for(probes.count, 0, probe, &probes);
    sort_values(probes.to_other_application, probes.count);
    return percentile(probes.to_other_application, probes.count, 0.5);
}

int dynamic_train(struct dynamic_model *model, const struct examples *examples, const char *source,
                  uint64_t seed, struct error *err)
{
    *model = (struct dynamic_model){
        .applications = examples->applications,
        .application_count = examples->application_count,
    };
    if (examples->application_count < 2)
        return fail(err,
                    "training needs runs of at least two applications, but there are runs of %zu",
                    examples->application_count);
    choose_metrics(model, examples);
    if (!model->metric_count)
        return fail(err, "no metric is in every series; train on series from one source");
    keep_samples(model, examples);
    grow_forest(model, seed);
    SET_TEXT(model->rules.source, source);
    model->rules.least_confidence = LEAST_CONFIDENCE;
    model->rules.greatest_distance = greatest_distance(model);
    return 0;
}

void dynamic_make_starter(struct dynamic_model *model)
{
    model->rules.is_starter = true;
    model->rules.least_confidence = LEAST_STARTER_CONFIDENCE;
}

void dynamic_trained_free(struct dynamic_model *model)
{
    free((void *)model->metrics);
    free((void *)model->samples);
    free((void *)model->statistics);
    forest_free(&model->forest);
}
