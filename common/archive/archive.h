/* The archive holds one record for each run of a job. A record is a line of JSON in the file
 * ARCHIVE_DIR/CLUSTER/YYYY-MM-DD.jsonl of the day (UTC) on which the run ended. docs/formats.md
 * lists its keys.
 *
 * Files are appended to, and only a purge rewrites one. If a node reports late, a fuller record
 * follows the first one. So does a record that has been relabelled.
 */
#pragma once

#include <sys/types.h>
#include <time.h>

#include "common/record/record_json.h"

/* Writing */

/* Makes the archive's directory. The group `group` may read it; that name may be "". */
int archive_prepare(const char *directory, const char *group, struct error *err);

/* Appends a record, given as one line of JSON without a newline, to the file of its cluster and
 * end. `group` may read the directories and the file that this creates. `line` may also be several
 * records of one day, with newlines between them. */
int archive_append_line(const char *directory, const char *group, const char *cluster, time_t end,
                        const char *line, struct error *err);

/* Appends a newer record of a run to the file that has the older one, so that no reader sees only
 * the older one. */
int archive_append_revision(const char *file, const struct job_record *record, struct error *err);

/* Lets `group` read a file that is still empty. Returns 0, or -1 with errno set. */
int archive_share_if_new(int fd, const char *group);

/* Removing old days */

/* Removes a cluster's oldest days until the rest fit into `megabytes`. It never removes the newest
 * day, nor today. Files with other names neither count nor are removed. */
void archive_prune(const char *directory, const char *cluster, double megabytes);

/* Removes a cluster's days that ended more than `days` ago. With 0 it removes none. It reads only
 * the directory, and several nodes may call it at once. */
void archive_expire(const char *directory, const char *cluster, double days);

/* Returns when the day of a file with this name began, or -1 if this is not such a name. */
time_t archive_day_of(const char *name);
bool archive_day_has_expired(const char *name, double days);

/* Reading */

struct record_reader {
    /* Is called once for each run, or for each size of a resized run. Of the run's records with the
     * most nodes, it gets the one that was relabelled last. It may change the record. To keep it,
     * it takes the struct and sets `*record` to {0}. */
    void (*take)(void *context, struct job_record *record);
    /* Gets a message for each file or line that cannot be read. The rest is read all the same. */
    void (*complain)(void *context, const struct error *err);
    void *context;
};

/* Reads every .jsonl file below `paths`, except hidden ones. `paths` ends with NULL. Long
 * work shows its progress on stderr. */
void archive_read_records(char *const paths[], const struct record_reader *reader);

/* Options for reading. Each may be left 0. */
struct archive_search {
    const char *mention; /* Lines without this text are not even parsed. */
    /* With this, reading is much faster. Then a record may have no `original`, and its ssdeep
     * hashes, sketches, features and code profiles may be empty objects. It is valid only while it
     * is being taken. If `needs_whole` returns true for such a record, the reader gets the whole
     * one. */
    bool is_abridged;
    bool (*needs_whole)(void *context, const struct job_record *abridged);
    /* A reader that writes must tell a run with no record from one whose record it has not seen.
     * Before any record is taken, this gets the head of each record of a newer format. It gets NULL
     * for each file or directory that could not be read. */
    void (*note_unread_head)(void *context, const struct record_head *head);
    bool is_quiet; /* The reader gets no complaints. This is for a second pass. */

    /* With an index, the reader is spared the runs that have no record with one of these keys. It
     * may get others too. See common/archive_index/search_keys.h. */
    const uint64_t *keys;
    size_t key_count;
    bool counts_spared; /* The reader may still clear this, which saves some time. */

    /* The search sets the rest. The first three are about the record that is being taken. */
    const char *file;
    off_t offset;
    uint64_t line_hash;
    size_t spared_count; /* With `counts_spared`, how many runs the keys have left out. */
    struct line_visit *visit;
};
void archive_search_records(char *const paths[], const struct record_reader *reader,
                            struct archive_search *search);

/* Returns the line of the record that is being taken, borrowed. Returns NULL if it can no longer be
 * read. Then the reader gets a complaint, and no more records of that file. */
const char *archive_search_line(const struct archive_search *search);

/* Reads the whole record that a search has found at this place. The file may have been rewritten
 * since, so check that it is the same run. Call record_free() in either case. */
int archive_read_record_at(const char *file, off_t offset, struct job_record *record,
                           struct error *err);

/* Calls `visit` with the path of each file that the two functions above would read. */
void archive_visit_files(char *const paths[], void (*visit)(void *context, const char *path),
                         void (*complain)(void *context, const struct error *err), void *context);
