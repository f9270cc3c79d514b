/* How the epilog makes sure that no process of ours has a file of the job open when it returns.
 * This works while the agent is stopped, since it rests on locks in STATE_DIR/run alone.
 *
 * A process takes a hold before it touches a job's file, and then asks which phase the job is in.
 * The epilog lets the agent read what is left, ends that phase, and kills whoever still has a hold.
 *
 * The plugin uses this, so nothing here ends the process.
 */
#pragma once

#include <stdint.h>

#include "common/spool/node.h"

/* How long the epilog waits for the agent, and again for the processes that it has killed. */
enum { EPILOG_WAIT_SECONDS = 1 };

enum job_phase {
    PHASE_RUNNING,
    PHASE_EPILOG,  /* The job's processes have ended, and the site's Epilog has not begun. */
    PHASE_RELEASED /* The site may be unmounting or removing the job's files. */
};

/* Takes a hold, and returns a descriptor or -1. Closing it ends all holds of this process. The
 * epilog kills the holder's whole process group. */
int file_hold_take(const struct node *node, uint32_t job);

/* Returns the job's phase. `has_ended` says that any running job with this id is a later run. */
enum job_phase file_hold_phase(const struct node *node, int hold, uint32_t job, bool has_ended);

/* Whether a process has a hold on the job. It is also true if that cannot be found out. */
bool file_is_held(const struct node *node, uint32_t job);

/* The epilog calls file_release_begin() before it marks the spool, and file_release_finish()
 * afterwards. */
struct file_release {
    uint32_t job;
    int phase, agent;
};
struct file_release file_release_begin(const struct node *node, uint32_t job);
void file_release_finish(struct file_release *release);
