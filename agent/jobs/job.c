#include "agent/jobs/job.h"

#include <fcntl.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"

void job_set_user(struct job *job, const struct task_message *message)
{
    job->user_is_unsaved |= !job->has_user || (message->cgroup.line[0] && !job->cgroup.line[0]);
    job->has_user = true;
    job->user = message->user;
    job->array_job = message->array_job ? message->array_job : job->array_job;
    job->cgroup = message->cgroup.line[0] ? message->cgroup : job->cgroup;
}

/* An agent that starts amid the job has heard of none of its tasks, but can find its processes by
 * their control group. */
void job_save_user(struct job *job)
{
    if (!job->user_is_unsaved)
        return;
    struct task_message message = {.version = TASK_MESSAGE_VERSION,
                                   .job = job->id,
                                   .user = job->user,
                                   .array_job = job->array_job,
                                   .cgroup = job->cgroup};
    AUTO_CLOSE int fd = openat(job->sampler.entry, TASK_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    job->user_is_unsaved = write_all(fd, &message, sizeof message) < 0;
}

static void load_user(struct job *job)
{
    struct task_message message = {0};
    AUTO_CLOSE int fd = openat(job->sampler.entry, TASK_FILE, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || !task_message_is_sound(&message, read(fd, &message, sizeof message)))
        return;
    job_set_user(job, &message);
    job->user_is_unsaved = false;
    job->may_have_missed = true;
}

static double prolog_time(const struct job *job)
{
    struct stat status;
    /* The agent may see an entry before the prolog has filled it. */
    if (fstatat(job->sampler.entry, ORIGIN_FILE, &status, 0) < 0)
        return wall_now();
    struct origin origin = job_origin(job);
    return origin_is_before_boot(&origin) ? 0 : seconds_of(status.st_mtim);
}

struct job *job_create(const struct node *node, enum stage stage, const char *name)
{
    AUTO_CLOSE int entry =
        open(spool_path(node, stage, name).text, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct stat status;
    if (entry < 0 || fstat(entry, &status) < 0)
        return NULL;
    struct job *job = xcalloc(1, sizeof *job);
    job->id = spool_parse_name(name).job;
    job->entry = status.st_ino;
    job->opened_at = monotonic_now();
    TAILQ_INIT(&job->processes);
    TAILQ_INIT(&job->active);
    sampler_init(&job->sampler, take_descriptor(&entry), node->settings.sample_interval);
    job->prolog_at = prolog_time(job);
    load_user(job);
    return job;
}

struct path job_entry(const struct job *job)
{
    return path_of("/proc/self/fd/%d", job->sampler.entry);
}

struct origin job_origin(const struct job *job)
{
    return spool_origin(job_entry(job).text);
}

bool job_awaits_resolver(const struct job *job)
{
    return job->programs.files.open_lookups || job->questions.asked.pid;
}

void job_mark_first_task(struct job *job, double time)
{
    if (job->first_task == 0)
        job->first_task = wall_now() - (monotonic_now() - time);
}

void job_destroy(struct job *job)
{
    programs_free(&job->programs);
    sampler_close(&job->sampler);
    programs_file_free(&job->earlier);
    alert_history_free(&job->history);
    free(job);
}
