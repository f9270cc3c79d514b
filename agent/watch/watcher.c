#include "agent/watch/watcher.h"

#include <math.h>

#include "agent/code/sample_draw.h"
#include "agent/recover/checkpoint.h"
#include "agent/watch/cgroup_adopt.h"
#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/spool/log.h"

static const double SCAN_INTERVAL = 0.1, LINGER_SECONDS = 3;

/* For a task's exec. After that its file can be read even where the user may only run it. */
static const double EXEC_WAIT = 0.1;

/* A library that has been unloaded still belongs to its process's program. */
enum { MAX_RESUMPTIONS = 16 };

void watcher_init(struct watcher *watcher, const struct node *node, const struct job_list *jobs)
{
    watcher->jobs = jobs;
    watcher->needs_scan = true;
    struct error err = {"watch=proc is set"};
    if (node->settings.watch == WATCH_AUTO)
        watcher->perf = perf_open(&err);
    if (watcher->perf)
        log_info(node, "agent started: watching every exec through perf events");
    else
        log_info(node,
                 "agent started: %s, so walking /proc, which misses programs that run for "
                 "less than 0.1 s, and without control groups those that detach as quickly",
                 err.text);
}

void watcher_enable(struct watcher *watcher, bool enabled)
{
    if (enabled)
        watcher->disable_at = 0;
    if (enabled == (watcher->enabled_at > 0))
        return;
    double now = monotonic_now();
    if (!enabled && watcher->perf && watcher->disable_at == 0)
        watcher->disable_at = now + LINGER_SECONDS;
    if (now < watcher->disable_at)
        return;
    if (watcher->perf)
        perf_enable(watcher->perf, enabled);
    watcher->enabled_at = enabled ? monotonic_now() : 0;
    watcher->disable_at = 0;
}

void watcher_add_job(struct watcher *watcher, struct job *job)
{
    checkpoint_resume(&watcher->processes, job, monotonic_now());
    watcher->needs_scan |= !TAILQ_EMPTY(&job->processes);
}

static struct timespec timespec_of(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / 1000000000), (long)(nanoseconds % 1000000000)};
}

static struct job_file *announced_file(struct job *job, const struct task_message *message)
{
    struct file_stamp stamp = {message->device, message->inode, message->size,
                               timespec_of(message->executable.modified),
                               timespec_of(message->executable.changed)};
    return message->inode ? job_files_add_executable(&job->programs.files, &stamp, message->path,
                                                     message->awaits_reply)
                          : NULL;
}

void watcher_add_task(struct watcher *watcher, struct job *job, struct received_task *task)
{
    const struct task_message *message = &task->message;
    watcher->has_news = true;
    job_set_user(job, message);
    checkpoint_schedule_tasks(job, message->time);
    bool in_time = watcher->perf && watcher->enabled_at > 0 && watcher->enabled_at < message->time;
    job->may_have_missed |= !in_time;
    watcher->needs_scan |= !in_time;
    if (message->is_allocation)
        return;
    job_mark_first_task(job, message->time);
    /* An epilog that could not mark the spool leaves the entry to the job's next run. */
    if (!job->ended_name[0]) {
        job->programs.files.has_ended = false;
        job->programs.files.read_at = 0;
    }
    struct process *process =
        processes_add_task(&watcher->processes, job, task->pid, message->time);
    process->stepd = message->stepd;
    process->is_unsaved = true;
    struct job_file *file = announced_file(job, message);
    process->program = programs_of_executable(&job->programs, file);
    process->announced = file ? file->id : (struct file_id){0};
    if (file && !file->use.pid && !file->is_examined)
        file->read_at = task->reply >= 0 ? 0 : message->time + EXEC_WAIT;
    if (file && task->reply >= 0) {
        process->reply = take_descriptor(&task->reply);
        file->is_awaited = true;
        file->use = (struct file_use){task->pid, message->descriptor, .since = message->time};
        if (file->is_postponed)
            job_files_resume(&job->programs.files, file);
    }
}

/* By now the process may have ended, or gone on to another program. */
static struct job_file *executable_of(const struct process *process, const struct seen_file *seen)
{
    struct job_files *files = &process->job->programs.files;
    struct job_file *file = job_files_add_running(files, process->pid, seen->id.inode, false);
    if (!file && same_inode(process->announced.inode, seen->id.inode))
        file = job_files_find(files, &process->announced, false);
    return file ? file : job_files_add_mapped(files, *seen, false);
}

/* The first file that a process maps after exec is its executable. */
static void on_map(const struct processes *processes, struct process *process,
                   const struct process_event *event)
{
    bool is_file = event->seen.id.inode;
    if (is_file && process->awaits_executable)
        process_runs(processes, process, executable_of(process, &event->seen));
    else if (is_file)
        process_loads(processes, process, &event->seen, event->start, event->end);
    process->awaits_executable &= !is_file;
    process_maps_code(process, &event->seen, event->start, event->end);
}

static void on_fork(struct watcher *watcher, struct process *holder,
                    const struct process_event *event)
{
    struct processes *processes = &watcher->processes;
    struct process *parent = processes_find(processes, event->parent);
    watcher->has_news |= parent != NULL;
    if (parent && parent->started_at <= event->seen.time)
        processes_add_child(processes, parent, event->pid, event->seen.time);
    else if (holder)
        processes_remove(processes, holder);
}

static void on_event(void *context, const struct process_event *event)
{
    struct watcher *watcher = context;
    struct processes *processes = &watcher->processes;
    struct process *process = processes_find(processes, event->pid);
    double time = event->seen.time;
    if (!process && event->kind == EVENT_EXEC)
        process = adopt_by_cgroup(processes, watcher->jobs, event->pid, time);
    if (process && time < process->started_at)
        return;
    /* The round for the samples of a tick is due anyway. */
    watcher->has_news |= process && event->kind != EVENT_SAMPLE;
    if (process)
        process_wake(process);
    if (event->kind == EVENT_FORK) {
        on_fork(watcher, process, event);
    } else if (process && event->kind == EVENT_EXEC) {
        process_execs(process, time);
        process->awaits_executable = true;
        process->exited = 0;
    } else if (process && event->kind == EVENT_MAP) {
        on_map(processes, process, event);
    } else if (process && event->kind == EVENT_SAMPLE) {
        sample_draw_enter(process, event);
    } else if (process) {
        process->exited = time;
    }
}

static int newest_first(const void *a, const void *b)
{
    uint64_t x = (*(struct process *const *)a)->number, y = (*(struct process *const *)b)->number;
    return (x < y) - (x > y);
}

/* Children first, so that each finds its parent. One whose exit has not been seen stays for another
 * round, since its last events may have come after `now`. */
static void remove_reaped(struct watcher *watcher, struct job *job)
{
    AUTO_FREE struct process **gone = NULL;
    size_t count = 0;
    struct process *process;
    TAILQ_FOREACH (process, &job->active, in_active)
        if (process->reaped)
            *APPEND(gone, count) = process;
    if (count)
        qsort(gone, count, sizeof(struct process *), newest_first);
    for (size_t i = 0; i < count; i++) {
        if (gone[i]->exited > 0 || gone[i]->missing) {
            processes_remove(&watcher->processes, gone[i]);
        } else {
            process_end_readings(&watcher->processes, gone[i]);
            gone[i]->missing = true;
        }
    }
}

static void resume_postponed(const struct process *process)
{
    struct job_files *files = &process->job->programs.files;
    for (const struct job_program *at = process->program; at && files->postponed; at = at->parent)
        if (at->file->is_postponed && at->file->resumptions < MAX_RESUMPTIONS &&
            process_uses(process, at->file, MIN_USE_SECONDS))
            job_files_resume(files, at->file);
}

static void update_process(struct watcher *watcher, struct process *process, bool is_due,
                           bool catch_up, double now)
{
    bool was_asleep = process->is_asleep;
    bool sleeps_on = was_asleep && process_sleeps_on(process, now);
    is_due |= was_asleep;
    bool was_skipped = !process->program && !process->awaits_executable;
    /* The loss of its last events may come to light only after it has fallen asleep. */
    if ((catch_up && !(sleeps_on && process->facts.is_inspected)) ||
        (is_due && !watcher->perf && !sleeps_on) ||
        (is_due && was_skipped && process_is_busy(process))) {
        process_activate(process);
        proc_scan_inspect(&watcher->processes, process, now);
        process->facts.is_inspected = true;
    }
    if (is_due && !process_is_unchanged(process, now))
        process_read_clock(process, now);
    if (is_due)
        resume_postponed(process);
}

/* Reads all sleepers, or else the parked ones that are due. */
static void update_sleepers(struct watcher *watcher, struct job *job, bool all, bool catch_up,
                            double now)
{
    job->sleepers.due = INFINITY;
    struct process *process;
    TAILQ_FOREACH (process, &job->processes, in_job) {
        /* After 5 s none of them is in the CPU's cache, and this one's system call takes a while.
         */
        const struct process *next = TAILQ_NEXT(process, in_job);
        __builtin_prefetch(next);
        __builtin_prefetch(next ? &next->program : NULL);
        if (all ? process->is_asleep : process->is_parked && now >= process_due_at(process))
            update_process(watcher, process, true, catch_up, now);
        if (process->is_parked)
            job->sleepers.due = fmin(job->sleepers.due, process_due_at(process));
    }
}

static void update_job(struct watcher *watcher, struct job *job, bool catch_up, double now)
{
    /* No sample is due before the next look for a suspension. */
    bool reads_all = catch_up || now >= job->suspension.due;
    if (reads_all ? job->sleepers.count > 0 : job->sleepers.parked && now >= job->sleepers.due)
        update_sleepers(watcher, job, reads_all, catch_up, now);
    struct process *process, *next;
    TAILQ_FOREACH (process, &job->active, in_active) {
        bool is_due = now >= process_due_at(process);
        if (is_due || catch_up)
            update_process(watcher, process, is_due, catch_up, now);
    }
    remove_reaped(watcher, job);
    for (process = TAILQ_FIRST(&job->active); process; process = next) {
        next = TAILQ_NEXT(process, in_active);
        if (!job->may_have_missed)
            process_check_children(process);
        process_park(process);
    }
}

static void note_loss(struct watcher *watcher)
{
    watcher->losses++;
    watcher->needs_scan = watcher->has_news = true;
    struct job *job;
    TAILQ_FOREACH (job, watcher->jobs, link)
        job->may_have_missed = true;
}

static void drain_events(struct watcher *watcher, double now)
{
    if (watcher->perf && !perf_drain(watcher->perf, now, on_event, watcher))
        note_loss(watcher);
}

static void scan(struct watcher *watcher, double now)
{
    uint64_t added = watcher->processes.added;
    proc_scan_find_processes(&watcher->scan, &watcher->processes, watcher->jobs, now);
    watcher->has_news |= watcher->processes.added > added;
}

double watcher_scan_due_at(const struct watcher *watcher)
{
    return watcher->follows_any && !watcher->perf ? watcher->scan.scanned_at + SCAN_INTERVAL
                                                  : INFINITY;
}

bool watcher_take_events(struct watcher *watcher, double now)
{
    drain_events(watcher, now);
    if (now >= watcher_scan_due_at(watcher))
        scan(watcher, now);
    return watcher->has_news;
}

double watcher_poll(struct watcher *watcher, double now)
{
    drain_events(watcher, now);
    if (watcher->perf && watcher->enabled_at > 0 && perf_follow_cpus(watcher->perf))
        note_loss(watcher);
    /* Under a flood that loses events in every round, walking in each would lose more. */
    bool catch_up = watcher->needs_scan && now >= watcher->caught_up_at + SCAN_INTERVAL,
         any = false;
    size_t sleepers = 0, jobs = 0;
    struct job *job;
    TAILQ_FOREACH (job, watcher->jobs, link) {
        sleepers += job->sleepers.count;
        jobs++;
    }
    TAILQ_FOREACH (job, watcher->jobs, link) {
        job->sleepers.on_node = sleepers;
        job->jobs_on_node = jobs;
        any |= !TAILQ_EMPTY(&job->processes) || job->cgroup.line[0];
        update_job(watcher, job, catch_up, now);
    }
    if (any && (catch_up || !watcher->perf))
        scan(watcher, now);
    if (catch_up) {
        watcher->needs_scan = false;
        watcher->caught_up_at = now;
    }
    watcher->follows_any = any;
    watcher->had_news = watcher->has_news;
    watcher->has_news = false;
    if (any && watcher->needs_scan)
        return now + SCAN_INTERVAL;
    return watcher->disable_at > 0 ? watcher->disable_at : INFINITY;
}

void watcher_end_job(struct watcher *watcher, struct job *job, double now)
{
    for (struct process *process; (process = TAILQ_LAST(&job->processes, process_list));) {
        process_read_clock(process, now);
        processes_remove(&watcher->processes, process);
    }
}
