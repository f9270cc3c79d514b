#include "agent/recover/checkpoint.h"

#include <fcntl.h>
#include <math.h>

#include "agent/code/job_profile.h"
#include "agent/jobs/saved_programs.h"
#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/os/backoff.h"
#include "common/os/procfs.h"
#include "common/spool/log.h"
#include "common/spool/spool_file.h"

static const double TASK_SAVE_DELAY = 0.1;

/* The pause between two checkpoints grows with the age of the job. */
static const struct backoff PAUSES = {.shortest = 1, .longest = 300, .factor = 0.25};

/* On a node with many jobs, those that only sleep get about one checkpoint in this time together.
 */
static const double PAUSE_PER_JOB = 3;

enum { READ_TRIES = 3 };

struct saved_process {
    int32_t pid, parent, stepd, unused;
    double alive_at; /* An uptime. A process that started later only has the same pid. */
    double charged;
};

static struct saved_process to_saved(const struct process *process)
{
    return (struct saved_process){process->pid,
                                  process->parent,
                                  process->stepd,
                                  0,
                                  uptime_now() - (monotonic_now() - process->read_at),
                                  process->charged};
}

void checkpoint_schedule_tasks(struct job *job, double time)
{
    job->save_tasks_at = job->save_tasks_at > 0 ? job->save_tasks_at : time + TASK_SAVE_DELAY;
}

static void save_tasks(struct job *job)
{
    job->save_tasks_at = 0;
    job_save_user(job);
    AUTO_CLOSE int fd = -1;
    struct process *task;
    TAILQ_FOREACH (task, &job->processes, in_job) {
        if (!task->is_unsaved || task->reaped)
            continue;
        if (fd < 0)
            fd = openat(job->sampler.entry, PROCESSES_FILE,
                        O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
        /* What it has used is in no checkpoint's programs yet. */
        struct saved_process record = to_saved(task);
        record.charged = 0;
        write_all(fd, &record, sizeof record);
        task->is_unsaved = false;
    }
}

void checkpoint_write(const struct node *node, struct job *job, double now)
{
    save_tasks(job);
    job_profile_save(job);
    AUTO_FREE struct saved_process *saved = NULL;
    size_t count = 0;
    const struct process *process;
    TAILQ_FOREACH (process, &job->processes, in_job)
        if (!process->reaped)
            *APPEND(saved, count) = to_saved(process);
    /* Processes that were saved without their programs would lose their CPU time. */
    struct error ignored;
    if (saved_programs_write(node, job, job_entry(job).text, &ignored) == 0)
        replace_file_unsynced(path_of("%s/" PROCESSES_FILE, job_entry(job).text).text, saved,
                              count * sizeof *saved, 0600, &ignored);
    job->checkpoint_at = now + backoff_pause(PAUSES, now - job->opened_at);
    job->saved.at = now;
    job->saved.next_at = job->checkpoint_at;
    job->saved.changes = job->changes;
}

/* Such a job loses no program. But if the agent dies, more of its time counts as unseen. */
static double due_if_unchanged(const struct job *job)
{
    if (job->jobs_on_node <= FEW_JOBS || job->changes != job->saved.changes ||
        job->checkpoint_at != job->saved.next_at || job->code.is_unsaved)
        return 0;
    double pause = PAUSE_PER_JOB * (double)(job->jobs_on_node - FEW_JOBS);
    return job->saved.at + fmin(pause, PAUSES.longest);
}

static double poll_programs(const struct node *node, struct job *job, double now)
{
    bool is_idle = TAILQ_EMPTY(&job->processes);
    if (job->checkpoint_at == 0 && is_idle)
        return INFINITY;
    if (job->checkpoint_at == 0)
        job->checkpoint_at = now + PAUSES.shortest;
    /* A file without its verdict would be kept as unread. */
    bool is_open = job->programs.files.unexamined || job->programs.files.open_lookups;
    job->changes += is_open || job->questions.asked.pid;
    double due = fmax(job->checkpoint_at + (is_open ? PAUSES.longest : 0),
                      is_idle ? 0 : due_if_unchanged(job));
    if (now < due)
        return due;
    checkpoint_write(node, job, now);
    job->checkpoint_at = is_idle ? 0 : job->checkpoint_at;
    return is_idle ? INFINITY : job->checkpoint_at;
}

double checkpoint_poll(const struct node *node, struct job *job, double now)
{
    if (job->save_tasks_at > 0 && now >= job->save_tasks_at)
        save_tasks(job);
    double next = poll_programs(node, job, now);
    return job->save_tasks_at > 0 ? fmin(next, job->save_tasks_at) : next;
}

static bool still_lives(const struct saved_process *record)
{
    uint64_t fields[PROC_FIELDS];
    return record->pid > 0 && proc_stat_of(record->pid, fields) &&
           (double)fields[PROC_START_TICKS] / (double)sysconf(_SC_CLK_TCK) <= record->alive_at;
}

/* The next checkpoint replaces the file, so there is no later chance. */
static struct saved_process *read_saved_processes(const struct job *job, size_t *size)
{
    struct path path = path_of("%s/" PROCESSES_FILE, job_entry(job).text);
    char *saved = NULL;
    struct error ignored;
    for (int i = 0; i < READ_TRIES; i++)
        if (spool_read(path.text, &saved, size, &ignored) != FILE_UNREADABLE)
            break;
    return (struct saved_process *)saved;
}

void checkpoint_resume(struct processes *processes, struct job *job, double now)
{
    size_t size = 0;
    AUTO_FREE struct saved_process *saved = read_saved_processes(job, &size);
    if (!saved)
        return;
    job->may_have_missed = true;
    job->sampler.is_resumed = true;
    struct origin origin = job_origin(job);
    for (size_t i = 0; i < size / sizeof *saved && !origin_is_before_boot(&origin); i++) {
        if (!still_lives(&saved[i]))
            continue;
        struct process *process = processes_add_task(processes, job, saved[i].pid, now);
        process->parent = saved[i].parent;
        process->stepd = saved[i].stepd;
        process->charged = saved[i].charged > 0 ? saved[i].charged : 0;
        job_mark_first_task(job, now);
    }
}
