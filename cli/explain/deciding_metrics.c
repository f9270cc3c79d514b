#include "cli/explain/deciding_metrics.h"

#include <math.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/json.h"
#include "common/classify/dynamic/dynamic_metrics.h"
#include "common/classify/dynamic/dynamic_paper.h"

enum { MAX_DONORS = 12 };
static const double MIN_WEIGHT = 0.02;

struct metric_trial {
    const struct dynamic_model *model;
    struct features *features;
    const struct verdict *verdict;
    uint32_t nearest;               /* the number of the verdict's nearest application */
    struct nearby_guesser *guesser; /* NULL for the paper's method */
    float *row;                     /* room for a run's statistics */
};

static void metric_trial_free(struct metric_trial *trial)
{
    nearby_guesser_destroy(&trial->guesser);
    free(trial->row);
}

static struct guess guess_without_code(const struct metric_trial *trial)
{
    runs_row_of(&trial->model->runs, trial->features, trial->row);
    return trial->guesser ? nearby_guess(trial->guesser, trial->row)
                          : taxonomist_guess(trial->model, trial->row);
}

/* The model's confidence in the verdict's nearest application. For an unknown run it is a
 * logarithm, since that confidence stays close to 0, and NAN if another application is now nearer.
 */
static double support(const struct metric_trial *trial)
{
    struct guess now = guess_without_code(trial);
    bool is_same = now.label == trial->nearest;
    if (verdict_is_named(trial->verdict))
        return is_same ? now.confidence : 0;
    return is_same ? log(fmax(now.confidence, 1e-15)) : NAN;
}

/* The known runs that have the metric, of the nearest application or of the others. */
static size_t list_runs(const struct metric_trial *trial, size_t metric, bool of_nearest,
                        size_t *list)
{
    const struct labelled_runs *runs = &trial->model->runs;
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i++)
        if ((runs->all[i].application == trial->nearest) == of_nearest &&
            !isnan(runs_statistics(runs, i)[metric * STATISTICS]))
            list[count++] = i;
    return count;
}

static double effect_of(const struct metric_trial *trial, size_t metric,
                        struct metric_features *own, double before)
{
    const struct labelled_runs *runs = &trial->model->runs;
    bool is_named = verdict_is_named(trial->verdict);
    AUTO_FREE size_t *list = xcalloc(runs->count, sizeof *list);
    size_t count = list_runs(trial, metric, !is_named, list);
    size_t donors = count < MAX_DONORS ? count : MAX_DONORS;
    struct metric_features saved = *own;
    double change = 0;
    for (size_t i = 0; i < donors; i++) {
        const float *donor = runs_statistics(runs, list[i * count / donors]) + metric * STATISTICS;
        for (int s = 0; s < STATISTICS; s++)
            own->statistics[s] = donor[s];
        double after = support(trial);
        change += isnan(after) ? 0 : (after - before) / (double)donors;
    }
    *own = saved;
    return fmax(0, is_named ? -change : change);
}

static double percentile_of_means(const struct metric_trial *trial, size_t metric, bool of_nearest,
                                  double fraction)
{
    const struct labelled_runs *runs = &trial->model->runs;
    AUTO_FREE size_t *list = xcalloc(runs->count, sizeof *list);
    size_t count = list_runs(trial, metric, of_nearest, list);
    AUTO_FREE double *means = xcalloc(count, sizeof *means);
    for (size_t i = 0; i < count; i++)
        means[i] = runs_statistics(runs, list[i])[metric * STATISTICS + STAT_MEAN];
    sort_values(means, count);
    return count ? json_rounded(percentile(means, count, fraction), MEAN_DECIMALS) : NAN;
}

struct effect {
    size_t metric;
    double size, mean;
};

static int largest_first(const void *a, const void *b)
{
    const struct effect *p = a, *q = b;
    return p->size != q->size ? (p->size < q->size ? 1 : -1) : p->metric < q->metric ? -1 : 1;
}

struct deciding_metrics find_deciding_metrics(const struct dynamic_model *model,
                                              struct features *features,
                                              const struct verdict *verdict)
{
    const struct labelled_runs *runs = &model->runs;
    AUTO(metric_trial_free)
    struct metric_trial trial = {model, features, verdict,
                                 .row = xcalloc(runs->metric_count * STATISTICS, sizeof(float))};
    while (trial.nearest < runs->application_count &&
           strcmp(runs->applications[trial.nearest].label, verdict->nearest) != 0)
        trial.nearest++;
    runs_row_of(runs, features, trial.row);
    if (model->rules.method == DYNAMIC_DEFAULT)
        trial.guesser = nearby_guesser_create(model, trial.row);
    AUTO_FREE struct effect *effects = xcalloc(runs->metric_count, sizeof *effects);
    double before = support(&trial), total = 0;
    for (size_t m = 0; m < runs->metric_count; m++) {
        for (struct metric_features *own = features->metrics;
             own < features->metrics + features->count; own++)
            if (strcmp(own->name, runs->metrics[m].text) == 0)
                effects[m] = (struct effect){m, effect_of(&trial, m, own, before),
                                             own->statistics[STAT_MEAN]};
        total += effects[m].size;
    }
    qsort(effects, runs->metric_count, sizeof *effects, largest_first);
    struct deciding_metrics deciding = {0};
    for (size_t i = 0;
         i < runs->metric_count && i < MAX_DECIDING_METRICS && effects[i].size > MIN_WEIGHT * total;
         i++) {
        size_t metric = effects[i].metric;
        deciding.items[deciding.count++] = (struct deciding_metric){
            .name = runs->metrics[metric].text,
            .weight = json_rounded(effects[i].size / total, WEIGHT_DECIMALS),
            .mean = json_rounded(effects[i].mean, MEAN_DECIMALS),
            .min_known = percentile_of_means(&trial, metric, true, 0),
            .max_known = percentile_of_means(&trial, metric, true, 1),
            .median_of_others = percentile_of_means(&trial, metric, false, 0.5),
        };
    }
    return deciding;
}
