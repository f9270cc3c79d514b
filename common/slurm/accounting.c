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
    int result = libslurm_child_call(&accounting->child, handler, request, reply, err);
    accounting->calls++;
    accounting->seconds += monotonic_now() - began;
    if (result == LIBSLURM_CRASHED && strstr(err->text, MISSING_FOR_LOST_CALLS))
        return fail(err, "it dropped the connection, or did not answer in time");
    return result;
}

void accounting_close(struct accounting *accounting)
{
    struct error ignored;
    if (accounting->child.pid)
        count_call(accounting, dbd_disconnect, NULL, NULL, &ignored);
    libslurm_child_stop(&accounting->child);
    accounting->has_snapshot = false;
}

/* A failure closes the connection. */
static int call(struct accounting *accounting, const char *action, libslurm_handler *handler,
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

static int connect_once(struct accounting *accounting, struct error *err)
{
    return accounting->child.pid ? 0 : call(accounting, "reach", dbd_connect, NULL, NULL, err);
}

/* Adds to `rows`. Returns LIBSLURM_CRASHED only for a crash in the query itself. */
static int query(struct accounting *accounting, const struct job_selection *selection,
                 struct job_rows *rows, struct error *err)
{
    /* A connection reads from one snapshot of the database until its transaction ends. A new
     * connection does as well, so it is no failure if this one has been lost meanwhile. */
    if (accounting->has_snapshot && count_call(accounting, dbd_roll_back, NULL, NULL, err) < 0)
        accounting_close(accounting);
    if (connect_once(accounting, err) < 0)
        return -1;
    AUTO(buffer_free) struct buffer request = {0};
    AUTO(buffer_free) struct buffer reply = {0};
    job_selection_pack(&request, selection);
    accounting->has_snapshot = true;
    int result = call(accounting, "read jobs from", dbd_get_jobs, &request, &reply, err);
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

/* An array's raw id would select its siblings too, and an id alone every run of a requeued job. */
static struct job_selection selection_of(const struct job_row *row)
{
    return (struct job_selection){
        .cluster = row->cluster,
        .jobs = row->array_job ? &row->array_job : &row->job,
        .job_count = 1,
        .has_array_task = row->array_job != 0,
        .array_task = row->array_task,
        .has_state = true,
        .state = row->state,
        .from = row->end,
        .to = row->end,
    };
}

int accounting_set_comment(struct accounting *accounting, const struct job_row *row,
                           bool system_field, const char *comment, struct error *err)
{
    struct job_selection selection = selection_of(row);
    AUTO(buffer_free) struct buffer request = {0};
    job_selection_pack(&request, &selection);
    buffer_pack(&request, &system_field, sizeof system_field);
    buffer_pack_text(&request, comment);
    if (connect_once(accounting, err) < 0 ||
        call(accounting, "write a comment to", dbd_set_comment, &request, NULL, err) < 0 ||
        call(accounting, "write a comment to", dbd_commit, NULL, NULL, err) < 0)
        return -1;
    accounting->has_snapshot = false;

    AUTO(job_rows_free) struct job_rows rows = {0};
    if (query(accounting, &selection, &rows, err) < 0)
        return -1;
    for (const struct job_row *now = rows.rows; now < rows.rows + rows.count; now++)
        if (strcmp(system_field ? now->system_comment : now->admin_comment, comment) == 0)
            return 0;
    return fail(err, "job %u: its comment was overwritten as soon as it was written", row->job);
}
