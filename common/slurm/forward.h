/* Sends a message to the agents of other nodes through their slurmd, with slurm_forward_data(). */
#pragma once

#include "common/slurm/libslurm_child.h"

/* Asks the slurmd of each node in `list` to write `message` to the Unix socket `socket` there.
 * Slurm authenticates the sender, and each slurmd replaces %n in `socket` by its own name. If
 * slurm.conf has no working address for a node, as for a dynamic or a cloud node, this function
 * asks slurmctld for one.
 *
 * A caller that sends often keeps `child` between its calls. With NULL, the call has its own.
 *
 * Returns 0 if every node was reached. Otherwise it returns -1 or LIBSLURM_CRASHED, and `err` names
 * the nodes that were not. Several threads may call it at once. */
int forward_to_nodes(struct libslurm_child *child, const char *list, const char *socket,
                     const char *message, struct error *err);
