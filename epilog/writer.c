#include "epilog/writer.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/node/log.h"
#include "common/node/spool.h"
#include "epilog/delivery.h"
#include "epilog/merge.h"
#include "epilog/publish.h"

static const double NODES_WAIT = 5;
static const double SHORTEST_PAUSE = 0.5, LONGEST_PAUSE = 120;
/* Between the controller's clock and a node's. */
static const double CLOCK_SLACK = 5, WIDEST_GAP = 600;
/* For the rest of a row, or the row of a later run, to reach the database. */
static const double ROW_WAIT = 30;
enum { JOBS_PER_QUERY = 100, USED_KEPT_SECONDS = 86400, SWEEP_SECONDS = 600 };

struct pending {
    uint32_t job;
    double since, due, first_answer; /* monotonic */
    time_t archived_start; /* the run, and how many of its summaries are in the archive already */
    size_t archived;
    json_object *summaries; /* only within write_labels(); each has its "file" added */
};

static bool is_new(const char *file)
{
    return fnmatch("*.new", file, 0) == 0;
}

static struct path job_directory(const struct node *node, uint32_t job)
{
    return spool_path(node, RUNS, path_of("%u", job).text);
}

/* Gives whether the job has new summaries, and removes those that are too old. */
static bool survey_job(const struct node *node, uint32_t job, bool sweep)
{
    struct path directory = job_directory(node, job);
    AUTO(listing_free) struct listing files = list_directory(directory.text);
    bool any_new = false;
    for (size_t i = 0; i < files.count; i++) {
        struct path path = path_of("%s/%s", directory.text, files.entries[i]->d_name);
        bool fresh = is_new(path.text);
        struct stat status;
        bool expired = sweep && stat(path.text, &status) == 0 &&
                       time(NULL) - status.st_mtime > (fresh ? GIVE_UP_SECONDS : USED_KEPT_SECONDS);
        if (expired && fresh)
            log_problem(node, "giving up a summary: %s", path.text);
        if (expired)
            unlink(path.text);
        any_new |= fresh && !expired;
    }
    if (!files.count)
        remove_tree(directory.text);
    return any_new;
}

static void find_pending(struct writer *writer, const struct node *node, double now)
{
    AUTO(listing_free) struct listing jobs = spool_list(node, RUNS);
    struct writer next = {.swept_at = writer->swept_at};
    bool sweep = writer->swept_at == 0 || now - writer->swept_at > SWEEP_SECONDS;
    next.swept_at = sweep ? now : writer->swept_at;
    for (size_t i = 0; i < jobs.count; i++) {
        uint32_t job = spool_parse_name(jobs.entries[i]->d_name).job;
        if (!job || !survey_job(node, job, sweep))
            continue;
        /* No row is final the moment that its job ends. */
        struct pending *pending = APPEND(next.pending, next.count);
        *pending = (struct pending){.job = job, .since = now, .due = now + SHORTEST_PAUSE};
        for (size_t j = 0; j < writer->count; j++)
            if (writer->pending[j].job == job)
                *pending = writer->pending[j];
    }
    free(writer->pending);
    *writer = next;
}

static json_object *load_summaries(const struct node *node, uint32_t job)
{
    struct path directory = job_directory(node, job);
    AUTO(listing_free) struct listing files = list_directory(directory.text);
    json_object *summaries = json_object_new_array();
    for (size_t i = 0; i < files.count; i++) {
        struct path path = path_of("%s/%s", directory.text, files.entries[i]->d_name);
        struct error err;
        json_object *summary = json_load(path.text, SPOOL_FORMAT, &err);
        if (summary && json_text(summary, "cluster")[0]) {
            json_object_object_add(summary, "file", json_object_new_string(path.text));
            json_object_array_add(summaries, summary);
            continue;
        }
        log_problem(node, "giving up a summary: %s", summary ? path.text : err.text);
        json_object_put(summary);
        unlink(path.text);
    }
    return summaries;
}

/* The run that lies nearest in time to the summary, once its row is ready. If none overlaps it,
 * then the right row has yet to arrive, or this node's clock is off: only waiting tells which. */
static const struct job_row *row_of_summary(const struct job_rows *rows, json_object *summary,
                                            bool waited)
{
    double ended = json_number(summary, "ended"), began = json_number(summary, "first_task");
    began = began > 0 ? began : ended;
    const struct job_row *found = NULL;
    double gap = INFINITY;
    for (const struct job_row *row = rows->rows; row < rows->rows + rows->count; row++) {
        if (row->job != json_number(summary, "job") || !row->start)
            continue;
        double before = row->end ? began - (double)row->end : 0;
        double own_gap = fmax(0, fmax((double)row->start - ended, before));
        bool ends_nearer =
            found && fabs((double)row->end - ended) < fabs((double)found->end - ended);
        if (own_gap < gap || (own_gap == gap && (ends_nearer || !row->end))) {
            found = row;
            gap = own_gap;
        }
    }
    if (!found || !found->is_final)
        return NULL;
    return (waited ? gap <= WIDEST_GAP : found->is_whole && gap <= CLOCK_SLACK) ? found : NULL;
}

static void retire(json_object *summaries, bool keep)
{
    FOR_JSON_ARRAY (summary, summaries) {
        const char *file = json_text(summary.value, "file");
        if (!keep)
            unlink(file);
        else if (is_new(file))
            rename(file, path_of("%.*s.used", (int)(strlen(file) - strlen(".new")), file).text);
    }
}

static int write_run(const struct node *node, struct accounting *accounting,
                     struct pending *pending, const struct job_row *row, json_object *summaries,
                     struct error *err)
{

    AUTO_JSON json_object *record = merge_summaries(row, summaries);
    bool complete = json_length(json_member(record, "nodes")) >= row->node_count;
    if (!complete && monotonic_now() < pending->since + NODES_WAIT)
        return 0;
    if (!is_outdone(row, record)) {
        if (pending->archived_start != row->start || pending->archived != json_length(summaries))
            publish_record(node, record);
        pending->archived_start = row->start;
        pending->archived = json_length(summaries);
        if (publish_comment(node, accounting, row, record, err) < 0)
            return -1;
    }
    retire(summaries, !complete);
    return 0;
}

static void write_job(const struct node *node, struct accounting *accounting,
                      struct pending *pending, const struct job_rows *rows)
{
    if (rows->count && pending->first_answer == 0)
        pending->first_answer = monotonic_now();
    bool waited = monotonic_now() > pending->first_answer + ROW_WAIT;
    for (const struct job_row *row = rows->rows; row < rows->rows + rows->count; row++) {
        if (row->job != pending->job)
            continue;
        AUTO_JSON json_object *of_run = json_object_new_array();
        bool any_new = false;
        FOR_JSON_ARRAY (summary, pending->summaries) {
            if (row_of_summary(rows, summary.value, waited) != row)
                continue;
            json_object_array_add(of_run, json_object_get(summary.value));
            any_new |= is_new(json_text(summary.value, "file"));
        }
        struct error err;
        if (any_new && write_run(node, accounting, pending, row, of_run, &err) < 0)
            log_problem(node, "%s", err.text);
    }
}

/* One query serves all the jobs. */
static void write_batch(const struct node *node, struct pending **batch, size_t count)
{
    uint32_t jobs[JOBS_PER_QUERY];
    const char *cluster = "";
    for (size_t i = 0; i < count; i++) {
        jobs[i] = batch[i]->job;
        batch[i]->summaries = load_summaries(node, jobs[i]);
        FOR_JSON_ARRAY (summary, batch[i]->summaries)
            cluster = json_text(summary.value, "cluster");
    }
    AUTO(accounting_close) struct accounting accounting = {0};
    AUTO(job_rows_free) struct job_rows rows = {0};
    struct error err;
    if (cluster[0] && accounting_find(&accounting, cluster, jobs, count, &rows, &err) < 0)
        log_problem(node, "%s; labels wait in the spool", err.text);
    for (size_t i = 0; i < count; i++) {
        write_job(node, &accounting, batch[i], &rows);
        json_object_put(batch[i]->summaries);
        double now = monotonic_now();
        batch[i]->due =
            now + fmin(fmax((now - batch[i]->since) / 10, SHORTEST_PAUSE), LONGEST_PAUSE);
    }
}

static double next_due(const struct writer *writer)
{
    double due = INFINITY;
    for (size_t i = 0; i < writer->count; i++)
        due = fmin(due, writer->pending[i].due);
    return due;
}

double write_labels(struct writer *writer, const struct node *node)
{
    double now = monotonic_now();
    find_pending(writer, node, now);
    if (next_due(writer) > now)
        return next_due(writer) - now;
    /* Jobs that are nearly due come along, so that a busy node asks twice a second at most. */
    struct pending *batch[JOBS_PER_QUERY];
    size_t count = 0;
    for (size_t i = 0; i < writer->count && count < JOBS_PER_QUERY; i++)
        if (writer->pending[i].due <= now)
            batch[count++] = &writer->pending[i];
    for (size_t i = 0; i < writer->count && count < JOBS_PER_QUERY; i++)
        if (writer->pending[i].due > now && writer->pending[i].due < now + SHORTEST_PAUSE)
            batch[count++] = &writer->pending[i];
    write_batch(node, batch, count);
    find_pending(writer, node, monotonic_now());
    return next_due(writer) - monotonic_now();
}
