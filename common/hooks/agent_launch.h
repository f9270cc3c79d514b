/* Making sure that a node's agent runs. The plugin uses this, so nothing here ends the process. */
#pragma once

#include <stdint.h>

#include "common/spool/node.h"

/* Returns at once if the agent runs. Otherwise it starts the agent, under systemd as a unit of its
 * own. It then waits until the agent is ready, but for two seconds at most. The caller may be moved
 * into slurmd's mount namespace for that, so it must be a child with one thread. */
int agent_ensure(const struct node *node, struct error *err);

/* The same for a child of slurmstepd. Where that is in the job's control group or mount namespace,
 * only systemd can start the agent. */
int agent_ensure_from_step(const struct node *node, uint32_t job, struct error *err);

/* Starts the agent of each node that has had one on this host. So the labels that a reboot has left
 * in the spool do not wait for the next job. This is for slurmd's start, when the plugin cannot
 * find out the node's name. */
int agents_resume(const struct settings *settings, struct error *err);

/* Writes the host's and the node's name into the state directory, for agents_resume(). */
int agent_record_host(const struct node *node, struct error *err);
