#include "common/hooks/job_hooks.h"

#include <ctype.h>
#include <pwd.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/scope.h"
#include "common/hooks/agent_launch.h"
#include "common/hooks/agent_request.h"
#include "common/os/deadline_child.h"
#include "common/protocol/file_holds.h"
#include "common/spool/fallback_notes.h"

enum { HOOK_WAIT = 5 };
static const double NAME_WAIT = 0.2;

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static struct origin origin_of_environment(void)
{
    struct origin origin = {.restarts = -1, .boot = this_boot()};
    SET_ORIGIN_TEXT(origin.cluster, variable("SLURM_CLUSTER_NAME"));
    SET_ORIGIN_TEXT(origin.user, variable("SLURM_JOB_USER"));
    SET_ORIGIN_TEXT(origin.account, variable("SLURM_JOB_ACCOUNT"));
    SET_ORIGIN_TEXT(origin.partition, variable("SLURM_JOB_PARTITION"));
    SET_ORIGIN_TEXT(origin.sluid, variable("SLURM_JOB_SLUID"));
    if (isdigit((unsigned char)variable("SLURM_JOB_RESTART_COUNT")[0]))
        origin.restarts = (int)strtol(variable("SLURM_JOB_RESTART_COUNT"), NULL, 10);
    /* Slurm's own numbers count MIG instances as GPUs, so UUIDs are better where it gives them. */
    const char *visible = variable("CUDA_VISIBLE_DEVICES");
    SET_ORIGIN_TEXT(origin.gpus, strchr(visible, '-') ? visible : variable("SLURM_JOB_GPUS"));
    return origin;
}

/* A step is told only the uid. The name service may hang, and the job can do without the name. */
static void name_user(void *state)
{
    struct hook_call *call = state;
    const struct passwd *user = getpwuid(call->uid);
    if (user)
        SET_ORIGIN_TEXT(call->origin.user, user->pw_name);
}

/* Gives whether nothing is left to mark. */
static bool mark_spool(struct node *node, struct hook *hook, bool has_entry)
{
    struct error *err = &hook->err;
    bool is_step = hook->call->event == STEP_STARTS;
    if (!hook_call_marks_spool(node, hook->call) || (!has_entry && is_turned_off(&node->settings)))
        return true;
    if (spool_prepare(node, err) < 0 ||
        (hook->arguments && node_save_arguments(node, hook->count, hook->arguments, err) < 0))
        return false;
    if (is_step)
        deadline_child_run(name_user, hook->call, sizeof *hook->call, NAME_WAIT);
    int marked = hook_call_mark_spool(node, hook->call, hook->nodes, err);
    if (marked == 0)
        return true;
    struct error cause;
    int ensured = is_step ? agent_ensure_from_step(node, hook->call->job, &cause)
                          : agent_ensure(node, &cause);
    if (ensured < 0 && marked > 0)
        *err = cause;
    return marked > 0;
}

void hook_work(void *state)
{
    struct hook *hook = state;
    struct node *node = hook->node;
    const struct hook_call *call = hook->call;
    bool has_state = node_find_state(node, hook->count, hook->arguments, &hook->err) == 0;
    bool must_end = has_state && call->event == JOB_ENDS && spool_has_job(node, call->job);
    struct file_release release = {.phase = -1, .agent = -1};
    if (must_end || (has_state && call->event == JOB_ENDS && hook->may_be_marked))
        release = file_release_begin(node, call->job);
    hook->is_marked = has_state && mark_spool(node, hook, must_end);
    file_release_finish(&release);
    if (has_state && call->event == STEP_STARTS)
        hook->step = hook_call_step_info(node, call, is_turned_off(&node->settings));
    /* The prolog hook reports what is wrong with the settings. */
    if (call->event == STEP_STARTS && !call->replaces_prolog)
        return;
    /* One that is not trusted must not be written to. */
    struct error ignored;
    if (hook->err.text[0] && (!has_state || check_trusted(node->state_dir.text, &ignored) < 0))
        node->state_dir.text[0] = '\0';
    hook->is_news = hook->err.text[0] && !problem_is_repeat(node, hook->err.text);
}

int job_hook(enum job_event event, int count, char *const arguments[], struct error *err)
{
    static struct node node;
    if (node_take_name(&node, getenv("SLURMD_NODENAME"), err) < 0)
        return -1;
    node_find_notes(&node, count, arguments);
    struct hook_call call = {
        .event = event, .job = spool_parse_name(variable("SLURM_JOB_ID")).job, .time = wall_now()};
    if (!call.job)
        return fail(err, "SLURM_JOB_ID holds no job; only slurmd should run this");
    const char *nodes = getenv("SLURM_JOB_NODELIST") ?: variable("SLURM_NODELIST");
    call.origin = origin_of_environment();
    call.origin.is_later_node = host_list_begins_elsewhere(nodes, node.name);
    enum request_outcome outcome = agent_request_send(&node, &call, nodes, NULL);
    if (outcome == REQUEST_DONE)
        return 0;

    struct hook hook = {.node = &node,
                        .call = &call,
                        .nodes = nodes,
                        .count = count,
                        .arguments = arguments,
                        .may_be_marked = outcome == REQUEST_UNFINISHED};
    if (!deadline_child_run(hook_work, &hook, sizeof hook, HOOK_WAIT)) {
        error_set(&hook.err, NO_ANSWER, HOOK_WAIT);
        hook.is_news = !problem_is_repeat(&node, hook.err.text);
    }
    if (event == JOB_ENDS && !hook.is_marked)
        note_missed_epilog(&node, call.job);
    *err = hook.err;
    return hook.is_news ? -1 : 0;
}
