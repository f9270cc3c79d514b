/* Finding jobs' processes and their files in /proc, where perf events are not allowed or some were
 * lost. It misses a program that starts and ends between two walks. */
#pragma once

#include "agent/processes.h"

/* Start from {0}. */
struct walk {
    struct stranger *strangers; /* the processes of no job, so that each is read only once */
    size_t count;
    long newest_pid;
};

/* Adds the children of known processes, and the members of their process groups. */
void walk_find_processes(struct walk *walk, struct processes *processes, double now);

/* Call this when a task is added: its children may have been taken for strangers. */
void walk_forget(struct walk *walk);

/* Notices a new executable and new libraries. */
void walk_inspect(struct process *process, double now);

/* An O_PATH descriptor of a living process's executable, even if that is deleted or lies in a
 * container; or -1. */
int open_executable_of(pid_t pid);
