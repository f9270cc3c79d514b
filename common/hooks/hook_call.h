/* What Slurm has told a hook about a job, and the work in the spool that follows from it.
 *
 * The work is the same whether the agent does it for the hook (agent_request.h) or the hook's own
 * child does. It may be done twice for one call. The plugin uses this module, so nothing here ends
 * the process.
 */
#pragma once

#include <sys/types.h>
#include <sys/un.h>

#include "common/spool/spool.h"

enum job_event { JOB_STARTS, JOB_ENDS, STEP_STARTS };

struct hook_call {
    enum job_event event;
    uint32_t job;
    double time; /* This is the wall time at which Slurm called the hook. */
    /* The next three are only for a step. */
    uid_t uid;
    bool is_extern_step;
    bool replaces_prolog; /* The plugin has no prolog hook, so the step opens the spool entry. */
    struct origin origin;
};

/* What the tasks of a step need to know. */
struct step_info {
    bool is_watched; /* The job has an entry in the spool, or may be about to get one. */
    struct sockaddr_un agent;
    double verdict_wait; /* This is 0 unless a policy says stop. */
};

/* Whether the call may open or end a spool entry. A step that does neither only needs its
 * step_info. */
bool hook_call_marks_spool(const struct node *node, const struct hook_call *call);

/* Opens or ends the job's spool entry, unless the job is in none of `partitions`. Call
 * spool_prepare() first. `nodes` is the job's host list. Returns 1 if the job is ours, 0 if it is
 * left alone, or -1 if it is ours but the spool could not be marked. */
int hook_call_mark_spool(const struct node *node, const struct hook_call *call, const char *nodes,
                         struct error *err);

/* `is_off` says that `off_file` exists. */
struct step_info hook_call_step_info(const struct node *node, const struct hook_call *call,
                                     bool is_off);
