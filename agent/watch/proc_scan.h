/* Finding the jobs' processes and their files in /proc. This is needed where perf events are not
 * allowed, and after some have been lost. It misses a program that starts and ends between two
 * scans. */
#pragma once

#include "agent/jobs/processes.h"

/* Start from {0}. */
struct proc_scan {
    /* The processes that belong to no job are remembered, so that each is read only once. They are
     * sorted by their pids. */
    struct foreign_process *foreign;
    size_t count;
    pid_t first_young; /* The lowest that is so new that each scan looks at it, or 0. */
    long newest_pid;   /* The kernel had last given out this pid at the last scan. */
    bool is_exact;     /* That number can be trusted. */
    double scanned_at, listed_at;
    bool is_behind;       /* There have been new pids since /proc was last listed. */
    uint64_t tasks_added; /* That member of the processes, at the last scan. */
};

/* Adds the children of known processes, the members of their process groups, and those that have
 * been put into a job's control group. Pids are given out in turn, so a scan that soon follows
 * another tries only the new ones, and does not list /proc. */
void proc_scan_find_processes(struct proc_scan *scan, struct processes *processes,
                              const struct job_list *jobs, double now);

/* Finds out whether the process has a new executable or new libraries. */
void proc_scan_inspect(const struct processes *processes, struct process *process, double now);
