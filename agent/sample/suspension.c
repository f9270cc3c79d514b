#include "agent/sample/suspension.h"

#include <math.h>

#include "agent/jobs/processes.h"
#include "agent/sample/freezer.h"
#include "common/base/clock.h"
#include "common/os/procfs.h"
#include "common/series/suspensions.h"

/* Seconds: the shortest SchedulerTimeSlice that Slurm allows, and from SIGTSTP to the freeze. */
static const double MAX_CHECK_INTERVAL = 5, SIGTSTP_LEAD = 2;

/* Of one CPU. A shell or srun that waits for stopped tasks stays below it. */
static const double IDLE_RATE = 0.01;

/* A process must run in order to stop. Returns 0 for one that has gone. */
static char state_of(struct process *process, double now)
{
    uint64_t fields[PROC_FIELDS];
    if (!process_is_unchanged(process, now) || !process->facts.state)
        process->facts.state = (char)(proc_stat_of(process->pid, fields) ? fields[PROC_STATE] : 0);
    return process->facts.state;
}

static bool has_stopped_task(struct job *job, double now)
{
    struct process *process;
    for (process = TAILQ_FIRST(&job->processes); process && process->number <= job->last_task;
         process = TAILQ_NEXT(process, in_job))
        if (!process->parent && !process->reaped && state_of(process, now) == 'T')
            return true;
    return false;
}

/* A user can stop a task too, so that counts only while nothing else of the job works. */
static bool is_suspended(struct job *job, double now)
{
    bool is_first = true;
    struct process *process;
    TAILQ_FOREACH (process, &job->processes, in_job) {
        char state = state_of(process, now);
        if (process->reaped || !state || state == 'X' || state == 'Z')
            continue;
        if (state == 'R')
            return false;
        /* All of a job's groups are frozen together, so one process tells. */
        if (is_first && job->cgroup.line[0] && process_is_frozen(process->pid))
            return true;
        if ((state != 'T' && process->rate > IDLE_RATE) ||
            (is_first && !has_stopped_task(job, now)))
            return false;
        is_first = false;
    }
    return !is_first;
}

void suspension_check(struct job *job, double interval, double now)
{
    struct suspension *suspension = &job->suspension;
    bool is_first = suspension->due == 0;
    suspension->due = now + fmin(interval, MAX_CHECK_INTERVAL);
    /* A job's start has more urgent work. */
    bool found = !is_first && is_suspended(job, now);
    if (!is_first && (found != suspension->is_suspended || !suspension->is_noted))
        suspension->is_noted =
            suspensions_note(job->sampler.entry, found,
                             found ? suspension->seen_running - SIGTSTP_LEAD : wall_now()) == 0;
    suspension->is_suspended = found;
    if (!found)
        suspension->seen_running = wall_now();
}
