#include "common/progress/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "common/base/clock.h"
#include "common/base/files.h"

/* The pause after a line is a share of the time so far, within these bounds in seconds. */
static const double PAUSE_SHARE = 0.25, MIN_PAUSE = 5, MAX_PAUSE = 600;
static const double MAX_SECONDS_SHOWN = 120;

struct progress progress_begin(const char *work, const char *unit, uint64_t total)
{
    return (struct progress){work, unit, total, monotonic_now(), .next_line = MIN_PAUSE};
}

static struct path time_left(double elapsed, double share)
{
    if (share <= 0 || share >= 1)
        return (struct path){""};
    double left = elapsed * (1 - share) / share;
    return left < MAX_SECONDS_SHOWN ? path_of(", about %.0f s left", ceil(left))
                                    : path_of(", about %.0f minutes left", left / 60);
}

static void print_progress(const struct progress *progress, uint64_t done, double elapsed)
{
    /* Files grow while they are read. */
    uint64_t total = progress->total && done > progress->total ? done : progress->total;
    double share = total ? (double)done / (double)total : 0;
    struct path amount = !progress->unit ? path_of("%.0f%%", floor(100 * share))
                         : total
                             ? path_of("%" PRIu64 " of %" PRIu64 " %s", done, total, progress->unit)
                             : path_of("%" PRIu64 " %s", done, progress->unit);
    fprintf(stderr, "jobident: %s: %s%s\n", progress->work, amount.text,
            time_left(elapsed, share).text);
}

void progress_add(struct progress *progress, uint64_t amount)
{
    if (!progress)
        return;
    uint64_t done = atomic_fetch_add(&progress->done, amount) + amount;
    double elapsed = monotonic_now() - progress->began, due = atomic_load(&progress->next_line);
    if (elapsed < due)
        return;
    double next = elapsed + fmin(fmax(PAUSE_SHARE * elapsed, MIN_PAUSE), MAX_PAUSE);
    /* Of several threads, one prints. */
    if (atomic_compare_exchange_strong(&progress->next_line, &due, next))
        print_progress(progress, done, elapsed);
}
