#include "agent/recover/requeued_jobs.h"

#include "common/base/text.h"
#include "common/spool/log.h"

static struct ended_run *find_run(struct requeued_jobs *past, uint32_t job)
{
    for (size_t i = 0; i < MAX_ENDED_RUNS && i < past->count; i++)
        if (past->all[i].job == job)
            return &past->all[i];
    return NULL;
}

void requeued_jobs_remember(struct requeued_jobs *past, const struct job *job)
{
    struct origin origin = job_origin(job);
    if (!job->has_user || !origin.user[0])
        return;
    struct ended_run *run = find_run(past, job->id);
    run = run ? run : &past->all[past->count++ % MAX_ENDED_RUNS];
    *run = (struct ended_run){.job = job->id, .uid = job->user.uid, .restarts = origin.restarts};
    SET_TEXT(run->cluster, origin.cluster);
    SET_TEXT(run->user, origin.user);
}

const struct ended_run *requeued_jobs_last_of_user(const struct requeued_jobs *past, uid_t uid)
{
    for (size_t age = 1; age <= MAX_ENDED_RUNS && age <= past->count; age++)
        if (past->all[(past->count - age) % MAX_ENDED_RUNS].uid == uid)
            return &past->all[(past->count - age) % MAX_ENDED_RUNS];
    return NULL;
}

bool requeued_jobs_open(struct requeued_jobs *past, const struct node *node,
                        const struct task_message *task)
{
    const struct ended_run *run = find_run(past, task->job);
    if (!run || run->uid != task->user.uid)
        return false;
    struct origin origin = {.restarts = run->restarts > 0 ? run->restarts + 1 : 1,
                            .boot = this_boot()};
    SET_TEXT(origin.cluster, run->cluster);
    SET_TEXT(origin.user, run->user);
    struct error err;
    if (spool_open_job(node, task->job, &origin, &err) < 0) {
        log_problem(node, "%s", err.text);
        return false;
    }
    log_info(node, "job %u: it runs here again, but had no prolog", task->job);
    return true;
}
