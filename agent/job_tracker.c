#include "agent/job_tracker.h"

#include <malloc.h>
#include <math.h>
#include <sys/inotify.h>

#include "agent/code/job_profile.h"
#include "agent/enforce/early_verdict.h"
#include "agent/enforce/enforcer.h"
#include "agent/jobs/saved_programs.h"
#include "agent/recover/checkpoint.h"
#include "agent/recover/idle_jobs.h"
#include "agent/sample/schedule.h"
#include "agent/settings_reload.h"
#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/spool/log.h"
#include "common/spool/spool_file.h"

/* An ended job waits this long at most for the verdicts on its files, for the resolvers, and for
 * its last code samples. */
static const double VERDICT_WAIT = 90, RESOLVER_WAIT = 10, DECODER_WAIT = 2;

/* A job that is younger than this leaves too little memory behind to be worth giving back. */
static const double TRIM_AGE = 1;

static void drop_job(struct job_tracker *tracker, struct job *job)
{
    watcher_end_job(&tracker->watcher, job, monotonic_now());
    opener_pool_forget(&tracker->openers, job);
    resolver_pool_forget(&tracker->resolvers, job);
    reader_queue_forget(&tracker->code.queue, job);
    children_disown(tracker->children, job);
    tracker->skipped += job->programs.files.skipped + job->programs.files.unexamined;
    TAILQ_REMOVE(&tracker->jobs, job, link);
    bool is_old = monotonic_now() > job->opened_at + TRIM_AGE;
    job_destroy(job);
    if (is_old && TAILQ_EMPTY(&tracker->jobs))
        malloc_trim(0);
}

static struct job *find_job(const struct job_tracker *tracker, uint32_t id, ino_t entry)
{
    struct job *job;
    TAILQ_FOREACH (job, &tracker->jobs, link)
        if (job->id == id && job->entry == entry)
            return job;
    return NULL;
}

static struct job *job_of_entry(struct job_tracker *tracker, enum stage stage,
                                const struct dirent *entry)
{
    uint32_t id = spool_parse_name(entry->d_name).job;
    /* On most file systems the listing has the inode, which saves a call for each running job. */
    struct job *job = find_job(tracker, id, entry->d_ino);
    struct stat status;
    if (job || !id || stat(spool_path(tracker->node, stage, entry->d_name).text, &status) < 0)
        return job;
    job = find_job(tracker, id, status.st_ino);
    if (job)
        return job;
    if (!tracker->has_fresh_settings)
        settings_reload_in_time(tracker->node);
    job = job_create(tracker->node, stage, entry->d_name);
    if (!job)
        return NULL;
    if (!saved_programs_load(tracker->node, job)) {
        job_destroy(job);
        return NULL;
    }
    TAILQ_INSERT_TAIL(&tracker->jobs, job, link);
    watcher_add_job(&tracker->watcher, job);
    code_sampler_add_job(&tracker->code, tracker->node, job);
    for (size_t i = 0; i < MAX_EARLY_ALLOCATIONS && i < tracker->early_count; i++)
        if (tracker->early_allocations[i].job == id) {
            job_set_user(job, &tracker->early_allocations[i]);
            checkpoint_schedule_tasks(job, monotonic_now());
            tracker->early_allocations[i].job = 0;
        }
    if (stage == RUNNING)
        opener_pool_prepare(&tracker->openers, tracker->node);
    return job;
}

/* The spool says which jobs there are. An entry moves on from running to ended, never back, so
 * reading them in that order misses none. */
static void read_spool(struct job_tracker *tracker)
{
    for (enum stage stage = RUNNING; stage <= ENDED; stage++) {
        AUTO(listing_free) struct listing listing = spool_list(tracker->node, stage);
        for (size_t i = 0; i < listing.count; i++) {
            struct job *job = job_of_entry(tracker, stage, listing.entries[i]);
            struct error err;
            if (job && stage == RUNNING && job->prolog_at == 0 &&
                spool_abandon_job(tracker->node, job->id, &err) < 0)
                log_problem(tracker->node, "%s", err.text);
            if (job && stage == ENDED && !job->ended_name[0]) {
                SET_TEXT(job->ended_name, listing.entries[i]->d_name);
                job->ended_at = monotonic_now();
                requeued_jobs_remember(&tracker->requeued, job);
            }
        }
    }
    watcher_enable(&tracker->watcher, !TAILQ_EMPTY(&tracker->jobs));
}

static void notice_spool(struct job_tracker *tracker)
{
    bool changed = false;
    for (char events[4096]; read(tracker->spool_changes, events, sizeof events) > 0;)
        changed = true;
    if (!changed)
        return;
    tracker->spool_is_gone = access(spool_path(tracker->node, RUNNING, "").text, F_OK) < 0;
    read_spool(tracker);
}

/* A requeued job may be here twice. */
static struct job *latest_run(const struct job_tracker *tracker, uint32_t id)
{
    struct job *job, *found = NULL;
    TAILQ_FOREACH (job, &tracker->jobs, link)
        if (job->id == id && (!found || !job->ended_name[0]))
            found = job;
    return found;
}

static void on_task(void *context, struct received_task *task)
{
    struct job_tracker *tracker = context;
    notice_spool(tracker);
    if (task->is_epilog) {
        waiting_epilogs_add(&tracker->epilogs, task);
        return;
    }
    struct job *job = latest_run(tracker, task->message.job);
    bool lacks_entry = !job || (job->ended_name[0] && task->message.time > job->ended_at);
    if (lacks_entry && !task->message.is_allocation &&
        requeued_jobs_open(&tracker->requeued, tracker->node, &task->message)) {
        notice_spool(tracker);
        job = latest_run(tracker, task->message.job);
    }
    if (task->message.is_allocation && (!job || job->ended_name[0]))
        tracker->early_allocations[tracker->early_count++ % MAX_EARLY_ALLOCATIONS] = task->message;
    else if (job)
        watcher_add_task(&tracker->watcher, job, task);
}

static void evict_programs(const struct job_tracker *tracker, struct job *job, double now)
{
    if (!programs_are_crowded(&job->programs) || now < job->evicted_at + ROUND_SECONDS)
        return;
    const struct process *process;
    TAILQ_FOREACH (process, &job->processes, in_job)
        if (process->program)
            process->program->executable->is_in_use = true;
    if (job->questions.asked.program)
        job->questions.asked.program->executable->is_in_use = true;
    code_sampler_mark_in_use(&tracker->code, job);
    programs_evict(&job->programs, tracker->node->settings.min_confidence);
    job->evicted_at = now;
}

/* A process that has just started can't wait for the next round: it might be gone by then. */
static double next_reading(const struct job *job, double now)
{
    double next = job->stopped_at > 0 ? now + ROUND_SECONDS : INFINITY;
    if (job->sleepers.parked)
        next = fmin(next, fmax(job->sleepers.due, now + ROUND_SECONDS));
    const struct process *process;
    TAILQ_FOREACH (process, &job->active, in_active) {
        bool is_young = !process->reaped && now - process->since < ROUND_SECONDS;
        next = fmin(next, fmax(process_due_at(process),
                               now + (is_young ? MIN_ROUND_SECONDS : ROUND_SECONDS)));
    }
    return next;
}

static double poll_ended_job(struct job_tracker *tracker, struct job *job, double now)
{
    /* Its last events are in only once a round has begun after its end. */
    if (now < job->ended_at || !job->programs.files.has_ended)
        return now;
    watcher_end_job(&tracker->watcher, job, now);
    if ((job->programs.files.unexamined && now < job->ended_at + VERDICT_WAIT) ||
        (job_awaits_resolver(job) && now < job->ended_at + RESOLVER_WAIT) ||
        (reader_queue_has_job(&tracker->code.queue, job) && now < job->ended_at + DECODER_WAIT))
        return now + ROUND_SECONDS;
    if (now < job->hand_over_at)
        return job->hand_over_at;
    job_profile_save(job);
    struct error err;
    if (saved_programs_hand_over(tracker->node, job, &err) < 0 &&
        access(spool_path(tracker->node, ENDED, job->ended_name).text, F_OK) == 0) {
        log_problem(tracker->node, "%s", err.text);
        job_files_release(&job->programs.files);
        job->hand_over_at = now + SPOOL_RETRY_SECONDS;
        return job->hand_over_at;
    }
    drop_job(tracker, job);
    /* The next round finds out when the openers that this job has kept alive are to end. */
    return TAILQ_EMPTY(&tracker->jobs) ? now + ROUND_SECONDS : INFINITY;
}

/* Gives the time at which the job next needs attention. */
static double poll_job(struct job_tracker *tracker, struct job *job, double now)
{
    size_t alerts = enforcer_poll(tracker->node, &tracker->watcher.processes, job, now);
    tracker->alerts += alerts;
    double next = schedule_poll(job, &tracker->jobs, tracker->children, tracker->node, now);
    if (job->ended_name[0])
        return poll_ended_job(tracker, job, now);
    evict_programs(tracker, job, now);
    if (alerts)
        job->checkpoint_at = now;
    next = fmin(next, checkpoint_poll(tracker->node, job, now));
    next = fmin(next, idle_job_poll(tracker->node, job, now));
    if (TAILQ_EMPTY(&job->processes))
        return next;
    early_verdict_poll(job, tracker->children, tracker->node);
    return fmin(next, next_reading(job, now));
}

/* It stops at the first epilog, which is left in `hook` for later in the round. The job is watched
 * before its hook goes on. */
static void serve_starts(struct job_tracker *tracker, struct received_hook *hook)
{
    while (hooks_receive(&tracker->hooks, tracker->node, hook) &&
           hook->request.call.event != JOB_ENDS) {
        tracker->has_fresh_settings =
            hook_do_start(&tracker->hooks, hook, tracker->node, &tracker->requeued);
        notice_spool(tracker);
        tracker->has_fresh_settings = false;
        hook_reply(hook);
    }
}

double job_tracker_poll(struct job_tracker *tracker)
{
    notice_spool(tracker);
    struct received_hook hook;
    serve_starts(tracker, &hook);
    double now = monotonic_now();
    tasks_receive(&tracker->tasks, on_task, tracker);
    double next = watcher_poll(&tracker->watcher, now);
    next = fmin(next, code_sampler_poll(&tracker->code, tracker->node, &tracker->watcher, now));
    waiting_epilogs_begin(&tracker->epilogs, &tracker->jobs, now);
    next = fmin(next, resolver_pool_poll(&tracker->resolvers, tracker->node, &tracker->jobs));
    next = fmin(next, opener_pool_poll(&tracker->openers, tracker->node, &tracker->jobs));
    if (hook.answer >= 0)
        hook_do_end(&tracker->hooks, &hook, tracker->node, &tracker->jobs);
    hook_reply(&hook);
    next = fmin(next, waiting_epilogs_answer(&tracker->epilogs, &tracker->jobs, now));
    for (struct job *job = TAILQ_FIRST(&tracker->jobs), *after; job; job = after) {
        after = TAILQ_NEXT(job, link);
        next = fmin(next, poll_job(tracker, job, now));
    }
    watcher_enable(&tracker->watcher, !TAILQ_EMPTY(&tracker->jobs));
    return next;
}

int job_tracker_init(struct job_tracker *tracker, struct node *node, struct children *children,
                     int tasks, struct error *err)
{
    tracker->node = node;
    tracker->children = children;
    tracker->hooks.socket = -1;
    TAILQ_INIT(&tracker->jobs);
    opener_pool_init(&tracker->openers, children);
    resolver_pool_init(&tracker->resolvers, children);
    code_sampler_init(&tracker->code, children);
    tracker->spool_changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    for (enum stage stage = RUNNING; stage <= ENDED; stage++) {
        struct path path = spool_path(node, stage, "");
        if (tracker->spool_changes < 0 ||
            inotify_add_watch(tracker->spool_changes, path.text, IN_CREATE | IN_MOVED_TO) < 0)
            return fail(err, "%s: cannot watch the directory: %m", path.text);
    }
    /* A directory reports its own removal only once all its entries are closed, so watch its
     * parent. */
    inotify_add_watch(tracker->spool_changes, node_path(node, "spool").text, IN_DELETE);
    if (socket_server_init(&tracker->tasks, tasks, err) < 0)
        return -1;
    watcher_init(&tracker->watcher, node, &tracker->jobs);
    read_spool(tracker);
    return 0;
}

bool job_tracker_is_busy(const struct job_tracker *tracker)
{
    const struct job *job;
    TAILQ_FOREACH (job, &tracker->jobs, link)
        if (job->programs.files.unexamined || job_awaits_resolver(job) || job->stopped_at > 0)
            return true;
    return tracker->tasks.connections > 0 || tracker->epilogs.count;
}

void job_tracker_checkpoint_all(struct job_tracker *tracker)
{
    double now = monotonic_now();
    struct job *job;
    TAILQ_FOREACH (job, &tracker->jobs, link) {
        struct process *process;
        TAILQ_FOREACH (process, &job->processes, in_job)
            process_read_clock(process, now);
        checkpoint_write(tracker->node, job, now);
    }
}
