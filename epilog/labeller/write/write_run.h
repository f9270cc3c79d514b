/* Writes each run's record into the archive, and its label into the comment. The runs of one batch
 * share the archive's wait for the disk, and slurmdbd's transaction.
 *
 * The writer waits until all the run's nodes have reported, but for five seconds at most. A node
 * that reports later makes it write again. While a summary of the job is unreadable or newer, the
 * label is written without it, and all summaries stay. If another node turns out to be the run's
 * writer, the summaries are passed on to it.
 */
#pragma once

#include "epilog/labeller/exchange/collected_summaries.h"
#include "epilog/labeller/summarise/summariser_process.h"
#include "epilog/labeller/write/slurmdbd_pacing.h"

/* What a node needs in order to write labels. All three are borrowed. */
struct writer {
    const struct node *node;
    struct slurmdbd_pacing *slurmdbd;
    struct summariser *summariser;
};

/* What the writer remembers of a job between its tries, so that it archives a record only once. */
struct write_progress {
    double since;          /* The monotonic time at which the job's first summary was found. */
    double settled_at;     /* Until this monotonic time, slurmctld may still lock the job's row. */
    time_t start, end;     /* These identify the row that was last written. */
    size_t archived_count; /* So many of its summaries are in the archive's record. */
};

/* Initialise it with {0}. */
struct run_batch {
    struct batched_run *runs;
    size_t count;
};

/* Makes the run's record, and adds it to the batch. `row` must be final, and `summaries` must be
 * those of this run. The row, each summary and `progress` must last until run_batch_write().
 * Returns 0 also if the run has to wait, or needs no writing. */
int run_batch_add(struct run_batch *batch, const struct writer *writer, const struct job_row *row,
                  const struct collected_summaries *summaries, struct write_progress *progress,
                  struct error *err);

/* Writes the records and then the comments, logs what has failed, and empties the batch. A run's
 * summaries stay new until nothing more is to be done for them. */
void run_batch_write(struct run_batch *batch, const struct writer *writer);
