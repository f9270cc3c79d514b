/* What a node must remember while its state directory is full, read-only or hung. It lies in
 * /run/jobident/NODE/, which is memory, and is gone after a reboot.
 *
 *   logged            the problems that have been logged within the hour
 *   missed/JOB-TIME   an epilog that could not mark the spool; the agent does so once it can
 *
 * The plugin uses this, so nothing here ends the process.
 */
#pragma once

#include <stdint.h>

#include "common/node/node.h"

#define MISSED_NOTES "missed"

/* Makes the directories. Only root can, so a Slurm of another user does without notes. */
int notes_prepare(const char *node, struct error *err);

struct path notes_path(const char *node, const char *relative);

/* Whether any of the node's processes has had this problem within the hour. Which job's spool entry
 * it was about makes no difference. `elsewhere` is the file to use where there are no notes. */
bool problem_is_repeat(const char *node, const char *elsewhere, const char *message);

void note_missed_epilog(const char *node, uint32_t job);
