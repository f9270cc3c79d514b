/* Does work for many jobs that mostly waits for the disk, such as syncing or removing their files.
 *
 * Several threads wait at once, so the file system can serve them with one commit of its journal.
 */
#pragma once

#include <stddef.h>

/* Calls `work` once for each index below `count`, in any order, and returns when all are done. */
void disk_work_for(size_t count, void (*work)(void *context, size_t index), void *context);
