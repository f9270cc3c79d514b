#include "common/classify/train/dynamic_train.h"

#include <math.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/classify/dynamic/dynamic_classify.h"
#include "common/classify/dynamic/dynamic_default.h"
#include "common/classify/dynamic/dynamic_metrics.h"
#include "common/classify/dynamic/dynamic_paper.h"
#include "common/os/parallel.h"

static const double STARTER_THRESHOLD = 0.8, STARTER_CAUTION = 2, MIN_GAIN = 0.05;

static bool is_constant(const struct labelled_runs *runs, const bool *chosen, size_t metric)
{
    const float *first = NULL;
    for (size_t i = 0; i < runs->count; i++) {
        if (chosen && !chosen[i])
            continue;
        const float *statistics = runs_statistics(runs, i) + metric * STATISTICS;
        first = first ? first : statistics;
        if (statistics[STAT_MIN] != first[STAT_MIN] || statistics[STAT_MAX] != first[STAT_MIN])
            return false;
    }
    return true;
}

static bool *choose_metrics(const struct labelled_runs *runs, const bool *chosen,
                            enum dynamic_method method)
{
    size_t count = 0, own = 0;
    for (size_t i = 0; i < runs->count; i++)
        count += !chosen || chosen[i];
    bool *metrics = xcalloc(runs->metric_count, sizeof *metrics);
    for (size_t m = 0; m < runs->metric_count; m++) {
        const char *name = runs->metrics[m].text;
        metrics[m] = runs_count_having(runs, chosen, m) == count &&
                     !(method == DYNAMIC_PAPER && is_constant(runs, chosen, m));
        own += metrics[m] && !metric_is_of_node(name) && !metric_is_of_gpu(name);
    }
    for (size_t m = 0; own && method == DYNAMIC_DEFAULT && m < runs->metric_count; m++)
        if (metric_is_of_gpu(runs->metrics[m].text))
            metrics[m] = runs_count_having(runs, chosen, m) > 0;
    return metrics;
}

static bool has_node_metric(const struct labelled_runs *runs)
{
    for (size_t m = 0; m < runs->metric_count; m++)
        if (metric_is_of_node(runs->metrics[m].text))
            return true;
    return false;
}

/* A node's metrics drift, and jobs that share a node have none. So beside a job's own, they have to
 * earn their place. */
static void drop_idle_node_metrics(struct labelled_runs *runs,
                                   const struct dynamic_options *options)
{
    AUTO_FREE bool *of_job = xcalloc(runs->metric_count, sizeof *of_job);
    size_t own = 0, of_node = 0;
    for (size_t m = 0; m < runs->metric_count; m++) {
        of_job[m] = !metric_is_of_node(runs->metrics[m].text);
        of_node += !of_job[m];
        own += of_job[m] && !metric_is_of_gpu(runs->metrics[m].text);
    }
    if (!own || !of_node)
        return;
    struct labelled_runs without = runs_select(runs, NULL, of_job);
    bool help = options->calibrated ? has_node_metric(&options->calibrated->runs)
                                    : by_metrics_cross_validate(runs, options) >
                                          by_metrics_cross_validate(&without, options) + MIN_GAIN;
    runs_free(help ? &without : runs);
    *runs = help ? *runs : without;
}

int dynamic_train(struct dynamic_model *model, const struct labelled_runs *runs, const bool *chosen,
                  const struct dynamic_options *method_options, struct error *err)
{
    *model = (struct dynamic_model){.rules = {.source = "index", .method = method_options->method}};
    size_t applications = runs_count_applications(runs, chosen);
    if (applications < 2)
        return fail(err,
                    "training needs runs of at least two applications, but there are runs of %zu",
                    applications);
    AUTO_FREE bool *metrics = choose_metrics(runs, chosen, method_options->method);
    model->runs = runs_select(runs, chosen, metrics);
    if (!model->runs.metric_count)
        return fail(err,
                    "no metric that varies is in every series; train on series from one source");
    if (method_options->method == DYNAMIC_PAPER || method_options->ignores_code)
        runs_drop_code(&model->runs);
    if (method_options->method == DYNAMIC_DEFAULT) {
        drop_idle_node_metrics(&model->runs, method_options);
        default_train(model, method_options);
        return 0;
    }
    taxonomist_train(model, method_options);
    model->rules.threshold =
        method_options->skips_threshold ? 0 : taxonomist_choose_threshold(model, method_options);
    return 0;
}

static int extend_papers(struct dynamic_model *model, const struct dynamic_model *base,
                         const struct labelled_runs *both, const bool *chosen,
                         const struct dynamic_options *method_options, struct error *err)
{
    AUTO_FREE bool *metrics = xcalloc(both->metric_count, sizeof *metrics);
    for (size_t m = 0, known = 0; m < both->metric_count && known < base->runs.metric_count; m++) {
        metrics[m] = strcmp(both->metrics[m].text, base->runs.metrics[known].text) == 0;
        known += metrics[m];
        if (metrics[m] && runs_count_having(both, NULL, m) < both->count)
            return fail(err, "some runs lack the metric %s, which the model needs",
                        both->metrics[m].text);
    }
    AUTO_FREE bool *retrained = xcalloc(both->application_count, sizeof *retrained);
    for (size_t i = base->runs.count; i < both->count; i++)
        retrained[both->all[i].application] = true;
    model->rules.method = DYNAMIC_PAPER;
    model->runs = runs_select(both, chosen, metrics);
    runs_drop_code(&model->runs);
    if (model->runs.metric_count != base->runs.metric_count)
        return fail(err, "the model is damaged; train it again");
    taxonomist_extend(model, base, retrained, method_options);
    return 0;
}

int dynamic_extend(struct dynamic_model *model, const struct dynamic_model *base,
                   const struct labelled_runs *added, size_t max_runs,
                   const struct dynamic_options *method_options, struct error *err)
{
    *model = (struct dynamic_model){0};
    AUTO(runs_free) struct labelled_runs both = runs_select(&base->runs, NULL, NULL);
    for (size_t i = 0; i < added->count; i++) {
        AUTO(features_free) struct features features = runs_features(added, i);
        runs_add(&both, &added->applications[added->all[i].application], added->all[i], &features,
                 runs_code(added, i));
    }
    AUTO_FREE bool *chosen = runs_choose_fairly(&both, NULL, max_runs, method_options->seed);
    int result = base->rules.method == DYNAMIC_PAPER
                     ? extend_papers(model, base, &both, chosen, method_options, err)
                     : dynamic_train(model, &both, chosen, method_options, err);
    SET_TEXT(model->rules.source, base->rules.source);
    return result;
}

void dynamic_make_starter(struct dynamic_model *model)
{
    model->rules.is_starter = true;
    model->caution = fmax(model->caution, STARTER_CAUTION);
    if (model->rules.threshold < STARTER_THRESHOLD)
        model->rules.threshold = STARTER_THRESHOLD;
}

static struct guess guess_for_run(const struct dynamic_model *model,
                                  const struct labelled_runs *runs, size_t run)
{
    AUTO(features_free) struct features features = runs_features(runs, run);
    struct verdict verdict = dynamic_classify(model, &features, runs_code(runs, run));
    struct guess guess = {runs->all[run].application, 0, verdict.confidence};
    /* A miner or cracker can be refused whatever the confidence is. */
    if (!verdict_is_named(&verdict) && guess.confidence >= model->rules.threshold)
        guess.confidence = 0;
    while (guess.label < runs->application_count &&
           strcmp(runs->applications[guess.label].label, verdict.nearest) != 0)
        guess.label++;
    return guess;
}

struct guessing {
    const struct dynamic_model *model;
    const struct labelled_runs *runs;
    const size_t *tested;
    struct guess *guesses;
};

static void guess_one(void *context, size_t index)
{
    const struct guessing *work = context;
    work->guesses[index] = guess_for_run(work->model, work->runs, work->tested[index]);
}

size_t dynamic_guess_for_runs(const struct dynamic_model *model, const struct labelled_runs *runs,
                              const bool *chosen, struct guess *guesses)
{
    AUTO_FREE size_t *tested = NULL;
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i++)
        if (chosen[i])
            *APPEND(tested, count) = i;
    parallel_for(count, 0, guess_one, &(struct guessing){model, runs, tested, guesses});
    return count;
}
