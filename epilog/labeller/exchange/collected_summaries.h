/* The summaries that wait on the writer, in the spool's directory runs/JOB/.
 *
 * A summary is stored as JOB-TIME-NODE.new. It is removed once its run has a label that rests on
 * all the run's nodes. If a node is missing from the label, the file becomes JOB-TIME-NODE.used,
 * and is kept for a day in case that node still reports.
 */
#pragma once

#include "epilog/labeller/exchange/summary_file.h"

#define COLLECTED_NEW ".new"
#define COLLECTED_USED ".used"

/* `suffix` is one of the two above. */
struct path collected_summary_path(const struct node *node, const struct summary_head *summary,
                                   const char *suffix);

/* Returns once the summary is on the disk. It replaces an earlier copy of itself. */
int collected_summary_add(const struct node *node, const struct summary_head *summary,
                          struct error *err);

struct collected_summary {
    struct summary_head head;
    char *path;
    bool is_new; /* No label rests on it yet. */
};

struct collected_summaries {
    struct collected_summary *items;
    size_t count;
    bool has_all; /* No summary of the job is unreadable or newer than this release. */
};

/* Loads the summaries of all runs of a job. It logs those that cannot be loaded, and removes the
 * damaged ones. */
struct collected_summaries collected_summaries_load(const struct node *node, uint32_t job);
void collected_summaries_free(struct collected_summaries *summaries);

/* Call this once a label rests on the summaries. It removes their files, or marks them as used if
 * `keeps_files`. */
void collected_summaries_retire(const struct collected_summaries *summaries, bool keeps_files);

/* Returns whether the job may have a new summary, and removes its directory if that is empty. If
 * `expires`, it first removes the used summaries older than a day, and the new ones older than
 * seven days. None expires while another of the job is unreadable or newer. It raises `last_end` to
 * the latest time at which a summary says that the job has ended. */
bool collected_summaries_sweep(const struct node *node, uint32_t job, bool expires,
                               double *last_end);
