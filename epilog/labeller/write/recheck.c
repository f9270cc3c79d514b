#include "epilog/labeller/write/recheck.h"

#include <math.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/comment/run_comment.h"
#include "common/slurm/comment_writes.h"
#include "common/spool/log.h"
#include "common/spool/spool_file.h"
#include "epilog/labeller/write/recheck_json.h"

enum { MAX_PER_QUERY = 100 };
/* The first that is due waits this much longer, as a part of `recheck_wait`, for others to join. */
static const double GATHERING = 0.1;
static const double FAULT_PAUSE = 30;

/* The rechecks that share one query. */
struct recheck_batch {
    struct recheck rechecks[MAX_PER_QUERY];
    const char *names[MAX_PER_QUERY];
    uint32_t jobs[MAX_PER_QUERY];
    size_t count;
};

static void batch_free(struct recheck_batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        json_struct_free(&RECHECK_JSON, &batch->rechecks[i]);
}

void recheck_schedule(const struct node *node, const struct job_row *row,
                      const struct comment *ours)
{
    if (node->settings.recheck_wait == 0 || node->settings.comment_field == FIELD_NONE)
        return;
    struct recheck recheck = {.format = SPOOL_FORMAT,
                              .cluster = row->cluster,
                              .start = row->start,
                              .end = SOME_INTEGER(row->end),
                              .text = ours->text};
    AUTO_JSON json_object *json = json_struct_write(&RECHECK_JSON, &recheck);
    const char *line = json_line(json);
    /* Two runs of one job may be written in the same millisecond. */
    struct path path;
    long long milliseconds = (long long)(wall_now() * 1000);
    do
        path = spool_path(node, RECHECKS, path_of("%u-%lld", row->job, milliseconds++).text);
    while (access(path.text, F_OK) == 0);
    struct error err;
    if (replace_file_unsynced(path.text, line, strlen(line), 0600, &err) < 0)
        log_problem(node, "%s", err.text);
}

/* A correction may have replaced our text meanwhile, and stays. */
static bool was_overwritten(const struct job_row *row, const char *text)
{
    bool has_any = comment_has_ours(row->admin_comment) || comment_has_ours(row->system_comment);
    return !has_any || nodes_in_comment(row) < comment_nodes_reported(text);
}

/* The rows of a resized job share their start. */
static bool is_about(const struct recheck *recheck, const struct job_row *row)
{
    return row->start == recheck->start && (!recheck->end.is_set || row->end == recheck->end.value);
}

/* Returns the run's row if its comment needs `change`, and otherwise NULL. */
static const struct job_row *find_overwritten(const struct node *node, uint32_t job,
                                              const struct recheck *recheck,
                                              const struct job_rows *rows,
                                              struct comment_change *change)
{
    struct comment ours;
    SET_TEXT(ours.text, recheck->text);
    for (const struct job_row *row = rows->rows; row < rows->rows + rows->count; row++) {
        if (row->job != job || !is_about(recheck, row) || !row->is_final ||
            !comment_has_ours(ours.text) || !was_overwritten(row, ours.text))
            continue;
        *change = comment_change_to(&node->settings, row, &ours);
        if (change->field)
            return row;
    }
    return NULL;
}

static void restore(const struct node *node, struct accounting *accounting,
                    const struct recheck_batch *batch, const struct job_rows *rows)
{
    struct comment_change changes[MAX_PER_QUERY] = {0};
    AUTO_FREE struct comment_write *writes = xcalloc(batch->count, sizeof *writes);
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const struct job_row *row =
            find_overwritten(node, batch->jobs[i], &batch->rechecks[i], rows, &changes[i]);
        if (row)
            writes[count++] =
                (struct comment_write){row, changes[i].is_system, .text = changes[i].field};
    }
    comment_writes_make(accounting, writes, count);
    const struct comment_write *next = writes;
    for (size_t i = 0; i < batch->count; i++) {
        const struct comment_write *write = changes[i].field ? next++ : NULL;
        if (write && write->is_written)
            log_info(node, "job %u: its label had been overwritten, and is written again",
                     batch->jobs[i]);
        if (write && !write->is_written)
            log_problem(node, "%s; labels wait in the spool", write->err.text);
        else
            unlink(spool_path(node, RECHECKS, batch->names[i]).text);
        comment_change_free(&changes[i]);
    }
}

static void check_batch(const struct node *node, struct accounting *accounting,
                        const struct recheck_batch *batch)
{
    const char *cluster = "";
    for (size_t i = 0; i < batch->count && !cluster[0]; i++)
        cluster = batch->rechecks[i].cluster;
    struct error err;
    AUTO(job_rows_free) struct job_rows rows = {0};
    int result = cluster[0]
                     ? accounting_find(accounting, cluster, batch->jobs, batch->count, &rows, &err)
                     : 0;
    if (result == 0)
        restore(node, accounting, batch, &rows);
    else
        log_problem(node, "%s; labels wait in the spool", err.text);
}

/* Returns whether the file is still of use. Lowers `retry` if a later try may do better. */
static bool add_to_batch(const struct node *node, const char *name, bool has_expired,
                         struct recheck_batch *batch, double *retry)
{
    struct path path = spool_path(node, RECHECKS, name);
    struct error err;
    AUTO_JSON json_object *json = NULL;
    enum file_state state = spool_load(path.text, &json, &err);
    *retry = fmin(*retry, spool_report(node, state, &err));
    if (state == FILE_DAMAGED || (state == FILE_SOUND && has_expired))
        unlink(path.text);
    if (state != FILE_SOUND || has_expired)
        return false;
    json_struct_read(&RECHECK_JSON, json, &batch->rechecks[batch->count]);
    batch->jobs[batch->count] = spool_parse_name(name).job;
    batch->names[batch->count++] = name;
    return true;
}

/* The clock may have been set back. */
static double age_of(const char *name, double now)
{
    return fabs(now - spool_parse_name(name).ended);
}

/* Returns the seconds until a query is due. It goes by the names, so that no file is read twice. */
static double time_left(const struct listing *files, double now, double wait)
{
    double oldest = -INFINITY;
    size_t due = 0;
    for (size_t i = 0; i < files->count; i++) {
        double age = age_of(files->entries[i]->d_name, now);
        oldest = fmax(oldest, age);
        due += age >= wait;
    }
    return due >= MAX_PER_QUERY ? 0 : wait * (1 + GATHERING) - oldest;
}

double recheck_poll(const struct node *node, struct slurmdbd_pacing *slurmdbd, double *paused_until)
{
    if (monotonic_now() < *paused_until)
        return *paused_until - monotonic_now();
    AUTO(listing_free) struct listing files = spool_list(node, RECHECKS);
    AUTO(batch_free) struct recheck_batch due = {0};
    double now = wall_now(), wait = node->settings.recheck_wait, oldest = -INFINITY;
    double retry = spool_report_listing(node, RECHECKS, &files);
    double left = time_left(&files, now, wait);
    if (left > 0)
        return fmin(retry, left);
    for (size_t i = 0; i < files.count && due.count < MAX_PER_QUERY; i++) {
        const char *name = files.entries[i]->d_name;
        double age = age_of(name, now);
        bool has_expired = !spool_parse_name(name).job || age > GIVE_UP_SECONDS;
        if ((age < wait && !has_expired) || add_to_batch(node, name, has_expired, &due, &retry))
            oldest = fmax(oldest, age);
    }
    left = wait * (1 + GATHERING) - oldest;
    if ((left > 0 && due.count < MAX_PER_QUERY) || !due.count)
        return fmin(retry, left);
    check_batch(node, &slurmdbd->accounting, &due);
    /* A fault, also one of the spool, must not make this node ask again and again. */
    bool is_done = true;
    for (size_t i = 0; i < due.count; i++)
        is_done &= access(spool_path(node, RECHECKS, due.names[i]).text, F_OK) < 0;
    *paused_until = is_done ? 0 : monotonic_now() + fmax(wait, FAULT_PAUSE);
    return 0;
}
