/* The jobs whose summaries wait on this node, and when slurmdbd is asked about them.
 *
 * The writer cannot write a comment before the run's row is final, since slurmctld's last update
 * would overwrite it. So it asks for the rows of up to 50 jobs at a time, first after half a second
 * and then ever less often. A node with four or more waiting jobs asks only every two seconds,
 * unless it is behind. write_run.h says what happens once a row is final.
 */
#pragma once

#include "epilog/labeller/write/write_run.h"

/* Initialise it with {0}. All of it can be found again in the spool. */
struct pending_runs {
    struct pending_job *jobs; /* There is one for each job with new summaries, sorted by id. */
    size_t count;
    double swept_at;      /* The monotonic time at which old summaries were last removed, or 0. */
    double gathers_until; /* A busy node does not ask before this monotonic time. */
};
void pending_runs_free(struct pending_runs *pending);

/* Writes the labels that can be written. Returns the seconds until the next try, or INFINITY. */
double pending_runs_poll(struct pending_runs *pending, const struct writer *writer);
