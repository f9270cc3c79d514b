#include "cli/train/evaluate/importance.h"

#include "cli/train/evaluate/precision.h"
#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/classify/dynamic/dynamic_paper.h"
#include "common/progress/progress.h"

const char *const STATISTIC_NAMES[STATISTICS] = {"min", "max", "mean", "std", "skew", "kurtosis",
                                                 "p5",  "p25", "p50",  "p75", "p95"};

struct importance importance_of(const struct labelled_runs *all, uint64_t seed)
{
    AUTO_FREE bool *are_whole = xcalloc(all->metric_count, sizeof *are_whole);
    for (size_t m = 0; m < all->metric_count; m++)
        are_whole[m] = runs_count_having(all, NULL, m) == all->count;
    AUTO(runs_free) struct labelled_runs runs = runs_select(all, NULL, are_whole);
    size_t count = runs.application_count;

    struct importance importance = {0};
    for (size_t m = 0; m < runs.metric_count; m++)
        APPEND(importance.metrics, importance.metric_count)->name =
            text_as_line(runs.metrics[m].text);
    AUTO_FREE double *by_statistic = xcalloc(STATISTICS * count, sizeof *by_statistic);
    struct progress progress = progress_begin("weighing the metrics", "applications", count);
    for (size_t a = 0; runs.metric_count && a < count; a++, progress_add(&progress, 1)) {
        AUTO_FREE double *shares = taxonomist_importances(&runs, a, seed);
        struct top_metric *top = APPEND(importance.applications, importance.application_count);
        SET_TEXT(top->label, runs.applications[a].label);
        for (size_t m = 0; m < runs.metric_count; m++) {
            double sum = 0;
            for (size_t s = 0; s < STATISTICS; s++) {
                sum += shares[m * STATISTICS + s];
                by_statistic[s * count + a] += shares[m * STATISTICS + s];
            }
            struct metric_share *metric = &importance.metrics[m];
            metric->mean = json_rounded(metric->mean + sum / (double)count, METRIC_SHARE_DECIMALS);
            if (sum > top->share) {
                top->metric = metric->name;
                top->share = rounded_score(sum);
            }
        }
    }
    for (size_t s = 0; s < STATISTICS; s++)
        statistics_compute(by_statistic + s * count, count, importance.by_statistic[s]);
    return importance;
}

void importance_free(struct importance *importance)
{
    for (size_t m = 0; m < importance->metric_count; m++)
        free(importance->metrics[m].name);
    free(importance->metrics);
    free(importance->applications);
}
