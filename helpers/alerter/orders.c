#include "helpers/alerter/orders.h"

#include <string.h>

#include "common/alert/order_json.h"
#include "common/base/alloc.h"
#include "common/comment/comment.h"
#include "common/slurm/controller.h"
#include "common/slurm/forward.h"
#include "common/slurm/nodelist.h"
#include "common/spool/log.h"

static bool is_same_run(const struct live_job *job, const struct order *order)
{
    return job->is_running && job->uid == order->uid &&
           (order->restarts < 0 || job->restarts == order->restarts);
}

static bool forward_to_writer(const struct node *node, const struct live_job *job,
                              const struct order *order)
{
    AUTO_FREE char *writer = nodelist_at(job->nodes, 0);
    if (!writer || strcmp(writer, node->name) == 0 || order->is_forwarded)
        return false;
    struct order forwarded = *order;
    forwarded.is_forwarded = true;
    AUTO_JSON json_object *message = order_to_json(&forwarded);
    struct error ignored;
    struct path socket = path_of("%s/" PEERS_SOCKET, node->settings.state_dir.text);
    return forward_to_nodes(NULL, writer, socket.text, json_line(message), &ignored) == 0;
}

/* The controller lets nobody set SystemComment, so there a flag waits for the job's end. */
static bool may_write_comment(struct node *node, const struct live_job *job)
{
    return reload_settings(node) && node->settings.comment_field == FIELD_ADMIN &&
           !comment_is_jobstats(job->admin_comment);
}

/* slurmctld refuses every change to a job of scrontab, and a site's job_submit plugin may refuse
 * any. These labels are not worth asking it again and again. */
static void label_job(struct node *node, const struct live_job *job, const struct order *order)
{
    AUTO_FREE char *writer = nodelist_at(job->nodes, 0);
    struct comment ours =
        comment_with_early_labels(job->admin_comment, order->labels, job->node_count);
    if (!writer || strcmp(writer, node->name) != 0 || !ours.text[0] ||
        !may_write_comment(node, job))
        return;
    AUTO_FREE char *merged = comment_merge(job->admin_comment, ours.text);
    struct error err;
    if (strcmp(merged, job->admin_comment) != 0 && controller_set_comment(job, merged, &err) < 0)
        log_problem(node, "%s; the job gets its labels when it ends", err.text);
}

static int flag_job(struct node *node, const struct live_job *job, const struct order *order,
                    struct error *err)
{
    const struct settings *settings = &node->settings;
    if (!may_write_comment(node, job))
        return 0;
    AUTO_FREE struct verdict *verdicts = xcalloc(order->verdict_count, sizeof *verdicts);
    for (size_t i = 0; i < order->verdict_count; i++)
        verdicts[i] = verdict_checked(&order->verdicts[i]);
    struct comment ours =
        comment_for_running_job(job->admin_comment, verdicts, order->verdict_count, job->node_count,
                                settings->comment_flags);
    if (!ours.text[0] || (order->kind == ORDER_FLAG && forward_to_writer(node, job, order)))
        return 0;
    AUTO_FREE char *merged = comment_merge(job->admin_comment, ours.text);
    return controller_set_comment(job, merged, err);
}

static int cancel_job(struct node *node, const struct live_job *job, const struct order *order,
                      struct error *err)
{
    if (flag_job(node, job, order, err) < 0)
        log_problem(node, "%s", err->text);
    if (controller_cancel(job, order->notice, err) < 0)
        return -1;
    log_info(node, "job %u: cancelled, as the site's policy says", job->job);
    return 0;
}

static int clear_comment(const struct live_job *job, struct error *err)
{
    AUTO_FREE char *rest = comment_remove(job->admin_comment);
    return strcmp(rest, job->admin_comment) != 0 ? controller_set_comment(job, rest, err) : 0;
}

static int audit(const struct node *node, const struct live_job *job, uint32_t id,
                 struct error *err)
{
    if (job->is_running || job->is_completing || !spool_has_job(node, id))
        return 0;
    log_info(node, "job %u: it has ended, but had no epilog here", id);
    return spool_abandon_job(node, id, err);
}

enum queue_result carry_out_order(struct node *node, json_object *entry, struct error *err)
{
    AUTO(order_free) struct order order = order_from_json(entry);
    if (order.kind == ORDER_UNKNOWN) {
        error_set(err, "an order is of a kind that only a newer jobident knows");
        return QUEUE_RETRY_ENTRY;
    }
    AUTO(live_job_free) struct live_job job;
    int result = controller_find(order.job, &job, err);
    if (result < 0)
        return result == LIBSLURM_CRASHED ? QUEUE_RETRY_ENTRY : QUEUE_RETRY_ALL;
    if (order.kind == ORDER_AUDIT)
        result = audit(node, &job, order.job, err);
    else if (order.kind == ORDER_CLEAR)
        result = job.is_pending ? clear_comment(&job, err) : 0;
    else if (is_same_run(&job, &order) && order.kind == ORDER_LABEL)
        label_job(node, &job, &order);
    else if (is_same_run(&job, &order))
        result = (order.kind == ORDER_CANCEL ? cancel_job : flag_job)(node, &job, &order, err);
    return result == 0 ? QUEUE_DONE : QUEUE_RETRY_ENTRY;
}
