#include "epilog/labeller/write/slurmdbd_pacing.h"

#include <math.h>

#include "common/base/clock.h"
#include "common/base/scope.h"
#include "common/base/text.h"
#include "common/os/backoff.h"
#include "common/slurm/comment_writes.h"
#include "common/slurm/controller.h"

static const struct backoff WHILE_SLOW = {.longest = 60, .factor = 4};
static const struct backoff WHILE_FAILING = {.longest = 60, .factor = 0.25};
static const double JITTER = 0.25;
/* An idle slurmdbd answers sooner than this, also where it has to wait for a disk. */
static const double IDLE_CALL_SECONDS = 0.02;
/* Each written comment lets the node keep its connection for so many seconds longer. */
static const double KEEP_PER_COMMENT = 0.1, MAX_KEEP = 6;
/* A round connects, reads, commits, reads back and closes. */
enum { CALLS_PER_ROUND = 5, MIN_JOBS_PER_ROUND = 10 };

const char *slurmdbd_cluster(struct slurmdbd_pacing *slurmdbd, const char *known, struct error *err)
{
    if (known[0])
        return known;
    if (!slurmdbd->cluster[0]) {
        AUTO_FREE char *name = cluster_name(err);
        if (!name)
            return NULL;
        SET_TEXT(slurmdbd->cluster, name);
    }
    return slurmdbd->cluster;
}

size_t slurmdbd_jobs_per_round(const struct settings *settings)
{
    return (size_t)fmin(fmax(settings->database_rate - CALLS_PER_ROUND, MIN_JOBS_PER_ROUND),
                        MAX_COMMENT_WRITES);
}

static double slowness_of(const struct accounting *round)
{
    return fmax(0, round->seconds - IDLE_CALL_SECONDS * round->calls);
}

double slurmdbd_pause_for(const struct accounting *round, double failing_for, double rate,
                          double chance)
{
    double slowness = slowness_of(round);
    double for_load =
        fmax(backoff_pause(WHILE_SLOW, slowness), backoff_pause(WHILE_FAILING, failing_for));
    double for_rate = fmax(0, round->calls / rate - round->seconds);
    return backoff_jitter(fmax(for_rate, for_load), JITTER, chance);
}

static bool keeps_connection(struct slurmdbd_pacing *slurmdbd, double rate, double next_due)
{
    const struct accounting *round = &slurmdbd->accounting;
    double now = monotonic_now();
    slurmdbd->keep_until =
        fmin(fmax(slurmdbd->keep_until, now) + KEEP_PER_COMMENT * (double)round->comments,
             now + MAX_KEEP);
    double idle_for = fmax(next_due, slurmdbd_pause_for(round, 0, rate, 1));
    return now + idle_for < slurmdbd->keep_until && !round->has_failed && slowness_of(round) == 0 &&
           !libslurm_child_is_old(&round->child);
}

void slurmdbd_end_round(struct slurmdbd_pacing *slurmdbd, const struct settings *settings,
                        double next_due)
{
    struct accounting *round = &slurmdbd->accounting;
    if (keeps_connection(slurmdbd, settings->database_rate, next_due))
        accounting_end_snapshot(round);
    else
        accounting_disconnect(round);
    if (!round->calls)
        return;
    double now = monotonic_now();
    if (!round->has_failed || slurmdbd->failing_since == 0)
        slurmdbd->failing_since = round->has_failed ? now : 0;
    slurmdbd->next_round =
        now + slurmdbd_pause_for(round, round->has_failed ? now - slurmdbd->failing_since : 0,
                                 settings->database_rate, fmod(now * 1e4, 1));
    *round = (struct accounting){.child = round->child, .is_connected = round->is_connected};
}
