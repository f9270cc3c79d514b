#include "common/hooks/hook_call.h"

#include <unistd.h>

#include "common/os/channel.h"

bool hook_call_marks_spool(const struct node *node, const struct hook_call *call)
{
    if (call->event != STEP_STARTS)
        return true;
    if (!call->replaces_prolog || spool_ignores_job(node, call->job))
        return false;
    /* A job that may be in a partition which the site has left out is not looked at. */
    if (!call->origin.partition[0] && node->settings.partitions.text[0])
        return false;
    struct origin known = spool_running_origin(node, call->job);
    /* The batch step knows more than the extern step, which starts before it. */
    return !known.boot.text[0] || origin_is_before_boot(&known) ||
           (known.is_from_step && !known.partition[0] && call->origin.partition[0]);
}

/* Not every release tells the epilog the partition, so the prolog leaves a mark. */
static bool is_ignored(const struct node *node, const struct hook_call *call)
{
    const char *partition = call->origin.partition;
    struct path mark = spool_path(node, IGNORED, path_of("%u", call->job).text);
    bool was_marked = unlink(mark.text) == 0;
    bool is_outside = partition[0] && !partition_is_watched(&node->settings, partition);
    if (call->event != JOB_ENDS && is_outside)
        mknod(mark.text, S_IFREG | 0600, 0);
    return is_outside || (call->event == JOB_ENDS && was_marked);
}

int hook_call_mark_spool(const struct node *node, const struct hook_call *call, const char *nodes,
                         struct error *err)
{
    bool must_end = call->event == JOB_ENDS && spool_has_job(node, call->job);
    if (!must_end && is_ignored(node, call))
        return 0;
    int result = call->event == JOB_ENDS
                     ? spool_end_job(node, call->job, &call->origin, nodes, err)
                     : spool_open_job_at(node, call->job, &call->origin, call->time, err);
    return result < 0 ? -1 : 1;
}

struct step_info hook_call_step_info(const struct node *node, const struct hook_call *call,
                                     bool is_off)
{
    /* With PrologFlags=RunInJob, the extern step starts before the prolog. And the agent may know a
     * job whose prolog Slurm has left out. */
    if (!call->is_extern_step && !spool_has_job(node, call->job) &&
        (is_off || spool_ignores_job(node, call->job)))
        return (struct step_info){0};
    const struct settings *settings = &node->settings;
    return (struct step_info){true, channel_address(node_path(node, TASKS_SOCKET).text),
                              stops_jobs(settings) && !is_off ? settings->stop_wait : 0};
}
