/* Watching a requeued job that had no prolog.
 *
 * Slurm 22.05 may run no prolog when a requeued job is soon back on a node, and the job's owner can
 * bring that about. So the agent remembers the runs that ended last, and makes the spool entry for
 * the next run itself.
 */
#pragma once

#include "agent/jobs/job.h"

enum { MAX_ENDED_RUNS = 256 };

struct requeued_jobs {
    struct ended_run {
        uint32_t job;
        uid_t uid;
        int restarts;
        char cluster[NAME_SIZE], user[NAME_SIZE];
    } all[MAX_ENDED_RUNS];
    size_t count;
};

/* Call this for a job that has just ended. */
void requeued_jobs_remember(struct requeued_jobs *past, const struct job *job);

/* Returns a run of this user, for the user's name, or NULL. */
const struct ended_run *requeued_jobs_last_of_user(const struct requeued_jobs *past, uid_t uid);

/* Call this for a task that belongs to no running entry. Returns whether the task now has one. The
 * job's account, partition and GPUs may have changed, so they stay unknown. */
bool requeued_jobs_open(struct requeued_jobs *past, const struct node *node,
                        const struct task_message *task);
