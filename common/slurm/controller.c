#include "common/slurm/controller.h"

#include <signal.h>

#include "common/base/alloc.h"
#include "common/base/scope.h"
#include "common/slurm/releases.h"

/* The controller passes a notice on in the background, and the cancellation could overtake it. */
enum { NOTICE_HEAD_START_US = 200000 };

static int outcome(int result, const char *action, struct error *err)
{
    int cause = result > 0 ? result : errno;
    if (result == SLURM_SUCCESS || cause == ESLURM_INVALID_JOB_ID || cause == ESLURM_ALREADY_DONE ||
        cause == ESLURM_JOB_FINISHED)
        return 0;
    return fail(err, "cannot %s through slurmctld: %s", action, slurm_strerror(cause));
}

static char *copy_text(const char *text)
{
    return xstrdup(text ? text : "");
}

static struct live_job live_job_of(uint32_t id, const slurm_job_info_t *record)
{
    uint32_t state = record->job_state & JOB_STATE_BASE;
    struct live_job job = {
        .job = id,
        .is_pending = state == JOB_PENDING,
        .is_running = state == JOB_RUNNING || state == JOB_SUSPENDED,
        .is_completing = record->job_state & JOB_COMPLETING,
        .uid = record->user_id,
        .restarts = record->restart_cnt,
        .node_count = record->num_nodes,
        .array_job = record->array_task_id != NO_VAL ? record->array_job_id : 0,
        .array_task = record->array_task_id,
        .leader = record->het_job_id,
        .name = copy_text(record->name),
        .submit_host = copy_text(record->alloc_node),
        .nodes = copy_text(record->nodes),
        .admin_comment = copy_text(record->admin_comment),
    };
    if (job.array_job)
        snprintf(job.selector, sizeof job.selector, "%u_%u", job.array_job, job.array_task);
    else if (record->het_job_id)
        snprintf(job.selector, sizeof job.selector, "%u+%u", record->het_job_id,
                 record->het_job_offset);
    else
        snprintf(job.selector, sizeof job.selector, "%u", id);
    return job;
}

int controller_find(uint32_t job, struct live_job *found, struct error *err)
{
    *found = (struct live_job){0};
    job_info_msg_t *answer = NULL;
    int result = slurm_load_job(&answer, WHOLE_JOB(job), SHOW_ALL | SHOW_LOCAL);
    if (result != SLURM_SUCCESS)
        return outcome(result, "look up a job", err);
    /* The id of an array or a heterogeneous job brings all its parts. */
    for (uint32_t i = 0; answer && i < answer->record_count && !found->job; i++)
        if (answer->job_array[i].job_id == job)
            *found = live_job_of(job, &answer->job_array[i]);
    slurm_free_job_info_msg(answer);
    return 0;
}

void live_job_free(struct live_job *job)
{
    char *texts[] = {job->name, job->submit_host, job->nodes, job->admin_comment};
    for (size_t i = 0; i < COUNT(texts); i++)
        free(texts[i]);
}

int controller_set_comment(const struct live_job *job, const char *comment, struct error *err)
{
    job_desc_msg_t change;
    slurm_init_job_desc_msg(&change);
    change.job_id_str = (char *)job->selector;
    change.admin_comment = (char *)comment;
    job_array_resp_msg_t *by_task = NULL;
    int result = slurm_update_job2(&change, &by_task);
    if (by_task) {
        result = by_task->job_array_count ? (int)by_task->error_code[0] : result;
        slurm_free_job_array_resp(by_task);
    }
    return outcome(result, "flag a running job", err);
}

int controller_cancel(const struct live_job *job, const char *notice, struct error *err)
{
    /* The leader has the script and its output, and its id stands for all components. */
    uint32_t id = job->leader ? job->leader : job->job;
    AUTO_FREE char *selector = job->leader ? xprintf("%u", id) : xstrdup(job->selector);
    if (slurm_notify_job(WHOLE_JOB(id), (char *)notice) == SLURM_SUCCESS)
        usleep(NOTICE_HEAD_START_US);
    return outcome(slurm_kill_job2(selector, SIGKILL, 0, NULL), "cancel a job", err);
}
