#include "common/slurm/dbd_calls.h"

#include <string.h>

#include "common/base/alloc.h"
#include "common/base/scope.h"
#include "common/slurm/quick_acks.h"
#include "common/slurm/releases.h"

/* Only a child ever sets it. */
static void *connection;

static int slurm_failure(struct error *err)
{
    return fail(err, "%s", slurm_strerror(errno));
}

int dbd_connect(struct buffer *request, struct buffer *reply, struct error *err)
{
    errno = 0;
    connection = slurmdb_connection_get(NULL);
    if (!connection || errno)
        return slurm_failure(err);
    quick_acks_enable(slurm_conf.accounting_storage_port);
    return 0;
}

int dbd_commit(struct buffer *request, struct buffer *reply, struct error *err)
{
    return slurmdb_connection_commit(connection, true) == SLURM_SUCCESS ? 0 : slurm_failure(err);
}

int dbd_roll_back(struct buffer *request, struct buffer *reply, struct error *err)
{
    return slurmdb_connection_commit(connection, false) == SLURM_SUCCESS ? 0 : slurm_failure(err);
}

int dbd_disconnect(struct buffer *request, struct buffer *reply, struct error *err)
{
    if (connection)
        slurmdb_connection_close(&connection);
    return 0;
}

void job_selection_pack(struct buffer *request, const struct job_selection *selection)
{
    buffer_pack(request, selection, sizeof *selection);
    buffer_pack_text(request, selection->cluster);
    buffer_pack_text(request, selection->node);
    buffer_pack(request, selection->jobs, selection->job_count * sizeof *selection->jobs);
}

static void release_condition(slurmdb_job_cond_t *condition)
{
    release_list(&condition->cluster_list);
    release_list(&condition->step_list);
    release_list(&condition->state_list);
    free(condition->used_nodes);
}

static slurm_list list_of(char *text)
{
    slurm_list list = slurm_list_create(free);
    slurm_list_append(list, text);
    return list;
}

/* With these states slurmdbd selects by the end, for which its table has an index. */
static slurm_list final_states(void)
{
    slurm_list list = list_of(xprintf("%u", (unsigned)JOB_REQUEUE));
    slurm_list_append(list, xprintf("%u", (unsigned)JOB_RESIZING));
    for (unsigned state = JOB_COMPLETE; state < JOB_END; state++)
        slurm_list_append(list, xprintf("%u", state));
    return list;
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

static slurmdb_job_cond_t unpack_condition(struct buffer *request)
{
    struct job_selection selection;
    buffer_unpack(request, &selection, sizeof selection);
    slurmdb_job_cond_t condition = {
        /* Without a cluster, the database would search all that it serves. */
        .cluster_list = list_of(buffer_unpack_text(request)),
        .step_list = selection.job_count ? slurm_list_create(free) : NULL,
        .state_list = selection.has_state   ? list_of(xprintf("%u", selection.state))
                      : selection.has_ended ? final_states()
                                            : NULL,
        .usage_start = selection.from,
        .usage_end = selection.to,
        .db_flags = SLURMDB_JOB_FLAG_NOTSET,
        .flags = JOBCOND_FLAG_DUP | JOBCOND_FLAG_NO_STEP | JOBCOND_FLAG_NO_TRUNC |
                 JOBCOND_FLAG_NO_WHOLE_HETJOB | JOBCOND_FLAG_NO_DEFAULT_USAGE,
    };
    AUTO_FREE char *node = buffer_unpack_text(request);
    condition.used_nodes = node[0] ? xstrdup(node) : NULL;
    for (size_t i = 0; i < selection.job_count; i++) {
        uint32_t job;
        buffer_unpack(request, &job, sizeof job);
        select_job(&condition, selection.array_job ?: job, selection.array_job ? job : NO_VAL);
    }
    return condition;
}

/* Every cluster has these ids. Memory is counted in MiB. */
enum { CPU_TRES = 1, MEMORY_TRES = 2 };

/* `list` is as in "1=8,2=4000,4=1", or NULL. Slurm's marks for "no value" count as 0. */
static uint64_t tres_count(const char *list, unsigned long id)
{
    for (const char *at = list; at; at = strchr(at, ',')) {
        char *end;
        at += *at == ',';
        if (strtoul(at, &end, 10) == id && *end == '=') {
            uint64_t count = strtoull(end + 1, NULL, 10);
            return count >> 40 ? 0 : count;
        }
    }
    return 0;
}

/* The row borrows the record's texts. */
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
        .suspended_seconds = record->suspended,
        .node_count = record->alloc_nodes,
        .cpus = (uint32_t)tres_count(record->tres_alloc_str, CPU_TRES),
        .memory_bytes = tres_count(record->tres_alloc_str, MEMORY_TRES) << 20,
        .state = record->state,
        .uid = record->uid,
        .sluid = SLUID_OF_RECORD(record),
        .cluster = record->cluster,
        .user = record->user,
        .account = record->account,
        .partition = record->partition,
        .nodes = record->nodes,
        .admin_comment = record->admin_comment,
        .system_comment = record->system_comment,
    };
}

int dbd_get_jobs(struct buffer *request, struct buffer *reply, struct error *err)
{
    AUTO(release_condition) slurmdb_job_cond_t condition = unpack_condition(request);
    AUTO(release_list) slurm_list records = slurmdb_jobs_get(connection, &condition);
    if (!records)
        return slurm_failure(err);
    for (slurmdb_job_rec_t *record; (record = slurm_list_pop(records));) {
        struct job_row row = row_of(record);
        job_row_pack(reply, &row);
        slurmdb_destroy_job_rec(record);
    }
    return 0;
}

int dbd_set_comment(struct buffer *request, struct buffer *reply, struct error *err)
{
    AUTO(release_condition) slurmdb_job_cond_t condition = unpack_condition(request);
    bool system_field;
    buffer_unpack(request, &system_field, sizeof system_field);
    AUTO_FREE char *comment = buffer_unpack_text(request);
    slurmdb_job_rec_t change = {.derived_ec = NO_VAL};
    *(system_field ? &change.system_comment : &change.admin_comment) = comment;
    AUTO(release_list) slurm_list changed = slurmdb_job_modify(connection, &condition, &change);
    return changed ? 0 : slurm_failure(err);
}
