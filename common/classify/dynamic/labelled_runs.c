#include "common/classify/dynamic/labelled_runs.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/base/text_map.h"
#include "common/learn/fair_sample.h"
#include "common/learn/folds.h"

uint32_t run_name_hash(const char *name)
{
    return (uint32_t)XXH3_64bits(name, strlen(name));
}

static size_t row_size(const struct labelled_runs *runs)
{
    return runs->metric_count * STATISTICS;
}

const float *runs_statistics(const struct labelled_runs *runs, size_t run)
{
    return runs->statistics + run * row_size(runs);
}

const struct run_code *runs_code(const struct labelled_runs *runs, size_t run)
{
    return runs->codes ? &runs->codes[run] : &NO_RUN_CODE;
}

bool runs_have_code(const struct labelled_runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        if (run_code_is_telling(runs_code(runs, i)))
            return true;
    return false;
}

void runs_drop_code(struct labelled_runs *runs)
{
    free(runs->codes);
    free(runs->strangers);
    runs->codes = NULL;
    runs->strangers = NULL;
    runs->stranger_count = 0;
}

struct features runs_features(const struct labelled_runs *runs, size_t run)
{
    struct features features = {0};
    const float *statistics = runs_statistics(runs, run);
    for (size_t m = 0; m < runs->metric_count; m++, statistics += STATISTICS) {
        if (isnan(*statistics))
            continue;
        struct metric_features *metric = APPEND(features.metrics, features.count);
        memcpy(metric->name, runs->metrics[m].text, METRIC_NAME_SIZE);
        for (int s = 0; s < STATISTICS; s++)
            metric->statistics[s] = statistics[s];
    }
    return features;
}

void runs_row_of(const struct labelled_runs *runs, const struct features *features,
                 float *statistics)
{
    for (size_t m = 0; m < runs->metric_count; m++) {
        const double *found = features_find(features, runs->metrics[m].text);
        for (int s = 0; s < STATISTICS; s++)
            *statistics++ = found ? (float)found[s] : NAN;
    }
}

static int by_name(const void *a, const void *b)
{
    return strcmp(a, b);
}

static void add_metrics(struct labelled_runs *runs, const struct features *features)
{
    struct labelled_runs wider = *runs;
    wider.metrics = xcalloc(runs->metric_count + features->count, sizeof *wider.metrics);
    for (size_t m = 0; m < runs->metric_count; m++)
        wider.metrics[m] = runs->metrics[m];
    for (size_t m = 0; m < features->count; m++) {
        const char *name = features->metrics[m].name;
        if (!bsearch(name, wider.metrics, runs->metric_count, sizeof *wider.metrics, by_name))
            set_text_sized(wider.metrics[wider.metric_count++].text, METRIC_NAME_SIZE, name);
    }
    if (wider.metric_count == runs->metric_count) {
        free(wider.metrics);
        return;
    }
    qsort(wider.metrics, wider.metric_count, sizeof *wider.metrics, by_name);
    wider.statistics = xcalloc(runs->count * row_size(&wider), sizeof *wider.statistics);
    for (size_t i = 0; i < runs->count; i++) {
        AUTO(features_free) struct features known = runs_features(runs, i);
        runs_row_of(&wider, &known, wider.statistics + i * row_size(&wider));
    }
    free(runs->metrics);
    free(runs->statistics);
    runs->metrics = wider.metrics;
    runs->metric_count = wider.metric_count;
    runs->statistics = wider.statistics;
}

void runs_add(struct labelled_runs *runs, const struct application *application,
              struct labelled_run run, const struct features *features, const struct run_code *code)
{
    run.application =
        applications_intern(&runs->applications, &runs->application_count, application->label);
    if (application->category[0])
        SET_TEXT(runs->applications[run.application].category, application->category);
    add_metrics(runs, features);
    runs->all = xrealloc(runs->all, runs->count + 1, sizeof *runs->all);
    runs->statistics =
        xrealloc(runs->statistics, (runs->count + 1) * row_size(runs), sizeof *runs->statistics);
    runs_row_of(runs, features, runs->statistics + runs->count * row_size(runs));
    if (runs->codes || code->is_sampled) {
        runs->codes = runs->codes ? xrealloc(runs->codes, runs->count + 1, sizeof *code)
                                  : xcalloc(runs->count + 1, sizeof *code);
        runs->codes[runs->count] = *code;
    }
    runs->all[runs->count++] = run;
}

void runs_free(struct labelled_runs *runs)
{
    free(runs->applications);
    free(runs->metrics);
    free(runs->all);
    free(runs->statistics);
    runs_drop_code(runs);
    *runs = (struct labelled_runs){0};
}

struct labelled_runs runs_select(const struct labelled_runs *runs, const bool *chosen,
                                 const bool *metrics)
{
    struct labelled_runs part = {0};
    for (size_t a = 0; a < runs->application_count; a++)
        *APPEND(part.applications, part.application_count) = runs->applications[a];
    for (size_t m = 0; m < runs->metric_count; m++)
        if (!metrics || metrics[m])
            *APPEND(part.metrics, part.metric_count) = runs->metrics[m];
    for (size_t i = 0; i < runs->stranger_count; i++)
        *APPEND(part.strangers, part.stranger_count) = runs->strangers[i];
    part.codes = runs->codes ? xcalloc(runs->count, sizeof *part.codes) : NULL;
    float *next = part.statistics = xcalloc(runs->count * row_size(&part), sizeof *next);
    for (size_t i = 0; i < runs->count; i++) {
        if (chosen && !chosen[i])
            continue;
        if (part.codes)
            part.codes[part.count] = runs->codes[i];
        *APPEND(part.all, part.count) = runs->all[i];
        for (size_t m = 0; m < runs->metric_count; m++)
            if (!metrics || metrics[m])
                next = mempcpy(next, runs_statistics(runs, i) + m * STATISTICS,
                               STATISTICS * sizeof *next);
    }
    return part;
}

bool *runs_choose_fairly(const struct labelled_runs *runs, const bool *eligible, size_t max_runs,
                         uint64_t seed)
{
    AUTO_FREE struct fair_row *rows = xcalloc(runs->count, sizeof *rows);
    size_t count = 0;
    for (uint32_t i = 0; i < runs->count; i++) {
        struct labelled_run run = runs->all[i];
        if (!eligible || eligible[i])
            rows[count++] =
                (struct fair_row){{run.application, run.input, 0, run.job}, .time = i, .id = i};
    }
    count = fair_sample(rows, count, &(struct fair_limits){max_runs, SIZE_MAX, seed});
    bool *chosen = xcalloc(runs->count, sizeof *chosen);
    for (size_t i = 0; i < count; i++)
        chosen[rows[i].id] = true;
    return chosen;
}

size_t runs_count_applications(const struct labelled_runs *runs, const bool *chosen)
{
    AUTO_FREE bool *seen = xcalloc(runs->application_count, sizeof *seen);
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i++) {
        if (chosen && !chosen[i])
            continue;
        count += !seen[runs->all[i].application];
        seen[runs->all[i].application] = true;
    }
    return count;
}

size_t runs_count_having(const struct labelled_runs *runs, const bool *chosen, size_t metric)
{
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i++)
        count += (!chosen || chosen[i]) && !isnan(runs_statistics(runs, i)[metric * STATISTICS]);
    return count;
}

uint32_t *runs_folds(const struct labelled_runs *runs, uint64_t seed)
{
    AUTO_FREE uint32_t *labels = xcalloc(runs->count, sizeof *labels);
    AUTO_FREE uint32_t *jobs = xcalloc(runs->count, sizeof *jobs);
    for (size_t i = 0; i < runs->count; i++) {
        labels[i] = runs->all[i].application;
        jobs[i] = runs->all[i].job;
    }
    uint32_t *folds = xcalloc(runs->count, sizeof *folds);
    deal_folds(labels, jobs, runs->count, seed, folds);
    return folds;
}

/* The inputs of one application, or of all, with the numbers that they get as they first appear. */
static uint32_t number_of_input(struct text_map *numbers, uint32_t input)
{
    char key[sizeof "ffffffff"];
    snprintf(key, sizeof key, "%x", input);
    uint32_t *from_one = TEXT_MAP_PUT(numbers, key, uint32_t);
    *from_one = *from_one ?: (uint32_t)text_map_count(numbers);
    return *from_one - 1;
}

struct run_inputs runs_number_inputs(const struct labelled_runs *runs)
{
    struct run_inputs inputs = {xcalloc(runs->count, sizeof(uint32_t)),
                                xcalloc(runs->application_count, sizeof(uint32_t))};
    AUTO_FREE struct text_map *numbers = xcalloc(runs->application_count, sizeof *numbers);
    for (size_t i = 0; i < runs->count; i++)
        inputs.numbers[i] = number_of_input(&numbers[runs->all[i].application], runs->all[i].input);
    for (size_t a = 0; a < runs->application_count; a++) {
        inputs.counts[a] = (uint32_t)text_map_count(&numbers[a]);
        text_map_free(&numbers[a]);
    }
    return inputs;
}

void run_inputs_free(struct run_inputs *inputs)
{
    free(inputs->numbers);
    free(inputs->counts);
}

uint32_t *runs_input_folds(const struct labelled_runs *runs)
{
    uint32_t *folds = xcalloc(runs->count, sizeof *folds);
    AUTO(text_map_free) struct text_map of_all = {0};
    for (size_t i = 0; i < runs->count; i++)
        folds[i] = number_of_input(&of_all, runs->all[i].input);
    bool are_shared = text_map_count(&of_all) <= FOLDS;
    AUTO(run_inputs_free) struct run_inputs own = runs_number_inputs(runs);
    for (size_t i = 0; i < runs->count; i++)
        folds[i] = own.counts[runs->all[i].application] < 2 ? NO_FOLD
                   : are_shared                             ? folds[i]
                                                            : own.numbers[i] % FOLDS;
    return folds;
}

uint32_t *runs_held_out_folds(const struct labelled_runs *runs, uint64_t seed)
{
    uint32_t *folds = runs_input_folds(runs);
    for (size_t i = 0; i < runs->count; i++)
        if (folds[i] != NO_FOLD)
            return folds;
    free(folds);
    return runs_folds(runs, seed);
}

bool *runs_choose_tested(const struct labelled_runs *runs, const uint32_t *folds, uint64_t seed)
{
    AUTO_FREE bool *has_fold = xcalloc(runs->count, sizeof *has_fold);
    for (size_t i = 0; i < runs->count; i++)
        has_fold[i] = folds[i] != NO_FOLD;
    return runs_choose_fairly(runs, has_fold,
                              runs->count <= MAX_SMALL_TRAINING ? SIZE_MAX : MAX_TESTED_RUNS, seed);
}
