#include "common/classify/dynamic_model.h"

#include <math.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/files.h"

enum { RULES = FIRST_OWN_SECTION, APPLICATIONS, METRICS, SAMPLES, SAMPLE_STATISTICS };

/* With more metrics, their pairs would drown the statistics. */
enum { MOST_PAIRED_METRICS = 64 };

static bool is_sound(const struct dynamic_model *model)
{
    bool sound = model->metric_count > 0 && forest_is_sound(&model->forest) &&
                 memchr(model->rules.source, 0, sizeof model->rules.source);
    for (size_t i = 0; i < model->application_count; i++)
        sound &= application_is_sound(&model->applications[i]);
    for (size_t i = 0; i < model->metric_count; i++)
        sound &= memchr(model->metrics[i].name, 0, METRIC_NAME_SIZE) && model->metrics[i].floor > 0;
    for (size_t i = 0; i < model->sample_count; i++)
        sound &= model->samples[i].application < model->application_count;
    return sound;
}

int dynamic_model_open(struct dynamic_model *model, const char *path, struct error *err)
{
    *model = (struct dynamic_model){0};
    struct model_file *file = &model->file;
    struct stat status;
    AUTO_CLOSE int fd = open_regular(path, &status, err);
    if (fd < 0 || model_file_map(file, fd, path, MODEL_DYNAMIC, err) < 0)
        return -1;
    const struct dynamic_rules *rules;
    if (SECTION_GET(file, RULES, rules) != 1)
        return model_file_unsound(path, err);
    model->rules = *rules;
    model->application_count = SECTION_GET(file, APPLICATIONS, model->applications);
    model->metric_count = SECTION_GET(file, METRICS, model->metrics);
    model->sample_count = SECTION_GET(file, SAMPLES, model->samples);
    model->forest = model_file_forest(file, dynamic_row_size(model), model->application_count);
    size_t numbers = SECTION_GET(file, SAMPLE_STATISTICS, model->statistics);
    if (numbers != model->sample_count * model->metric_count * STATISTICS || !is_sound(model))
        return model_file_unsound(path, err);
    return 0;
}

void dynamic_model_close(struct dynamic_model *model)
{
    model_file_close(&model->file);
}

int dynamic_model_save(const struct dynamic_model *model, const char *path, struct error *err)
{
    size_t numbers = model->sample_count * model->metric_count * STATISTICS;
    struct section sections[MODEL_SECTIONS] = {
        [RULES] = SECTION_OF(&model->rules, 1),
        [APPLICATIONS] = SECTION_OF(model->applications, model->application_count),
        [METRICS] = SECTION_OF(model->metrics, model->metric_count),
        [SAMPLES] = SECTION_OF(model->samples, model->sample_count),
        [SAMPLE_STATISTICS] = SECTION_OF(model->statistics, numbers),
    };
    return model_file_save(path, MODEL_DYNAMIC, &model->forest, sections, err);
}

const char *dynamic_missing_metric(const struct dynamic_model *model,
                                   const struct features *features)
{
    for (size_t m = 0; m < model->metric_count; m++)
        if (!features_find(features, model->metrics[m].name))
            return model->metrics[m].name;
    return NULL;
}

void dynamic_run_of(const struct dynamic_model *model, const struct features *features, float *run)
{
    for (size_t m = 0; m < model->metric_count; m++) {
        const double *statistics = features_find(features, model->metrics[m].name);
        for (int s = 0; s < STATISTICS; s++)
            *run++ = statistics ? (float)statistics[s] : 0;
    }
}

const float *dynamic_known_run(const struct dynamic_model *model, size_t sample)
{
    return model->statistics + sample * model->metric_count * STATISTICS;
}

static size_t paired_metrics(const struct dynamic_model *model)
{
    return model->metric_count <= MOST_PAIRED_METRICS ? model->metric_count : 0;
}

size_t dynamic_row_size(const struct dynamic_model *model)
{
    size_t paired = paired_metrics(model);
    return model->metric_count * STATISTICS + (paired * paired - paired) / 2;
}

/* asinh is a logarithm that copes with zero and negative values. */
static float on_log_scale(const struct dynamic_model *model, const float *run, size_t metric, int s)
{
    bool unitless = s == STAT_SKEW || s == STAT_KURTOSIS;
    return (float)asinh(run[metric * STATISTICS + s] /
                        (unitless ? 1 : model->metrics[metric].floor));
}

void dynamic_row_of(const struct dynamic_model *model, const float *run, float *row)
{
    float *next = row;
    for (size_t m = 0; m < model->metric_count; m++)
        for (int s = 0; s < STATISTICS; s++)
            *next++ = on_log_scale(model, run, m, s);
    for (size_t a = 0; a < paired_metrics(model); a++)
        for (size_t b = 0; b < a; b++)
            *next++ = row[a * STATISTICS + STAT_MEAN] - row[b * STATISTICS + STAT_MEAN];
}

double dynamic_distance(const struct dynamic_model *model, const float *a, const float *b)
{
    double sum = 0;
    for (size_t m = 0; m < model->metric_count; m++)
        sum += fabsf(on_log_scale(model, a, m, STAT_MEAN) - on_log_scale(model, b, m, STAT_MEAN));
    return sum / (double)model->metric_count;
}

static bool is_near(const struct dynamic_model *model, const float *run, size_t application)
{
    for (size_t i = 0; i < model->sample_count; i++)
        if (model->samples[i].application == application &&
            dynamic_distance(model, run, dynamic_known_run(model, i)) <=
                model->rules.greatest_distance)
            return true;
    return false;
}

struct verdict dynamic_classify(const struct dynamic_model *model, const struct features *features)
{
    if (!model->metrics || dynamic_missing_metric(model, features))
        return verdict_unnamed(NONE_NO_MODEL);
    AUTO_FREE float *run = xcalloc(model->metric_count * STATISTICS, sizeof *run);
    AUTO_FREE float *row = xcalloc(dynamic_row_size(model), sizeof *row);
    AUTO_FREE double *probabilities = xcalloc(model->application_count, sizeof *probabilities);
    dynamic_run_of(model, features, run);
    dynamic_row_of(model, run, row);
    size_t best = forest_predict(&model->forest, row, probabilities);
    bool accepted =
        probabilities[best] >= model->rules.least_confidence && is_near(model, run, best);
    accepted &=
        !(model->rules.is_starter && category_is_unwanted(model->applications[best].category));
    return verdict_about(&model->applications[best], probabilities[best], accepted);
}
