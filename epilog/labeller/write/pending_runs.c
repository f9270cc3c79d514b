#include "epilog/labeller/write/pending_runs.h"

#include <math.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/os/backoff.h"
#include "common/spool/log.h"
#include "epilog/labeller/summarise/summariser_calls.h"
#include "epilog/labeller/write/match_run.h"

static const struct backoff ASKING = {.shortest = 0.5, .longest = 120, .factor = 0.1};
/* For the rest of a row, or the row of a later run, to reach the database. */
static const double ROW_WAIT = 30;
/* So long after a job's end, slurmctld has reported its last step, and slurmdbd has committed that.
 * It is also the time for which a busy node gathers jobs. */
static const double SETTLING = 2;
/* A node with so many waiting jobs counts as busy. */
enum { BUSY_JOBS = 4, SWEEP_SECONDS = 600 };

/* Times are monotonic. */
struct pending_job {
    uint32_t job;
    double due, first_answer;
    bool was_tried; /* It has been tried since its directory was last read. */
    struct write_progress progress;
};

void pending_runs_free(struct pending_runs *pending)
{
    free(pending->jobs);
}

static int compare_ids(const void *a, const void *b)
{
    uint32_t x = ((const struct pending_job *)a)->job, y = ((const struct pending_job *)b)->job;
    return (x > y) - (x < y);
}

static bool is_busy(const struct pending_runs *pending)
{
    return pending->count >= BUSY_JOBS;
}

/* A job that has settled can share a transaction with others. */
static double due_time(const struct pending_runs *pending, const struct pending_job *job)
{
    return is_busy(pending) ? fmax(job->due, job->progress.settled_at) : job->due;
}

/* Brings the list up to date with the spool. Returns the seconds until a job is due, or until the
 * spool is worth another try after a fault. */
static double find_jobs(struct pending_runs *pending, const struct node *node)
{
    AUTO(listing_free) struct listing names = spool_list(node, RUNS);
    if (names.failure)
        return spool_report_listing(node, RUNS, &names);
    double now = monotonic_now();
    bool sweeps = pending->swept_at == 0 || now - pending->swept_at > SWEEP_SECONDS;
    struct pending_runs next = {.swept_at = sweeps ? now : pending->swept_at,
                                .gathers_until = pending->gathers_until};
    for (size_t i = 0; i < names.count; i++) {
        uint32_t job = spool_parse_name(names.entries[i]->d_name).job;
        /* No row is final at the moment at which its job ends. */
        struct pending_job fresh = {job, .due = now + ASKING.shortest, .progress.since = now};
        const struct pending_job *known =
            pending->count
                ? bsearch(&fresh, pending->jobs, pending->count, sizeof fresh, compare_ids)
                : NULL;
        bool may_have_changed = sweeps || !known || known->was_tried;
        double last_end = 0;
        if (!job || (may_have_changed && !collected_summaries_sweep(node, job, sweeps, &last_end)))
            continue;
        fresh.progress.settled_at = now + SETTLING - fmax(0, wall_now() - last_end);
        struct pending_job *added = APPEND(next.jobs, next.count);
        *added = known ? *known : fresh;
        added->was_tried = false;
    }
    if (next.count)
        qsort(next.jobs, next.count, sizeof *next.jobs, compare_ids);
    pending_runs_free(pending);
    *pending = next;
    double due = INFINITY;
    for (size_t i = 0; i < pending->count; i++)
        due = fmin(due, due_time(pending, &pending->jobs[i]));
    return (is_busy(pending) ? fmax(due, pending->gathers_until) : due) - now;
}

/* Notes what slurmdbd has answered about the job. Returns whether its summaries are worth loading,
 * which they are not while match_run() would find no row for them. */
static bool take_answer(struct pending_job *job, const struct job_rows *rows)
{
    double now = monotonic_now();
    if (rows->count && job->first_answer == 0)
        job->first_answer = now;
    bool has_final = false, has_whole = false;
    for (const struct job_row *row = rows->rows; row < rows->rows + rows->count; row++) {
        has_final |= row->job == job->job && row->is_final;
        has_whole |= row->job == job->job && row->is_final && row->is_whole;
    }
    /* If slurmdbd is behind, the job's steps are as late as its end. */
    if (!has_final)
        job->progress.settled_at = now + SETTLING;
    return has_whole || now > job->progress.since + ROW_WAIT;
}

static void add_runs(struct run_batch *runs, const struct writer *writer, struct pending_job *job,
                     const struct collected_summaries *summaries, const struct job_rows *rows)
{
    bool has_waited = monotonic_now() > job->first_answer + ROW_WAIT;
    /* The job may have ended later on a node that has reported since. */
    for (size_t i = 0; i < summaries->count; i++)
        job->progress.settled_at =
            fmax(job->progress.settled_at,
                 monotonic_now() + SETTLING - summary_age(&summaries->items[i].head));
    /* A run's list only borrows its summaries. */
    AUTO_FREE struct collected_summary *items = xcalloc(summaries->count, sizeof *items);
    for (const struct job_row *row = rows->rows; row < rows->rows + rows->count; row++) {
        struct collected_summaries of_run = {.items = items, .has_all = summaries->has_all};
        bool has_new = false;
        for (size_t i = 0; i < summaries->count && row->job == job->job; i++) {
            if (match_run(rows, &summaries->items[i].head, has_waited) != row)
                continue;
            items[of_run.count++] = summaries->items[i];
            has_new |= summaries->items[i].is_new;
        }
        struct error err;
        if (has_new && run_batch_add(runs, writer, row, &of_run, &job->progress, &err) < 0)
            log_problem(writer->node, "%s", err.text);
    }
}

/* One query serves all the jobs. */
static void write_batch(const struct writer *writer, struct pending_job **batch, size_t count)
{
    struct slurmdbd_pacing *slurmdbd = writer->slurmdbd;
    AUTO_FREE uint32_t *ids = xcalloc(count, sizeof *ids);
    AUTO_FREE struct collected_summaries *summaries = xcalloc(count, sizeof *summaries);
    const char *cluster = NULL;
    size_t loaded = 0;
    for (size_t i = 0; i < count; i++) {
        ids[i] = batch[i]->job;
        if (cluster && cluster[0])
            continue;
        summaries[loaded++] = collected_summaries_load(writer->node, ids[i]);
        for (size_t j = 0; j < summaries[i].count && !(cluster && cluster[0]); j++)
            cluster = summaries[i].items[j].head.cluster;
    }
    AUTO(job_rows_free) struct job_rows rows = {0};
    struct error err;
    if (cluster && (!(cluster = slurmdbd_cluster(slurmdbd, cluster, &err)) ||
                    accounting_find(&slurmdbd->accounting, cluster, ids, count, &rows, &err) < 0))
        log_problem(writer->node, "%s; labels wait in the spool", err.text);
    struct run_batch runs = {0};
    struct unsaved_work work = unsaved_work_begin(writer->summariser);
    for (size_t i = 0, written = 0; i < count; i++) {
        if (take_answer(batch[i], &rows) && i >= loaded)
            summaries[i] = collected_summaries_load(writer->node, ids[i]);
        add_runs(&runs, writer, batch[i], &summaries[i], &rows);
        if (i + 1 < count && !unsaved_work_is_much(work, writer->summariser))
            continue;
        run_batch_write(&runs, writer);
        while (written <= i)
            collected_summaries_free(&summaries[written++]);
        work = unsaved_work_begin(writer->summariser);
    }
    for (size_t i = 0; i < count; i++) {
        double now = monotonic_now();
        batch[i]->due = now + backoff_pause(ASKING, now - batch[i]->progress.since);
        batch[i]->was_tried = true;
    }
}

static int compare_due_times(const void *a, const void *b)
{
    double x = (*(struct pending_job *const *)a)->due, y = (*(struct pending_job *const *)b)->due;
    return (x > y) - (x < y);
}

double pending_runs_poll(struct pending_runs *pending, const struct writer *writer)
{
    double wait = find_jobs(pending, writer->node);
    if (wait > 0)
        return wait;
    /* Jobs that are nearly due come along, so that a node asks twice a second at most. */
    double now = monotonic_now(), soon = is_busy(pending) ? now : now + ASKING.shortest;
    AUTO_FREE struct pending_job **batch = xcalloc(pending->count, sizeof(struct pending_job *));
    size_t count = 0, most = slurmdbd_jobs_per_round(&writer->node->settings);
    for (size_t i = 0; i < pending->count; i++)
        if (due_time(pending, &pending->jobs[i]) <= soon)
            batch[count++] = &pending->jobs[i];
    qsort(batch, count, sizeof(struct pending_job *), compare_due_times);
    write_batch(writer, batch, count < most ? count : most);
    pending->gathers_until = count > most ? 0 : now + SETTLING;
    return find_jobs(pending, writer->node);
}
