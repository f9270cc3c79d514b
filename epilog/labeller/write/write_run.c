#include "epilog/labeller/write/write_run.h"

#include <string.h>

#include "common/alert/order_json.h"
#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/base/text_map.h"
#include "common/comment/run_comment.h"
#include "common/slurm/comment_writes.h"
#include "common/spool/log.h"
#include "epilog/labeller/disk_work.h"
#include "epilog/labeller/exchange/outbox.h"
#include "epilog/labeller/summarise/summariser_calls.h"
#include "epilog/labeller/write/archiver.h"
#include "epilog/labeller/write/recheck.h"

static const double NODES_WAIT = 5;

/* A summary may have come to a node that is not the run's writer. Returns whether any has left. */
static bool pass_on_strays(const struct node *node, const struct job_row *row,
                           const struct collected_summaries *summaries)
{
    size_t written = nodes_in_comment(row);
    bool is_unplaced = true, is_writer = false;
    for (size_t i = 0; i < summaries->count; i++) {
        is_unplaced &= summaries->items[i].head.is_unplaced;
        is_writer |= !summaries->items[i].is_new;
    }
    /* A label with some nodes, none of which reported here, is another writer's. */
    bool has_other_writer = written > 0 && written < row->node_count;
    if (is_writer || row->node_count < 2 || (!is_unplaced && !has_other_writer))
        return false;
    size_t passed = 0;
    for (size_t i = 0; i < summaries->count; i++)
        if (outbox_pass_on(node, &summaries->items[i].head, row->nodes, has_other_writer))
            passed += unlink(summaries->items[i].path) == 0;
    return passed > 0;
}

static size_t count_reported_nodes(const struct collected_summaries *summaries)
{
    AUTO(text_map_free) struct text_map nodes = {0};
    for (size_t i = 0; i < summaries->count; i++)
        if (!summaries->items[i].head.is_lost)
            text_map_add(&nodes, summaries->items[i].head.node);
    return text_map_count(&nodes);
}

/* Returns whether the row's comment rests on more than the record does. That happens when a summary
 * comes twice, or after another node has taken over as the writer. */
static bool is_outdone(const struct job_row *row, const struct record_head *record, size_t reported)
{
    size_t written = nodes_in_comment(row);
    return written > reported ||
           (written && written == reported && !record_head_program_count(record));
}

/* A run whose record has been made, and is still to be written. */
struct batched_run {
    const struct job_row *row;
    struct collected_summaries summaries; /* It owns only the array. */
    struct write_progress *progress;
    struct merged_run merged;
    bool is_complete, is_archived, is_finished;
    struct comment_change change;
};

/* slurmctld keeps a running job's comment for its next run, which has done nothing yet. */
static int clear_next_run(const struct node *node, const struct job_row *row,
                          const struct summariser_reply *labels, struct error *err)
{
    struct order withdrawal = {.kind = ORDER_CLEAR, .job = row->job};
    bool may_have_text =
        labels->flags || (node->settings.early_comment && comment_has_ours(row->admin_comment));
    return row->is_requeued && may_have_text ? order_enqueue_synced(node, &withdrawal, err) : 0;
}

static void log_label(const struct node *node, uint32_t job, const struct summariser_reply *labels)
{
    log_info(node, "job %u: %s", job, labels->comment.text);
    if (labels->programs_omitted)
        log_info(
            node,
            "job %u: its record would be too large, so %llu lesser programs are summed by label",
            job, (unsigned long long)labels->programs_omitted);
}

int run_batch_add(struct run_batch *batch, const struct writer *writer, const struct job_row *row,
                  const struct collected_summaries *summaries, struct write_progress *progress,
                  struct error *err)
{
    const struct node *node = writer->node;
    if (row->is_whole && !partition_is_watched(&node->settings, row->partition)) {
        collected_summaries_retire(summaries, false);
        return 0;
    }
    size_t reported = count_reported_nodes(summaries);
    bool is_complete = reported >= row->node_count, has_all = summaries->has_all;
    bool is_known = progress->start == row->start && progress->end == row->end;
    /* A node that has every summary needs no other writer. */
    if (has_all && !is_complete && !is_known && pass_on_strays(node, row, summaries))
        return 0;
    if (!(is_complete && has_all) && monotonic_now() < progress->since + NODES_WAIT)
        return 0;
    AUTO(merged_run_free) struct merged_run run;
    if (summariser_merge(writer->summariser, node, row, summaries, &run, err) < 0)
        return -1;
    /* Our own label of a moment ago does not outdo the record that is still to be archived. */
    bool owes_record = is_known && !progress->archived_count && nodes_in_comment(row) == reported;
    if (!owes_record && is_outdone(row, &run.record, reported)) {
        if (has_all)
            collected_summaries_retire(summaries, !is_complete);
        return 0;
    }
    struct batched_run *added = APPEND(batch->runs, batch->count);
    *added = (struct batched_run){
        row, *summaries,  progress,
        run, is_complete, .is_archived = is_known && progress->archived_count == summaries->count};
    added->summaries.items = xcalloc(summaries->count, sizeof *summaries->items);
    memcpy(added->summaries.items, summaries->items, summaries->count * sizeof *summaries->items);
    run = (struct merged_run){0};
    return 0;
}

static void archive_records(const struct node *node, const struct run_batch *batch)
{
    AUTO_FREE struct record_to_archive *records = xcalloc(batch->count, sizeof *records);
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++)
        if (!batch->runs[i].is_archived)
            records[count++].head = &batch->runs[i].merged.record;
    archiver_add(node, records, count);
    const struct record_to_archive *record = records;
    for (struct batched_run *run = batch->runs; run < batch->runs + batch->count; run++) {
        if (!run->is_archived)
            run->is_archived = record++->is_kept;
        run->progress->start = run->row->start;
        run->progress->end = run->row->end;
        run->progress->archived_count = run->is_archived ? run->summaries.count : 0;
    }
}

/* Call this once the run's comment is as it should be. */
static void finish_run(const struct node *node, struct batched_run *run)
{
    const struct summariser_reply *labels = &run->merged.labels;
    struct error err;
    if (clear_next_run(node, run->row, labels, &err) < 0) {
        log_problem(node, "%s", err.text);
        return;
    }
    /* The label is worth writing without its record, or without a summary that cannot be loaded.
     * The summaries then stay for the next try. */
    if (!run->is_archived || !run->summaries.has_all)
        return;
    log_label(node, run->row->job, labels);
    recheck_schedule(node, run->row, &labels->comment);
    run->is_finished = true;
}

static void retire_summaries(void *runs, size_t index)
{
    const struct batched_run *run = (struct batched_run *)runs + index;
    if (run->is_finished)
        collected_summaries_retire(&run->summaries, !run->is_complete);
}

void run_batch_write(struct run_batch *batch, const struct writer *writer)
{
    const struct node *node = writer->node;
    archive_records(node, batch);
    AUTO_FREE struct comment_write *writes = xcalloc(batch->count, sizeof *writes);
    size_t count = 0;
    for (struct batched_run *run = batch->runs; run < batch->runs + batch->count; run++) {
        run->change = comment_change_to(&node->settings, run->row, &run->merged.labels.comment);
        if (run->change.field)
            writes[count++] =
                (struct comment_write){run->row, run->change.is_system, run->change.field,
                                       .is_recent = monotonic_now() < run->progress->settled_at};
    }
    comment_writes_make(&writer->slurmdbd->accounting, writes, count);
    const struct comment_write *next = writes;
    for (struct batched_run *run = batch->runs; run < batch->runs + batch->count; run++) {
        const struct comment_write *write = run->change.field ? next++ : NULL;
        if (write && !write->is_written)
            log_problem(node, "%s", write->err.text);
        else
            finish_run(node, run);
    }
    disk_work_for(batch->count, retire_summaries, batch->runs);
    for (struct batched_run *run = batch->runs; run < batch->runs + batch->count; run++) {
        comment_change_free(&run->change);
        merged_run_free(&run->merged);
        free(run->summaries.items);
    }
    free(batch->runs);
    *batch = (struct run_batch){0};
}
