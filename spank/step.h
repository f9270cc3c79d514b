/* What the tasks of a step need to know. slurmstepd looks it up once for all of them. */
#pragma once

#include <slurm/spank.h>
#include <sys/types.h>

#include "common/hooks/hook_call.h"

/* Asks the agent, or else starts a child that looks it up while Slurm prepares the step. If a file
 * system hangs, the child is given up after two seconds, and the step is not watched. In the plugin
 * without a prolog hook, this also opens the job's spool entry. */
void step_begin_lookup(spank_t spank, int count, char **arguments);

/* Call this in slurmstepd once it has forked a task. It waits for that child, and logs its failure.
 */
void step_finish_lookup(void);

/* Returns the answer. Call this in a task, or after step_finish_lookup(). */
const struct step_info *this_step(void);

/* Returns slurmstepd's pid on the node. A task in a PID namespace of its own gets another from
 * getppid(). */
pid_t this_stepd(void);
