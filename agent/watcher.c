#include "agent/watcher.h"

#include "common/base/clock.h"
#include "common/node/log.h"

void watcher_init(struct watcher *watcher, const struct node *node)
{
    struct error err = {"watch=proc is set"};
    if (node->settings.watch == WATCH_AUTO)
        watcher->perf = perf_open(&err);
    if (watcher->perf)
        log_info(node, "agent started: watching every exec through perf events");
    else
        log_info(node,
                 "agent started: %s, so walking /proc, which misses programs that run for "
                 "less than 0.1 s",
                 err.text);
}

void watcher_enable(struct watcher *watcher, bool enabled)
{
    if (enabled == (watcher->enabled_at > 0))
        return;
    if (watcher->perf)
        perf_enable(watcher->perf, enabled);
    watcher->enabled_at = enabled ? monotonic_now() : 0;
}

void watcher_add_task(struct watcher *watcher, struct job *job, pid_t pid,
                      const struct task_message *message, int executable)
{
    bool in_time = watcher->perf && watcher->enabled_at > 0 && watcher->enabled_at < message->time;
    if (job->first_task == 0) {
        job->first_task = wall_now() - (monotonic_now() - message->time);
        job->saw_everything = true;
        job->user = message->user;
    }
    job->saw_everything &= in_time;
    watcher->behind |= !in_time;
    walk_forget(&watcher->walk);
    struct process *task = processes_add_task(&watcher->processes, job, pid, message->time);
    task->program = programs_add_handle(&job->programs, executable, 0);
}

/* The first file that a process maps after exec is its executable. */
static void on_map(struct process *process, const struct event *event)
{
    if (!process->awaits_executable) {
        process_loads(process, &event->sighting, event->start, event->end);
        return;
    }
    process->awaits_executable = false;
    /* By now the process may have ended, or gone on to another program. */
    struct programs *programs = &process->job->programs;
    struct program *program =
        programs_add_handle(programs, open_executable_of(event->pid), event->sighting.id.inode);
    process_runs(process, program ? program
                                  : programs_add_path(programs, &event->sighting,
                                                      process_relative(process)));
}

static void on_fork(struct processes *processes, struct process *holder, const struct event *event)
{
    struct process *parent = processes_find(processes, event->parent);
    if (parent && parent->born <= event->sighting.time)
        processes_add_child(processes, parent, event->pid, event->sighting.time);
    else if (holder)
        processes_remove(processes, holder);
}

static void on_event(void *context, const struct event *event)
{
    struct processes *processes = context;
    struct process *process = processes_find(processes, event->pid);
    double time = event->sighting.time;
    if (process && time < process->born)
        return;
    if (event->kind == EVENT_FORK) {
        on_fork(processes, process, event);
    } else if (process && event->kind == EVENT_EXEC) {
        process_execs(process, time);
        process->awaits_executable = true;
        process->exited = 0;
    } else if (process && event->kind == EVENT_MAP) {
        on_map(process, event);
    } else if (process) {
        process->exited = time;
    }
}

/* Children first, so that each finds its parent. One whose exit has not been seen stays for another
 * round, since its last events may have come after `now`. */
static void remove_reaped(struct watcher *watcher, struct job *job)
{
    struct process *process = TAILQ_LAST(&job->processes, process_list);
    while (process) {
        struct process *before = TAILQ_PREV(process, process_list, in_job);
        if (process->reaped && (process->exited > 0 || process->missing))
            processes_remove(&watcher->processes, process);
        else
            process->missing = process->reaped;
        process = before;
    }
}

void watcher_update(struct watcher *watcher, struct job_list *jobs, double now)
{
    bool lost = watcher->perf && !perf_drain(watcher->perf, now, on_event, &watcher->processes);
    bool catch_up = watcher->behind || lost, any = false;
    watcher->behind = false;
    struct job *job;
    TAILQ_FOREACH (job, jobs, link) {
        struct process *process;
        TAILQ_FOREACH (process, &job->processes, in_job) {
            bool due = now >= process_due_at(process);
            if (catch_up || (due && !watcher->perf))
                walk_inspect(process, now);
            if (due)
                process_read_clock(process, now);
            any = true;
        }
        job->saw_everything &= !lost;
        remove_reaped(watcher, job);
    }
    if (any && (catch_up || !watcher->perf))
        walk_find_processes(&watcher->walk, &watcher->processes, now);
}

void watcher_end_job(struct watcher *watcher, struct job *job, double now)
{
    for (struct process *process; (process = TAILQ_LAST(&job->processes, process_list));) {
        process_read_clock(process, now);
        processes_remove(&watcher->processes, process);
    }
}
