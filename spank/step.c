#include "spank/step.h"

#include <slurm/slurm.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/hooks/agent_request.h"
#include "common/os/deadline_child.h"
#include "common/spool/fallback_notes.h"
#include "spank/job_script.h"

enum { STEP_WAIT = 2 };

static struct node node;
static pid_t stepd;
static struct hook_call call;
static struct hook lookup;
static struct deadline_child lookup_child;
static bool lookup_is_pending;

static void copy_variable(spank_t spank, const char *name, char text[NAME_SIZE])
{
    if (spank_getenv(spank, name, text, NAME_SIZE) != ESPANK_SUCCESS)
        text[0] = '\0';
    text[strcspn(text, "\n")] = '\0';
}

/* The environment of any other step is the user's own. In the batch step, slurmstepd has replaced
 * these three variables with what slurmctld says. It leaves the account only to a job that has
 * none, and so to a user who may name any account. */
static void describe_job(spank_t spank, uint32_t step, struct origin *origin)
{
    uint32_t node_in_step = 0;
    spank_get_item(spank, S_JOB_NODEID, &node_in_step);
    *origin = (struct origin){.restarts = -1, .boot = this_boot(), .is_from_step = true};
    origin->is_later_node = step != SLURM_BATCH_SCRIPT && node_in_step > 0;
    if (step != SLURM_BATCH_SCRIPT)
        return;
    copy_variable(spank, "SLURM_CLUSTER_NAME", origin->cluster);
    copy_variable(spank, "SLURM_JOB_PARTITION", origin->partition);
    copy_variable(spank, "SLURM_JOB_ACCOUNT", origin->account);
}

void step_begin_lookup(spank_t spank, int count, char **arguments)
{
    stepd = getpid();
    struct error err;
    if (node_take_name(&node, getenv("SLURMD_NODENAME"), &err) < 0)
        return;
    node_find_notes(&node, count, arguments);
    uint32_t step = 0;
    spank_get_item(spank, S_JOB_STEPID, &step);
    call = (struct hook_call){.event = STEP_STARTS,
                              .time = wall_now(),
                              .is_extern_step = step == SLURM_EXTERN_CONT,
                              .replaces_prolog = !HAS_PROLOG_HOOK};
    spank_get_item(spank, S_JOB_ID, &call.job);
    spank_get_item(spank, S_JOB_UID, &call.uid);
    if (call.replaces_prolog)
        describe_job(spank, step, &call.origin);
    static char *const NO_ARGUMENTS[] = {NULL};
    lookup = (struct hook){.node = &node,
                           .call = &call,
                           .nodes = "",
                           .count = count,
                           .arguments = arguments ? arguments : NO_ARGUMENTS};
    lookup_is_pending = agent_request_send(&node, &call, "", &lookup.step) != REQUEST_DONE;
    if (lookup_is_pending)
        lookup_child = deadline_child_begin(hook_work, &lookup, sizeof lookup, STEP_WAIT);
}

void step_finish_lookup(void)
{
    if (!lookup_is_pending)
        return;
    lookup_is_pending = false;
    if (!deadline_child_end(&lookup_child)) {
        error_set(&lookup.err, "steps are not watched: " NO_ANSWER, STEP_WAIT);
        lookup.is_news = !problem_is_repeat(&node, lookup.err.text);
    }
    /* An error could reach the job's output. */
    if (lookup.is_news)
        slurm_info("jobident: %s", lookup.err.text);
}

const struct step_info *this_step(void)
{
    if (lookup_is_pending)
        deadline_child_await(&lookup_child);
    lookup_is_pending = false;
    return &lookup.step;
}

pid_t this_stepd(void)
{
    return stepd;
}
