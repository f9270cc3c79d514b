/* What a node must remember while its state directory is full, read-only or hung.
 *
 * The notes are in `notes_dir`, under /run, and so are gone after a reboot. Only root can write
 * there, so a Slurm that runs as another user does without them.
 *
 *   logged              holds the problems that have been logged within the last hour.
 *   logged-by-helpers   holds the same for processes that have given up root.
 *   hooks               is the agent's socket for common/hooks/agent_request.h.
 *   missed/JOB-TIME     stands for an epilog hook that could not mark the spool. The agent makes
 *                       that mark as soon as it can.
 *
 * The plugin uses this module, so nothing here ends the process.
 */
#pragma once

#include <stdint.h>

#include "common/spool/node.h"

/* Creates the directory of missed epilogs and returns its path, or "" if that fails. */
struct path missed_epilogs(const struct node *node);

void note_missed_epilog(const struct node *node, uint32_t job);

/* Returns whether any process of the node has had this problem within the last hour, and notes the
 * problem if none has. It makes no difference which job's spool entry the message names. The note
 * goes into the state directory while that is known and can be written. */
bool problem_is_repeat(const struct node *node, const char *message);

/* Asks the same question, but does not note the problem. */
bool problem_was_noted(const struct node *node, const char *message);

/* This is problem_is_repeat() with another file of notes, which is open for reading and writing. */
bool problem_is_repeat_in(int notes, const char *message);
