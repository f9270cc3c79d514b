#include "common/slurm/comment_writes.h"

#include <string.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/base/scope.h"
#include "common/slurm/dbd_calls.h"

static const double MAX_TRANSACTION_SECONDS = 0.1, MAX_SECONDS = 30;
static const char ACTION[] = "write a comment to";

enum write_state { WRITE_DUE, WRITE_IN_CALL, WRITE_UNCOMMITTED, WRITE_COMMITTED, WRITE_FAILED };

struct writing {
    struct accounting *accounting;
    struct comment_write *writes;
    enum write_state *states;
    size_t count;
    bool is_one_by_one; /* A call has failed, so each write now gets a transaction of its own. */
    bool is_open;       /* A transaction has changed rows, since the monotonic time below. */
    double opened_at;
};

/* `cause` is given for WRITE_FAILED. */
static void move_all(struct writing *writing, enum write_state from, enum write_state to,
                     const struct error *cause)
{
    for (size_t i = 0; i < writing->count; i++) {
        if (writing->states[i] != from)
            continue;
        writing->states[i] = to;
        if (to == WRITE_FAILED)
            writing->writes[i].err = *cause;
    }
}

static void commit(struct writing *writing)
{
    if (!writing->is_open)
        return;
    struct error err;
    int result = accounting_call(writing->accounting, ACTION, dbd_commit, NULL, NULL, &err);
    move_all(writing, WRITE_UNCOMMITTED, result == 0 ? WRITE_COMMITTED : WRITE_FAILED, &err);
    writing->is_open = writing->accounting->has_snapshot = false;
}

/* A call has one state and one range of times for all its jobs. With any wider range, it could
 * select another run of a requeued job. */
static bool can_share_call(const struct comment_write *a, const struct comment_write *b)
{
    return !a->is_recent && !b->is_recent && a->row->end == b->row->end &&
           a->row->state == b->row->state && a->row->array_job == b->row->array_job &&
           a->is_system == b->is_system && strcmp(a->text, b->text) == 0;
}

/* Makes the call for the write `first`, and for the later ones that can share it. Returns whether
 * it has succeeded. */
static bool modify(struct writing *writing, size_t first)
{
    const struct comment_write *write = &writing->writes[first];
    AUTO_FREE uint32_t *ids = xcalloc(writing->count, sizeof *ids);
    /* An array's raw id would select its siblings too, and an id alone every run of a job. */
    struct job_selection selection = {.cluster = write->row->cluster,
                                      .jobs = ids,
                                      .array_job = write->row->array_job,
                                      .has_state = true,
                                      .state = write->row->state,
                                      .from = write->row->end,
                                      .to = write->row->end};
    for (size_t i = first; i < (writing->is_one_by_one ? first + 1 : writing->count); i++) {
        const struct comment_write *other = &writing->writes[i];
        if (i != first && (writing->states[i] != WRITE_DUE || !can_share_call(write, other)))
            continue;
        ids[selection.job_count++] =
            other->row->array_job ? other->row->array_task : other->row->job;
        writing->states[i] = WRITE_IN_CALL;
    }
    AUTO(buffer_free) struct buffer request = {0};
    job_selection_pack(&request, &selection);
    buffer_pack(&request, &write->is_system, sizeof write->is_system);
    buffer_pack_text(&request, write->text);
    struct error err;
    if (!writing->is_open)
        writing->opened_at = monotonic_now();
    writing->is_open =
        accounting_call(writing->accounting, ACTION, dbd_set_comment, &request, NULL, &err) == 0;
    if (writing->is_open) {
        move_all(writing, WRITE_IN_CALL, WRITE_UNCOMMITTED, NULL);
        return true;
    }
    /* The failure has closed the connection, and that has undone the whole transaction. */
    move_all(writing, WRITE_UNCOMMITTED, WRITE_DUE, NULL);
    move_all(writing, WRITE_IN_CALL, selection.job_count > 1 ? WRITE_DUE : WRITE_FAILED, &err);
    return false;
}

static void modify_and_commit(struct writing *writing)
{
    double deadline = monotonic_now() + MAX_SECONDS;
    struct error err = {"slurmdbd is too slow to take more comments now"};
    for (size_t next = 0; next < writing->count && monotonic_now() < deadline;) {
        size_t i = next++;
        if (writing->states[i] != WRITE_DUE)
            continue;
        if (writing->is_one_by_one || writing->writes[i].is_recent ||
            monotonic_now() > writing->opened_at + MAX_TRANSACTION_SECONDS)
            commit(writing);
        if (accounting_connect(writing->accounting, &err) < 0)
            break;
        if (!modify(writing, i)) {
            writing->is_one_by_one = true;
            next = 0;
        }
    }
    commit(writing);
    move_all(writing, WRITE_DUE, WRITE_FAILED, &err);
}

static const struct job_row *find_run(const struct job_rows *rows, const struct job_row *run)
{
    for (const struct job_row *row = rows->rows; row < rows->rows + rows->count; row++)
        if (row->job == run->job && row->end == run->end && row->state == run->state)
            return row;
    return NULL;
}

/* slurmdbd reports success also for a commit that has failed, and for a transaction that the
 * database has undone. Returns the number of comments that are written. */
static size_t read_back(const struct writing *writing)
{
    AUTO_FREE uint32_t *jobs = xcalloc(writing->count, sizeof *jobs);
    size_t count = 0, written = 0;
    for (size_t i = 0; i < writing->count; i++)
        if (writing->states[i] == WRITE_COMMITTED)
            jobs[count++] = writing->writes[i].row->job;
    AUTO(job_rows_free) struct job_rows rows;
    struct error err;
    int result = accounting_find(writing->accounting, writing->writes[0].row->cluster, jobs, count,
                                 &rows, &err);
    for (size_t i = 0; i < writing->count; i++) {
        struct comment_write *write = &writing->writes[i];
        const struct job_row *row = find_run(&rows, write->row);
        bool is_committed = writing->states[i] == WRITE_COMMITTED;
        write->is_written =
            is_committed && row &&
            strcmp(write->is_system ? row->system_comment : row->admin_comment, write->text) == 0;
        written += write->is_written;
        if (is_committed && !row && result < 0)
            write->err = err;
        else if (is_committed && !write->is_written)
            error_set(&write->err, "job %u: its comment was not stored, or was overwritten at once",
                      write->row->job);
    }
    return written;
}

void comment_writes_make(struct accounting *accounting, struct comment_write *writes, size_t count)
{
    if (!count)
        return;
    AUTO_FREE enum write_state *states = xcalloc(count, sizeof *states);
    struct writing writing = {accounting, writes, states, .count = count};
    modify_and_commit(&writing);
    size_t written = read_back(&writing);
    accounting->comments += written;
    /* One bad job is no reason to leave slurmdbd alone. */
    accounting->has_failed &= !written;
}
