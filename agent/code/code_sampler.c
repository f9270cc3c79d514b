#include "agent/code/code_sampler.h"

#include <math.h>

#include "agent/code/job_profile.h"
#include "agent/code/sample_draw.h"
#include "agent/code/sample_rate.h"
#include "agent/enforce/hashing.h"
#include "common/base/clock.h"
#include "common/spool/log.h"

/* Setting the clock interrupts every CPU, so a small change of the rate waits. */
static const double TOLERANCE = 1.2;

/* The period changes now and then, so that it cannot keep step with a program's own loop. That also
 * brings back CPUs whose ticks have drifted. */
enum { MAX_TICKS_ALIKE = 64 };
static const double JITTER = 0.1;

static const double TICK_MARGIN = 0.001, REFUSAL_PAUSE = 600;

void code_sampler_init(struct code_sampler *sampler, struct children *children)
{
    reader_queue_init(&sampler->queue, children);
    sampler->random.state = (uint64_t)(wall_now() * 1e6);
}

void code_sampler_add_job(struct code_sampler *sampler, const struct node *node, struct job *job)
{
    reader_queue_check_settings(&sampler->queue, node, monotonic_now());
    job->code.draw.random.state = random_next(&sampler->random);
    job_profile_load(job);
}

struct wishes {
    unsigned count;
    double highest;      /* in ticks a second */
    double sum;          /* in samples a second */
    double begins_at;    /* A job that is still too young makes its first wish then. */
    bool awaits_samples; /* A job has ended, and some of its samples are not decoded yet. */
};

static struct wishes collect_wishes(const struct code_sampler *sampler,
                                    const struct settings *settings, const struct job_list *jobs,
                                    double now)
{
    struct wishes wishes = {.begins_at = INFINITY};
    double interval = settings->sample_interval, wall = wall_now();
    struct job *job;
    TAILQ_FOREACH (job, jobs, link) {
        if (job->ended_name[0])
            wishes.awaits_samples |= reader_queue_has_job(&sampler->queue, job);
        job->code.wish = 0;
        if (settings->code_sampling == CODE_SAMPLING_OFF || job->ended_name[0] ||
            job->suspension.is_suspended || TAILQ_EMPTY(&job->processes))
            continue;
        /* The wall clock may have been set back. */
        double age = fabs(wall - job->first_task), wait = sample_rate_first_age(interval) - age;
        if (wait > 0) {
            wishes.begins_at = fmin(wishes.begins_at, now + wait);
            continue;
        }
        /* A round for a tick is costly with many jobs, and finds nothing of one that sleeps. */
        if (job->jobs_on_node > FEW_JOBS && TAILQ_EMPTY(&job->active))
            age = INFINITY;
        double wish = sample_rate_of_job(interval, age, hashing_wants_samples(job, now));
        double busy_share = 1 - job->code.draw.idle_share;
        job->code.wish = sample_rate_of_ticks(interval, wish, busy_share);
        wishes.count++;
        wishes.highest = fmax(wishes.highest, job->code.wish);
        wishes.sum += job->code.wish * busy_share;
    }
    return wishes;
}

/* The counters go to a new thread once in each sample_interval, and the jobs take turns. */
static enum counter_move next_move(struct code_sampler *sampler, const struct settings *settings,
                                   struct job *job, unsigned jobs, double now)
{
    double interval = settings->sample_interval;
    if (settings->hardware_counters == HARDWARE_COUNTERS_OFF ||
        now < sampler->counted_at + interval || now < job->code.counted_at + jobs * interval)
        return COUNTERS_STAY;
    sampler->counted_at = job->code.counted_at = now;
    if (settings->hardware_counters == HARDWARE_COUNTERS_ON)
        return COUNTERS_MOVE;
    /* The kernel refuses no profiler of root's. */
    return job->user.uid ? COUNTERS_MOVE_IF_FREE : COUNTERS_STOP;
}

static void take_samples(struct code_sampler *sampler, const struct node *node,
                         const struct watcher *watcher, const struct wishes *wishes, double now)
{
    double granted = sample_rate_granted_share(node->settings.sample_interval, wishes->sum);
    struct job *job;
    TAILQ_FOREACH (job, watcher->jobs, link) {
        struct sampled_thread thread;
        double share = fmin(1, granted * job->code.wish / sampler->rate);
        if (!sample_draw_take(&job->code.draw, share, &thread))
            continue;
        /* The address means nothing in the process's next program, or in the pid's next owner. */
        struct process *process = processes_find(&watcher->processes, thread.pid);
        if (!process || process->job != job || process->since > thread.time)
            thread.thread = 0;
        else
            hashing_note_sample(process, now);
        if (thread.mapping == MAPPING_KERNEL)
            job_profile_add(job, &thread, NULL, now);
        else
            reader_queue_add(&sampler->queue, node, job, &thread,
                             next_move(sampler, &node->settings, job, wishes->count, now), now);
    }
}

static void set_clock(struct code_sampler *sampler, const struct node *node, struct perf *perf,
                      double rate, double now)
{
    double period = rate > 0 ? (1 + JITTER * random_unit(&sampler->random)) / rate : 0;
    struct error err;
    if (perf_set_clock(perf, period, &err) < 0) {
        log_problem(node, "%s, so no code is sampled", err.text);
        sampler->refused_at = now;
        rate = 0;
    }
    sampler->rate = rate;
    sampler->period = period;
    sampler->tick_at = monotonic_now() + period + TICK_MARGIN;
    sampler->ticks = 0;
}

/* Setting the clock loses the time since the last tick, so a slower rate waits for the next. */
static bool must_set_clock(const struct code_sampler *sampler, double rate, bool has_ticked)
{
    if (rate == 0 || rate > TOLERANCE * sampler->rate)
        return rate != sampler->rate;
    return has_ticked && (TOLERANCE * rate < sampler->rate || sampler->ticks >= MAX_TICKS_ALIKE);
}

double code_sampler_poll(struct code_sampler *sampler, const struct node *node,
                         struct watcher *watcher, double now)
{
    if (!watcher->perf)
        return INFINITY;
    double interval = node->settings.sample_interval;
    struct wishes wishes = collect_wishes(sampler, &node->settings, watcher->jobs, now);
    bool has_ticked = sampler->rate > 0 && now >= sampler->tick_at;
    if (has_ticked) {
        take_samples(sampler, node, watcher, &wishes, now);
        sampler->tick_at +=
            sampler->period * (1 + floor((now - sampler->tick_at) / sampler->period));
        sampler->ticks++;
    }
    bool is_refused = sampler->refused_at > 0 && now < sampler->refused_at + REFUSAL_PAUSE;
    double rate =
        is_refused ? 0 : sample_rate_of_clock(interval, wishes.highest, perf_cpus(watcher->perf));
    if (must_set_clock(sampler, rate, has_ticked))
        set_clock(sampler, node, watcher->perf, rate, now);
    double next =
        reader_queue_poll(&sampler->queue, node, wishes.awaits_samples ? 0 : interval, now);
    /* While the clock ticks, the reader needs no round of its own. */
    return fmin(wishes.begins_at, sampler->rate > 0 ? sampler->tick_at : next);
}

void code_sampler_mark_in_use(const struct code_sampler *sampler, const struct job *job)
{
    if (job->code.draw.winner.program)
        job->code.draw.winner.program->executable->is_in_use = true;
    reader_queue_mark_in_use(&sampler->queue, job);
}
