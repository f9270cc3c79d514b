/* Sends peer messages in the background, since a dead node costs libslurm's time-out twice over.
 *
 * Each of up to 32 threads keeps its libslurm child until it has been idle for ten seconds, so a
 * stream of messages starts no processes.
 *
 * A message may be lost, or dropped because too many others are on their way. That does no harm,
 * because a summary is sent again until it is acknowledged, and each copy is acknowledged.
 */
#pragma once

#include "epilog/labeller/exchange/peer_message_json.h"

/* `nodes` is a list in Slurm's form. `node` must stay valid until the process ends. */
void peer_send(const struct node *node, const char *nodes, const struct peer_message *message,
               bool logs_failure);

/* Returns whether a message is still on its way, which the end of the process would cut off. */
bool peer_send_is_busy(void);
