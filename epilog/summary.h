/* A node's summary of a job: its programs, the features of its series, and the verdict on those. */
#pragma once

#include "common/node/node.h"

/* Turns each ready spool entry into a summary in the outbox. A damaged entry gives an empty one.
 * Gives false if some entry is left, because its summary could not be written. */
bool summarise_ready_jobs(const struct node *node, bool settings_are_good);
