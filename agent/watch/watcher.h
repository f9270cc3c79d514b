/* Keeping the table of processes up to date, from perf events where possible, and else from /proc.
 */
#pragma once

#include "agent/sockets/tasks.h"
#include "agent/watch/perf_events.h"
#include "agent/watch/proc_scan.h"

struct watcher {
    struct processes processes;
    const struct job_list *jobs;
    struct perf *perf; /* This is NULL if /proc is scanned instead. */
    double enabled_at; /* This is 0 while the events are disabled. */
    double disable_at; /* This is 0 unless the node's last job has just gone. */
    /* An event or a task has concerned a job: since the last round, and in that round. */
    bool has_news, had_news;
    bool needs_scan;  /* Something may have happened that no event told of. */
    bool follows_any; /* Some job has a process, or a control group that a process may join. */
    double caught_up_at;
    size_t losses; /* The kernel has dropped events this often. */
    struct proc_scan scan;
};

/* `watcher` must be zeroed. Logs which way it watches. */
void watcher_init(struct watcher *watcher, const struct node *node, const struct job_list *jobs);

/* Events are wanted only while there are jobs, so that an idle node never wakes the agent.
 * Switching them interrupts every CPU, so they stay on for some seconds after the last job. */
void watcher_enable(struct watcher *watcher, bool enabled);

/* Adds those of a new job's processes that an earlier agent has saved. */
void watcher_add_job(struct watcher *watcher, struct job *job);

/* Begins to follow a task that the plugin has announced. This may take over `task->reply`. */
void watcher_add_task(struct watcher *watcher, struct job *job, struct received_task *task);

/* Takes in the events up to `now`, and reads the CPU clocks that are due. The tasks that started
 * before `now` must have been added. Returns the time by which it must be called again even if no
 * job has a process, or INFINITY. */
double watcher_poll(struct watcher *watcher, double now);

/* Without perf events, watcher_take_events() or watcher_poll() must be called by this time. */
double watcher_scan_due_at(const struct watcher *watcher);

/* Takes in the events up to `now`, or scans /proc if that is due, and returns whether they call for
 * a round. They do not if they were all of processes that belong to no job. The tasks that started
 * before `now` must have been added. */
bool watcher_take_events(struct watcher *watcher, double now);

/* Charges and removes what is left of the job's processes. */
void watcher_end_job(struct watcher *watcher, struct job *job, double now);
