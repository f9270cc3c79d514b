/* The agent's one loop. It waits only in poll(), and never for a user's file or another node. */
#pragma once

#include "common/node/node.h"

/* What the supervisor hands to the agent. It keeps the sockets open itself, so that tasks which
 * start while the agent restarts are queued, not refused. */
enum { AGENT_TASKS = 3, AGENT_PEERS = 4, AGENT_READY = 5 };

/* Closes AGENT_READY once it watches. Gives 0 when the state directory has been removed. */
int agent_run(struct node *node, struct error *err);
