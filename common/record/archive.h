/* The archive: one JSON record per run of a job, in ARCHIVE_DIR/CLUSTER/YYYY-MM-DD.jsonl by the day
 * (UTC) on which it ended. docs/formats.md lists the fields.
 *
 * Files are only appended to. Where a node reported late, a fuller record follows the first.
 */
#pragma once

#include "common/base/json.h"

enum { ARCHIVE_FORMAT = 1 };

/* `group` may read what these create; it may be "". The first only makes the directory. */
int archive_prepare(const char *directory, const char *group, struct error *err);
int archive_append(const char *directory, const char *group, json_object *record,
                   struct error *err);

/* Removes a cluster's oldest days, but never the newest, until the rest fit into `megabytes`. */
void archive_prune(const char *directory, const char *cluster, double megabytes);

/* Removes a cluster's days that ended more than `days` ago; with 0, none. It reads only the
 * directory, and several nodes may call it at once. */
void archive_expire(const char *directory, const char *cluster, double days);

struct archive_reader {
    /* Gets each run once, in its fullest record. */
    void (*take)(void *context, json_object *record);
    /* Gets a message for each file or line that can't be read. The rest is read all the same. */
    void (*complain)(void *context, const struct error *err);
    void *context;
};

/* Reads every .jsonl file below `paths`, which ends with NULL, but for hidden ones. */
void archive_read(char *const paths[], const struct archive_reader *reader);
