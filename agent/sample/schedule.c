#include "agent/sample/schedule.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>

#include "agent/jobs/processes.h"
#include "agent/sample/suspension.h"
#include "agent/use/use_meter.h"
#include "common/spool/log.h"

static double end_of(const struct job *job)
{
    return job->ended_name[0] ? spool_parse_name(job->ended_name).ended : INFINITY;
}

/* An entry that a crash left behind counts only if its job runs here again. */
static double start_of(const struct job *job)
{
    return job->prolog_at > 0 ? job->prolog_at : job->first_task > 0 ? job->first_task : INFINITY;
}

static void mark_shared(struct job *job, struct children *children)
{
    if (job->is_shared)
        return;
    job->is_shared = true;
    probe_stop(&job->probes[PROBE_NODE], children);
    AUTO_CLOSE int mark =
        openat(job->sampler.entry, SHARED_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    unlinkat(job->sampler.entry, NODE_SERIES_FILE, 0);
}

/* Both are marked at once, since either may be gone by the other's next turn. */
static void mark_overlapping_jobs(struct job *job, const struct job_list *jobs,
                                  struct children *children)
{
    if (job->is_shared && !job->ended_name[0])
        return;
    struct job *other;
    TAILQ_FOREACH (other, jobs, link) {
        if (other != job && start_of(other) < end_of(job) && start_of(job) < end_of(other)) {
            mark_shared(job, children);
            mark_shared(other, children);
        }
    }
}

/* A job's use is measured with every metric source, and also between the job's steps. */
static bool has_series(const struct job *job, const struct node *node)
{
    return node->settings.metric_source == SOURCE_SAMPLER && !TAILQ_EMPTY(&job->processes);
}

/* Not before the job's second sample: most jobs are short, and a site's prolog may reset GPUs. */
static void start_probes(struct job *job, const struct job_list *jobs, struct children *children,
                         const struct node *node, double now)
{
    for (int kind = 0; kind < PROBE_KINDS; kind++) {
        struct probe *probe = &job->probes[kind];
        if (children_has(children, probe) || now < probe->due ||
            (kind == PROBE_NODE && !has_series(job, node)))
            continue;
        struct origin origin = job_origin(job);
        if (kind == PROBE_GPUS && origin.gpus[0])
            use_meter_find_shared_gpus(job, origin.gpus, jobs);
        if (kind == PROBE_GPUS && !origin.gpus[0])
            probe->due = INFINITY;
        else
            probe_start(probe, children, node, job->sampler.entry,
                        kind == PROBE_GPUS ? origin.gpus : NULL, now);
    }
}

/* Of the busiest process's CPU time, in all or of late. Helpers that mostly wait stay below it. */
static const double WORKING_SHARE = 0.1;

static bool only_starts_others(const struct process *process)
{
    return process->has_children && process->program &&
           category_starts_others(process->program->executable->result.classified.verdict.category);
}

/* Swapping, huge pages and other processes can change the memory of a sleeper. So a node's sleepers
 * are all read in full if they are few. Otherwise they take turns. */
enum { READ_IN_A_TURN = 8, MAX_SAMPLES_BETWEEN = 12 };

static void sample_process(struct sampler *sampler, struct process *process, bool works, double now)
{
    struct process_readings *readings = &process->readings;
    if (process->reaped)
        return;
    const struct sleepers *sleepers = &process->job->sleepers;
    uint64_t turns = sleepers->on_node <= MAX_ALWAYS_READ ? 1 : sleepers->on_node / READ_IN_A_TURN;
    /* The turns of a job's own sleepers are spread evenly. */
    uint64_t own = sleepers->count ? sleepers->count : 1;
    turns = turns < own * MAX_SAMPLES_BETWEEN ? turns : own * MAX_SAMPLES_BETWEEN;
    uint64_t place = process->number * (turns > own ? turns / own : 1);
    bool is_known = process_is_unchanged(process, now) && process->facts.is_sampled;
    if (is_known && turns > 1 && (place + sampler->taken) % turns != 0 &&
        sampler->taken >= sampler->reads_all_until) {
        sampler_repeat(sampler, readings, works);
    } else {
        uint64_t before[GAUGES];
        memcpy(before, readings->gauges, sizeof before);
        sampler_read(sampler, process->pid, readings, works);
        /* What has changed one sleeper may have changed the others, also those already passed. */
        if (is_known && memcmp(before, readings->gauges, sizeof before) != 0) {
            sampler->reads_all_until = sampler->taken + 2;
            process->job->changes++;
        }
        /* One that is not asleep may have run since its clock was read. */
        process->job->changes += !is_known;
        process->facts.is_sampled = readings->is_read;
        process->facts.state = (char)(readings->is_read ? readings->state : 0);
        process->facts.only_waits = false;
    }
    if (process->is_asleep && turns > 1)
        readings_close(readings);
}

static void sample_processes(struct job *job, const struct node *node, double now)
{
    double most_time = 0, highest_rate = 0;
    struct process *process;
    TAILQ_FOREACH (process, &job->processes, in_job) {
        if (process->reaped || only_starts_others(process))
            continue;
        most_time = fmax(most_time, process->charged);
        highest_rate = fmax(highest_rate, process->rate);
    }
    TAILQ_FOREACH (process, &job->processes, in_job) {
        bool works = process->charged >= WORKING_SHARE * most_time ||
                     process->rate > WORKING_SHARE * highest_rate;
        sample_process(&job->sampler, process, works && !only_starts_others(process), now);
    }
    use_meter_add_sample(job, now);
    struct error err;
    if (!has_series(job, node))
        sampler_skip(&job->sampler, now);
    else if (sampler_write(&job->sampler, now, &err) < 0)
        log_problem(node, "%s", err.text);
}

static const double MAX_FIRST_SAMPLE_DELAY = 0.01;

/* The first sample makes a file, which takes longer than the verdict on a known program. So it
 * gives way, briefly, to a task that awaits one. */
static double first_sample_at(const struct job *job)
{
    const struct process *task = TAILQ_FIRST(&job->processes);
    return task && task->reply >= 0 ? task->started_at + MAX_FIRST_SAMPLE_DELAY : 0;
}

/* The job's GPUs and node may be working for another job now. */
static void pause_sampling(struct job *job, struct children *children)
{
    job->sampler.was_suspended = true;
    for (int kind = 0; kind < PROBE_KINDS; kind++) {
        if (children_has(children, &job->probes[kind])) {
            probe_stop(&job->probes[kind], children);
            job->probes[kind].due = 0;
        }
    }
}

/* Many jobs move their samples, once, to the nearest of this many times in each interval. */
static const double SHARED_BEATS = 4;

double schedule_poll(struct job *job, const struct job_list *jobs, struct children *children,
                     const struct node *node, double now)
{
    use_meter_advance(job, now);
    mark_overlapping_jobs(job, jobs, children);
    for (int kind = 0; job->ended_name[0] && kind < PROBE_KINDS; kind++)
        probe_stop(&job->probes[kind], children);
    if (job->ended_name[0] || (TAILQ_EMPTY(&job->processes) && job->first_task == 0))
        return INFINITY;
    struct sampler *sampler = &job->sampler;
    if (sampler->next == 0 && now < first_sample_at(job))
        return first_sample_at(job);
    bool is_due = now >= sampler->next;
    if (is_due || now >= job->suspension.due)
        suspension_check(job, sampler->interval, now);
    if (job->suspension.is_suspended) {
        pause_sampling(job, children);
        return sampler->next = job->suspension.due;
    }
    if (is_due) {
        if (sampler->next > 0)
            start_probes(job, jobs, children, node, now);
        sample_processes(job, node, now);
        double beat = sampler->interval / SHARED_BEATS;
        if (job->jobs_on_node > FEW_JOBS)
            sampler->next = round(sampler->next / beat) * beat;
    }
    /* A look that is due shortly before a sample waits for it. */
    if (sampler->next < job->suspension.due + 1)
        job->suspension.due = sampler->next;
    return job->suspension.due;
}
