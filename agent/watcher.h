/* Keeping the table of processes true, from perf events where possible and else from /proc. */
#pragma once

#include "agent/perf.h"
#include "agent/walk.h"

struct watcher {
    struct processes processes;
    struct perf *perf; /* NULL where /proc is walked */
    double enabled_at; /* 0 while no job is on the node */
    bool behind;       /* something happened that no event told of */
    struct walk walk;
};

/* `watcher` must be zeroed. Logs which way it watches. */
void watcher_init(struct watcher *watcher, const struct node *node);

/* Events are wanted only while there are jobs, so that an idle node never wakes the agent. */
void watcher_enable(struct watcher *watcher, bool enabled);

/* Takes over `executable`, which may be -1. */
void watcher_add_task(struct watcher *watcher, struct job *job, pid_t pid,
                      const struct task_message *message, int executable);

/* Tasks that started before `now` must have been added. */
void watcher_update(struct watcher *watcher, struct job_list *jobs, double now);

/* Charges and removes what is left of the job's processes. */
void watcher_end_job(struct watcher *watcher, struct job *job, double now);
