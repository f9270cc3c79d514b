#include "common/slurm/accounting.h"

#include <string.h>

#include "common/base/clock.h"
#include "common/base/scope.h"
#include "common/slurm/dbd_calls.h"
#include "common/slurm/releases.h"

/* libslurm's plugin needs this function to log that a call got no answer. libslurm doesn't export
 * it, so the dynamic linker ends the process there, and names it. */
#define MISSING_FOR_LOST_CALLS "slurmdbd_msg_type_2_str"

static int count_call(struct accounting *accounting, libslurm_handler *handler,
                      const struct buffer *request, struct buffer *reply, struct error *err)
{
    double began = monotonic_now();
    accounting->child.limits_idling = handler != dbd_disconnect;
    int result = libslurm_child_call(&accounting->child, handler, request, reply, err);
    accounting->calls++;
    accounting->seconds += monotonic_now() - began;
    if (result == LIBSLURM_CRASHED && strstr(err->text, MISSING_FOR_LOST_CALLS))
        return fail(err, "it dropped the connection, or did not answer in time");
    return result;
}

void accounting_disconnect(struct accounting *accounting)
{
    struct error ignored;
    if (accounting->is_connected && accounting->child.pid)
        count_call(accounting, dbd_disconnect, NULL, NULL, &ignored);
    accounting->is_connected = accounting->has_snapshot = false;
}

void accounting_close(struct accounting *accounting)
{
    accounting_disconnect(accounting);
    libslurm_child_stop(&accounting->child);
}

int accounting_call(struct accounting *accounting, const char *action, libslurm_handler *handler,
                    const struct buffer *request, struct buffer *reply, struct error *err)
{
    int result = count_call(accounting, handler, request, reply, err);
    if (result == 0)
        return 0;
    error_set(err, "cannot %s slurmdbd: %s", action, err->text);
    accounting_close(accounting);
    accounting->has_failed = true;
    return result;
}

int accounting_connect(struct accounting *accounting, struct error *err)
{
    if (libslurm_child_has_idled(&accounting->child))
        accounting_close(accounting);
    if (accounting->is_connected)
        return 0;
    if (libslurm_child_is_old(&accounting->child))
        libslurm_child_stop(&accounting->child);
    accounting->is_connected = true;
    return accounting_call(accounting, "reach", dbd_connect, NULL, NULL, err);
}

void accounting_end_snapshot(struct accounting *accounting)
{
    /* A new connection does as well, so it is no failure if this one has been lost meanwhile. */
    struct error ignored;
    if (accounting->has_snapshot && count_call(accounting, dbd_roll_back, NULL, NULL, &ignored) < 0)
        accounting_close(accounting);
    accounting->has_snapshot = false;
}

/* Adds to `rows`. Returns LIBSLURM_CRASHED only for a crash in the query itself. */
static int query(struct accounting *accounting, const struct job_selection *selection,
                 struct job_rows *rows, struct error *err)
{
    accounting_end_snapshot(accounting);
    if (accounting_connect(accounting, err) < 0)
        return -1;
    AUTO(buffer_free) struct buffer request = {0};
    AUTO(buffer_free) struct buffer reply = {0};
    job_selection_pack(&request, selection);
    accounting->has_snapshot = true;
    int result = accounting_call(accounting, "read jobs from", dbd_get_jobs, &request, &reply, err);
    while (reply.unpacked < reply.size)
        job_row_unpack(&reply, rows);
    return result;
}

/* One job whose row crashes libslurm must not keep back the others of the same query. */
static int find_one_by_one(struct accounting *accounting, const struct job_selection *all,
                           struct job_rows *rows, struct error *err)
{
    size_t found = 0;
    for (size_t i = 0; i < all->job_count; i++) {
        struct job_selection one = {.cluster = all->cluster, .jobs = &all->jobs[i], .job_count = 1};
        size_t kept = rows->count;
        struct error cause;
        int result = query(accounting, &one, rows, &cause);
        if (result < 0)
            *err = cause;
        if (result == -1)
            return -1;
        found += result == 0;
        /* An array's id brings its tasks' rows too, which must not come twice. */
        for (size_t j = kept; j < rows->count; j++) {
            if (rows->rows[j].job == all->jobs[i])
                rows->rows[kept++] = rows->rows[j];
            else
                job_row_free(&rows->rows[j]);
        }
        rows->count = kept;
    }
    accounting->has_failed = found == 0;
    return found == all->job_count ? 0 : LIBSLURM_CRASHED;
}

int accounting_find(struct accounting *accounting, const char *cluster, const uint32_t *jobs,
                    size_t count, struct job_rows *rows, struct error *err)
{
    *rows = (struct job_rows){0};
    struct job_selection selection = {.cluster = cluster, .jobs = jobs, .job_count = count};
    int result = count ? query(accounting, &selection, rows, err) : 0;
    return result == LIBSLURM_CRASHED && count > 1
               ? find_one_by_one(accounting, &selection, rows, err)
               : result;
}

int accounting_between(struct accounting *accounting, const char *cluster, time_t from, time_t to,
                       struct job_rows *rows, struct error *err)
{
    *rows = (struct job_rows){0};
    struct job_selection selection = {.cluster = cluster, .from = from, .to = to};
    return query(accounting, &selection, rows, err);
}

int accounting_ended_between(struct accounting *accounting, const char *cluster, time_t from,
                             time_t to, struct job_rows *rows, struct error *err)
{
    *rows = (struct job_rows){0};
    struct job_selection selection = {
        .cluster = cluster, .has_ended = true, .from = from, .to = to};
    return query(accounting, &selection, rows, err);
}

int accounting_node_failures(struct accounting *accounting, const char *cluster, const char *node,
                             time_t from, time_t to, struct job_rows *rows, struct error *err)
{
    *rows = (struct job_rows){0};
    struct job_selection selection = {.cluster = cluster,
                                      .node = node,
                                      .has_state = true,
                                      .state = JOB_NODE_FAIL,
                                      .from = from,
                                      .to = to};
    return query(accounting, &selection, rows, err);
}
