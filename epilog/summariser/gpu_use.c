#include "epilog/summariser/gpu_use.h"

#include <math.h>
#include <string.h>

#include "common/base/scope.h"
#include "common/series/features_json.h"
#include "common/series/series_csv.h"
#include "common/series/thinning.h"
#include "common/spool/spool.h"

#define UTILISATION "gpu_utilisation_percent"

static const double MIN_COVERED_SHARE = 0.8;
/* The probe starts with the job's second sample, and its last reading is never written. */
static const double MISSED_INTERVALS = 3, PROBE_START_SECONDS = 1;
enum { MIN_READINGS = 5 };

static struct optional_integer count_gpus(const struct file_opener *files, const char *entry)
{
    struct error ignored;
    AUTO_CLOSE int fd = file_opener_open(files, entry, ORIGIN_FILE, &ignored);
    AUTO_FREE char *text =
        fd < 0 ? NULL : read_open_file(fd, ORIGIN_FILE, PATH_MAX, NULL, &ignored);
    struct origin origin = origin_from_text(text);
    int64_t count = origin.gpus[0] != '\0';
    for (const char *at = origin.gpus; *at; at++)
        count += *at == ',';
    return (struct optional_integer){text && !origin.is_from_step, count};
}

/* The median step between the first rows, which are never thinned. */
static double interval_of(const struct series *series)
{
    double steps[MIN_READINGS - 1];
    for (size_t i = 0; i < COUNT(steps); i++)
        steps[i] = series->times[i + 1] - series->times[i];
    sort_values(steps, COUNT(steps));
    return percentile(steps, COUNT(steps), 0.5);
}

static struct optional_number mean_of_series(struct series *series, double seconds)
{
    size_t column = 0;
    while (column < series->metrics && strcmp(series->names[column], UTILISATION) != 0)
        column++;
    if (column == series->metrics || series->samples < MIN_READINGS)
        return (struct optional_number){0};
    double interval = interval_of(series), samples = (double)series_thin_evenly(series);
    double sum = 0, readings = 0;
    for (size_t row = 0; row < series->samples; row++) {
        double percent = series->values[row * series->metrics + column];
        sum += isnan(percent) ? 0 : percent;
        readings += !isnan(percent);
    }
    double covered = (samples * readings / (double)series->samples + MISSED_INTERVALS) * interval;
    if (readings < MIN_READINGS || covered + PROBE_START_SECONDS < MIN_COVERED_SHARE * seconds)
        return (struct optional_number){0};
    return SOME_NUMBER(sum / readings / 100);
}

static struct optional_number mean_by_probe(const struct file_opener *files, const char *entry,
                                            double seconds)
{
    struct error ignored;
    AUTO_CLOSE int fd = file_opener_open(files, entry, GPU_SERIES_FILE, &ignored);
    AUTO(series_free) struct series series = {0};
    if (fd < 0 || series_read_fd(&series, fd, GPU_SERIES_FILE, &ignored) < 0)
        return (struct optional_number){0};
    return mean_of_series(&series, seconds);
}

void gpu_use_add(const struct file_opener *files, const char *entry,
                 const struct behaviour *behaviour, struct node_use *use)
{
    use->gpus = count_gpus(files, entry);
    if (!use->gpus.value)
        return;
    use->gpu = mean_by_probe(files, entry, use->task_seconds);
    /* The sampler's features come from the series that has just been refused. */
    if (use->gpu.is_set || strcmp(behaviour->source, "sampler") == 0)
        return;
    AUTO(features_free) struct features features = features_from_json(behaviour->features);
    const double *statistics = features_find(&features, UTILISATION);
    if (statistics)
        use->gpu = SOME_NUMBER(statistics[STAT_MEAN] / 100);
}
