#include "cli/annotator/past_runs.h"

#include <string.h>

#include "common/base/alloc.h"
#include "common/base/scope.h"
#include "common/progress/progress.h"
#include "common/slurm/nodelist.h"

/* slurmdbd refuses answers that are too large, and sites limit the range too. */
enum { QUERY_SECONDS = 86400, QUERY_JOBS = 500 };

/* The rows of a resized job share their start. */
static time_t resized_at(const struct job_row *row)
{
    return row->is_resized ? row->end : 0;
}

static int by_job_and_start(const void *a, const void *b)
{
    const struct job_row *p = ((const struct past_run *)a)->row;
    const struct job_row *q = ((const struct past_run *)b)->row;
    if (p->job != q->job)
        return p->job < q->job ? -1 : 1;
    if (p->start != q->start)
        return p->start < q->start ? -1 : 1;
    return (resized_at(p) > resized_at(q)) - (resized_at(p) < resized_at(q));
}

struct node_allocation {
    struct past_node *node;
    uint32_t job;
    time_t start, end;
};

static int by_node_and_time(const void *a, const void *b)
{
    const struct node_allocation *p = a, *q = b;
    int order = strcmp(p->node->name, q->node->name);
    if (order || p->start != q->start)
        return order ? order : p->start < q->start ? -1 : 1;
    return (p->end > q->end) - (p->end < q->end);
}

/* It is enough to compare each allocation of a node with the earlier one that ends last. Any other
 * earlier allocation that overlaps it also overlaps that one, and so is already marked. */
static void find_shared_nodes(const struct past_runs *past, time_t now)
{
    AUTO_FREE struct node_allocation *allocations = NULL;
    size_t count = 0;
    for (const struct past_run *run = past->runs; run < past->runs + past->count; run++)
        for (size_t i = 0; i < run->node_count; i++)
            *APPEND(allocations, count) = (struct node_allocation){
                &run->nodes[i], run->row->job, run->row->start, run->row->end ?: now + 1};
    if (count)
        qsort(allocations, count, sizeof *allocations, by_node_and_time);
    for (size_t i = 1, longest = 0; i < count; i++) {
        bool same_node = strcmp(allocations[i].node->name, allocations[longest].node->name) == 0;
        if (same_node && allocations[i].job != allocations[longest].job &&
            allocations[i].start < allocations[longest].end)
            allocations[i].node->is_shared = allocations[longest].node->is_shared = true;
        if (!same_node || allocations[i].end > allocations[longest].end)
            longest = i;
    }
}

static void add_node(void *context, const char *name)
{
    struct past_run *run = context;
    APPEND(run->nodes, run->node_count)->name = xstrdup(name);
}

/* A run may be in several answers. */
static void keep_each_once(struct past_runs *past)
{
    size_t kept = 0;
    if (past->count)
        qsort(past->runs, past->count, sizeof *past->runs, by_job_and_start);
    for (size_t i = 0; i < past->count; i++)
        if (!kept || by_job_and_start(&past->runs[kept - 1], &past->runs[i]) != 0)
            past->runs[kept++] = past->runs[i];
    past->count = kept;
}

static void share_text(struct past_runs *past, char **text)
{
    AUTO_FREE char *own = *text;
    size_t size = strlen(own) + 1;
    *text = memcpy(text_map_put(&past->texts, own, size), own, size);
}

/* A million rows must fit into memory, so a row keeps only a comment for itself. */
static void shrink_row(struct past_runs *past, struct job_row *row, bool keeps_nodes)
{
    if (!keeps_nodes)
        row->nodes[0] = '\0';
    char **texts[] = {&row->cluster, &row->user, &row->account, &row->partition, &row->nodes};
    for (size_t i = 0; i < COUNT(texts); i++)
        share_text(past, texts[i]);
    if (!row->admin_comment[0])
        share_text(past, &row->admin_comment);
    if (!row->system_comment[0])
        share_text(past, &row->system_comment);
}

/* Takes the rows out of `answer`. */
static void add_answer(struct past_runs *past, struct job_rows *answer, time_t since,
                       bool keeps_nodes)
{
    struct job_rows *batch = APPEND(past->batches, past->batch_count);
    *batch =
        (struct job_rows){xcopy(answer->rows, answer->count, sizeof *answer->rows), answer->count};
    answer->count = 0;
    for (struct job_row *row = batch->rows; row < batch->rows + batch->count; row++) {
        shrink_row(past, row, keeps_nodes);
        if (row->start)
            *APPEND(past->runs, past->count) =
                (struct past_run){.row = row, .is_wanted = row->is_final && row->end >= since};
    }
}

static struct progress begin_reading(const char *unit, uint64_t total)
{
    return progress_begin("reading jobs from slurmdbd", unit, total);
}

int past_runs_read_with_nodes(struct past_runs *past, struct paced_database *database,
                              const char *cluster, time_t since, struct error *err)
{
    *past = (struct past_runs){0};
    struct progress progress = begin_reading("days", 0);
    /* A run's neighbours may have ended before `since`, so this goes back to the earliest start. */
    time_t now = time(NULL), earliest = since;
    for (time_t to = now + 1; to > earliest && to > QUERY_SECONDS; to -= QUERY_SECONDS) {
        AUTO(job_rows_free) struct job_rows answer;
        if (accounting_between(paced_database_wait(database), cluster, to - QUERY_SECONDS, to,
                               &answer, err) < 0)
            return -1;
        size_t before = past->count;
        add_answer(past, &answer, since, true);
        for (size_t i = before; i < past->count; i++)
            if (past->runs[i].is_wanted && past->runs[i].row->start < earliest)
                earliest = past->runs[i].row->start;
        progress_add(&progress, 1);
    }
    keep_each_once(past);
    for (size_t i = 0; i < past->count; i++)
        nodelist_visit(past->runs[i].row->nodes, add_node, &past->runs[i]);
    find_shared_nodes(past, now);
    return 0;
}

int past_runs_read(struct past_runs *past, struct paced_database *database, const char *cluster,
                   time_t since, struct error *err)
{
    *past = (struct past_runs){0};
    /* The controller's clock may be ahead of ours. */
    time_t last = time(NULL) + QUERY_SECONDS / 2;
    since = since > 0 ? since : 1;
    struct progress progress =
        begin_reading("days", last < since ? 0 : (uint64_t)(last - since) / QUERY_SECONDS + 1);
    for (time_t from = since; from <= last; from += QUERY_SECONDS) {
        AUTO(job_rows_free) struct job_rows answer;
        if (accounting_ended_between(paced_database_wait(database), cluster, from,
                                     from + QUERY_SECONDS - 1, &answer, err) < 0)
            return -1;
        add_answer(past, &answer, since, false);
        progress_add(&progress, 1);
    }
    keep_each_once(past);
    return 0;
}

int past_runs_read_named(struct past_runs *past, struct paced_database *database,
                         const char *cluster, time_t since, const struct run_key *keys,
                         size_t count, struct error *err)
{
    *past = (struct past_runs){0};
    struct progress progress = begin_reading("jobs", count);
    for (size_t first = 0; first < count; first += QUERY_JOBS) {
        uint32_t jobs[QUERY_JOBS];
        size_t job_count = 0;
        for (; job_count < QUERY_JOBS && first + job_count < count; job_count++)
            jobs[job_count] = keys[first + job_count].job;
        AUTO(job_rows_free) struct job_rows answer;
        if (accounting_find(paced_database_wait(database), cluster, jobs, job_count, &answer, err) <
            0)
            return -1;
        add_answer(past, &answer, since, false);
        progress_add(&progress, job_count);
    }
    keep_each_once(past);
    for (size_t i = 0; i < past->count; i++)
        past->runs[i].is_wanted = false;
    for (size_t i = 0; i < count; i++) {
        struct past_run *run = past_runs_find(past, keys[i]);
        if (run)
            run->is_wanted = run->row->is_final && run->row->end >= since;
    }
    return 0;
}

static void batch_free(struct job_rows *batch)
{
    for (struct job_row *row = batch->rows; row < batch->rows + batch->count; row++) {
        if (row->admin_comment[0])
            free(row->admin_comment);
        if (row->system_comment[0])
            free(row->system_comment);
    }
    free(batch->rows);
}

void past_runs_free(struct past_runs *past)
{
    for (struct past_run *run = past->runs; run < past->runs + past->count; run++) {
        for (size_t i = 0; i < run->node_count; i++)
            free(run->nodes[i].name);
        free(run->nodes);
    }
    for (size_t i = 0; i < past->batch_count; i++)
        batch_free(&past->batches[i]);
    text_map_free(&past->texts);
    free(past->batches);
    free(past->runs);
}

struct past_run *past_runs_find(const struct past_runs *past, struct run_key key)
{
    struct job_row row = {.job = key.job, .start = key.start, .end = key.end, .is_resized = true};
    struct past_run sought = {.row = &row}, *found = NULL;
    for (int tries = 0; past->count && !found && tries < 2; tries++, row.is_resized = false)
        found = bsearch(&sought, past->runs, past->count, sizeof sought, by_job_and_start);
    return found;
}
