#include "common/slurm/accounting.h"

#include <string.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/base/scope.h"
#include "common/slurm/releases.h"

static void count_call(struct accounting *accounting, double began)
{
    accounting->calls++;
    accounting->seconds += monotonic_now() - began;
}

void accounting_close(struct accounting *accounting)
{
    double began = monotonic_now();
    if (accounting->connection) {
        slurmdb_connection_close(&accounting->connection);
        count_call(accounting, began);
    }
    accounting->has_snapshot = false;
    accounting->connection = NULL;
}

static int broken(struct accounting *accounting, const char *action, struct error *err)
{
    error_set(err, "cannot %s slurmdbd: %s", action, slurm_strerror(errno));
    accounting_close(accounting);
    accounting->has_failed = true;
    return -1;
}

static int connect_once(struct accounting *accounting, struct error *err)
{
    if (accounting->connection)
        return 0;
    double began = monotonic_now();
    errno = 0;
    accounting->connection = slurmdb_connection_get(NULL);
    count_call(accounting, began);
    return accounting->connection && !errno ? 0 : broken(accounting, "reach", err);
}

static int end_transaction(struct accounting *accounting, bool commit)
{
    double began = monotonic_now();
    int result = slurmdb_connection_commit(accounting->connection, commit);
    count_call(accounting, began);
    accounting->has_snapshot = false;
    return result;
}

static void release_condition(slurmdb_job_cond_t *condition)
{
    release_list(&condition->cluster_list);
    release_list(&condition->step_list);
    release_list(&condition->state_list);
}

static slurm_list list_of(char *text)
{
    slurm_list list = slurm_list_create(free);
    slurm_list_append(list, text);
    return list;
}

/* Without a cluster, the database would search all that it serves. */
static slurmdb_job_cond_t condition_for(const char *cluster)
{
    return (slurmdb_job_cond_t){
        .cluster_list = list_of(xstrdup(cluster)),
        .step_list = slurm_list_create(free),
        .db_flags = SLURMDB_JOB_FLAG_NOTSET,
        .flags = JOBCOND_FLAG_DUP | JOBCOND_FLAG_NO_STEP | JOBCOND_FLAG_NO_TRUNC |
                 JOBCOND_FLAG_NO_WHOLE_HETJOB | JOBCOND_FLAG_NO_DEFAULT_USAGE,
    };
}

static void select_job(slurmdb_job_cond_t *condition, uint32_t job, uint32_t array_task)
{
    slurm_selected_step_t *selected = xcalloc(1, sizeof *selected);
    selected->array_task_id = array_task;
    selected->het_job_offset = NO_VAL;
    selected->step_id.job_id = job;
    selected->step_id.step_id = NO_VAL;
    selected->step_id.step_het_comp = NO_VAL;
    slurm_list_append(condition->step_list, selected);
}

static char *copy_text(const char *text)
{
    return xstrdup(text ? text : "");
}

static struct job_row row_of(const slurmdb_job_rec_t *record)
{
    bool in_array = record->array_job_id && record->array_task_id != NO_VAL;
    bool ended = (record->state & JOB_STATE_BASE) > JOB_SUSPENDED ||
                 (record->state & (JOB_REQUEUE | JOB_RESIZING));
    return (struct job_row){
        .job = record->jobid,
        .array_job = in_array ? record->array_job_id : 0,
        .array_task = record->array_task_id,
        .het_job = record->het_job_id == NO_VAL ? 0 : record->het_job_id,
        .het_offset = record->het_job_offset,
        /* A job that is cancelled while it waits gets a start time too. */
        .start = record->nodes && strcmp(record->nodes, "None assigned") != 0 ? record->start : 0,
        .end = record->end,
        .is_final = ended && record->end,
        .is_whole = record->partition && record->partition[0],
        .is_requeued = record->state & JOB_REQUEUE,
        .is_resized = record->state & JOB_RESIZING,
        .node_count = record->alloc_nodes,
        .state = record->state,
        .uid = record->uid,
        .cluster = copy_text(record->cluster),
        .user = copy_text(record->user),
        .account = copy_text(record->account),
        .partition = copy_text(record->partition),
        .nodes = copy_text(record->nodes),
        .admin_comment = copy_text(record->admin_comment),
        .system_comment = copy_text(record->system_comment),
    };
}

static int query(struct accounting *accounting, slurmdb_job_cond_t *condition,
                 struct job_rows *rows, struct error *err)
{
    *rows = (struct job_rows){0};
    if (connect_once(accounting, err) < 0)
        return -1;
    /* A connection reads from one snapshot of the database until its transaction ends. */
    if (accounting->has_snapshot)
        end_transaction(accounting, false);
    double began = monotonic_now();
    AUTO(release_list) slurm_list records = slurmdb_jobs_get(accounting->connection, condition);
    count_call(accounting, began);
    accounting->has_snapshot = true;
    if (!records)
        return broken(accounting, "read jobs from", err);
    for (slurmdb_job_rec_t *record; (record = slurm_list_pop(records));) {
        *APPEND(rows->rows, rows->count) = row_of(record);
        slurmdb_destroy_job_rec(record);
    }
    return 0;
}

int accounting_find(struct accounting *accounting, const char *cluster, const uint32_t *jobs,
                    size_t count, struct job_rows *rows, struct error *err)
{
    AUTO(release_condition) slurmdb_job_cond_t condition = condition_for(cluster);
    for (size_t i = 0; i < count; i++)
        select_job(&condition, jobs[i], NO_VAL);
    return query(accounting, &condition, rows, err);
}

static slurmdb_job_cond_t condition_between(const char *cluster, time_t from, time_t to)
{
    slurmdb_job_cond_t condition = condition_for(cluster);
    release_list(&condition.step_list);
    condition.step_list = NULL;
    condition.usage_start = from;
    condition.usage_end = to;
    return condition;
}

int accounting_between(struct accounting *accounting, const char *cluster, time_t from, time_t to,
                       struct job_rows *rows, struct error *err)
{
    AUTO(release_condition) slurmdb_job_cond_t condition = condition_between(cluster, from, to);
    return query(accounting, &condition, rows, err);
}

int accounting_node_failures(struct accounting *accounting, const char *cluster, const char *node,
                             time_t from, time_t to, struct job_rows *rows, struct error *err)
{
    AUTO(release_condition) slurmdb_job_cond_t condition = condition_between(cluster, from, to);
    condition.state_list = list_of(xprintf("%d", JOB_NODE_FAIL));
    condition.used_nodes = (char *)node;
    return query(accounting, &condition, rows, err);
}

void job_rows_free(struct job_rows *rows)
{
    for (struct job_row *row = rows->rows; row < rows->rows + rows->count; row++) {
        char *texts[] = {row->cluster, row->user,          row->account,       row->partition,
                         row->nodes,   row->admin_comment, row->system_comment};
        for (size_t i = 0; i < COUNT(texts); i++)
            free(texts[i]);
    }
    free(rows->rows);
}

/* An array's raw id would select its siblings too, and an id alone every run of a requeued job. */
static slurmdb_job_cond_t condition_for_row(const struct job_row *row)
{
    slurmdb_job_cond_t condition = condition_for(row->cluster);
    select_job(&condition, row->array_job ? row->array_job : row->job,
               row->array_job ? row->array_task : NO_VAL);
    condition.state_list = list_of(xprintf("%u", row->state));
    condition.usage_start = row->end;
    condition.usage_end = row->end;
    return condition;
}

int accounting_set_comment(struct accounting *accounting, const struct job_row *row,
                           bool system_field, const char *comment, struct error *err)
{
    AUTO(release_condition) slurmdb_job_cond_t condition = condition_for_row(row);
    slurmdb_job_rec_t change = {.derived_ec = NO_VAL};
    *(system_field ? &change.system_comment : &change.admin_comment) = (char *)comment;
    if (connect_once(accounting, err) < 0)
        return -1;
    double began = monotonic_now();
    AUTO(release_list)
    slurm_list changed = slurmdb_job_modify(accounting->connection, &condition, &change);
    count_call(accounting, began);
    if (!changed || end_transaction(accounting, true) != SLURM_SUCCESS)
        return broken(accounting, "write a comment to", err);

    AUTO(job_rows_free) struct job_rows rows;
    if (query(accounting, &condition, &rows, err) < 0)
        return -1;
    for (const struct job_row *now = rows.rows; now < rows.rows + rows.count; now++)
        if (strcmp(system_field ? now->system_comment : now->admin_comment, comment) == 0)
            return 0;
    return fail(err, "job %u: its comment was overwritten as soon as it was written", row->job);
}
