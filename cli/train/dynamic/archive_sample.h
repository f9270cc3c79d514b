/* Chooses the archived jobs to learn from, in one quick pass that parses no features and no code.
 *
 * If the archive has metrics from several sources, only the source that was used last counts. If
 * there are no more of its runs than the limit, all are chosen. Otherwise applications take turns,
 * and so do the users of each. A user's turns go to the latest job of each job array and of each
 * day, the latest first. Only then come their other jobs, and the further nodes of a job.
 * Strangers are chosen in the same way.
 */
#pragma once

#include "cli/train/dynamic/job_example.h"
#include "cli/train/dynamic/training_set.h"

struct sampled_job {
    off_t offset;
    uint32_t file;  /* an index into `files` */
    uint32_t job;   /* as in the example's run */
    uint32_t count; /* how many of its runs to take; 1 for a stranger */
};

struct archive_sample {
    struct sampled_job *jobs; /* in the archive's order */
    size_t count;
    char **files;
    size_t file_count;
    /* How many jobs the archive has, and how many of them teach nothing for each reason. */
    size_t records, unlabelled, unmeasured, idle;
    /* How many runs the labelled jobs have, and how many of those are chosen. */
    size_t runs, runs_of_other_sources, chosen_runs;
};

/* Also fills the set's `source` and `jobs`. Reports what it cannot read, and returns the exit
 * status. Call archive_sample_free() in either case. */
int archive_sample_choose(struct archive_sample *sample, struct training_set *set,
                          struct relabeller *relabeller, struct call *call);
void archive_sample_free(struct archive_sample *sample);
