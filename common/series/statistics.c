#include "common/series/statistics.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

void sort_values(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
}

double percentile(const double *sorted, size_t count, double fraction)
{
    double position = fraction * (double)(count - 1);
    size_t below = (size_t)position;
    if (below + 1 >= count)
        return sorted[count - 1];
    return sorted[below] + (position - (double)below) * (sorted[below + 1] - sorted[below]);
}

void statistics_compute(double *values, size_t count, double result[STATISTICS])
{
    static const double FRACTIONS[] = {0.05, 0.25, 0.5, 0.75, 0.95};
    sort_values(values, count);
    double n = (double)count, sum = 0, m2 = 0, m3 = 0, m4 = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    double mean = sum / n;
    for (size_t i = 0; i < count; i++) {
        double d = values[i] - mean;
        m2 += d * d / n;
        m3 += d * d * d / n;
        m4 += d * d * d * d / n;
    }
    /* A spread this small is rounding, whose shape means nothing; or its fourth power would be 0.
     */
    bool constant = sqrt(m2) <= fmax(1e-12 * fabs(mean), 1e-50);

    result[STAT_MIN] = values[0];
    result[STAT_MAX] = values[count - 1];
    result[STAT_MEAN] = mean;
    result[STAT_STD] = constant ? 0 : sqrt(m2);
    result[STAT_SKEW] = constant ? 0 : m3 / (m2 * sqrt(m2));
    result[STAT_KURTOSIS] = constant ? 0 : m4 / (m2 * m2) - 3;
    for (int i = STAT_P5; i <= STAT_P95; i++)
        result[i] = percentile(values, count, FRACTIONS[i - STAT_P5]);
}
