/* Puts records into the archive.
 *
 * A record waits in the spool's queue records/ while the archive fails. A record for a shared
 * archive always goes through that queue, so that no label waits for a file system that hangs.
 * `jobident-labeller STATE_DIR NODE archive` works through the queue.
 *
 * Root writes the archive itself. It can then give new files to `archive_group`, and a site that
 * squashes root on NFS needs no other rule for helper_user.
 */
#pragma once

#include "common/record/record_head_json.h"
#include "common/spool/queue.h"

struct record_to_archive {
    const struct record_head *head;
    /* This is the outcome: the record is on the disk, in the archive or in the queue. If not, the
     * log says why. */
    bool is_kept;
};
void archiver_add(const struct node *node, struct record_to_archive *records, size_t count);

/* Works through the queue, with one append for up to 50 records. Returns what queue_work() does. */
bool archiver_work(struct node *node);

/* The handler of the queue, for the entries that need more than that. */
queue_handler archiver_take_queued;
