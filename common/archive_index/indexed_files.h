/* Makes the index catch up with the files of the archive.
 *
 * A file's entry has its stamp and its segments. While the stamp is the same, so is the file.
 * Otherwise the segments are checked against the file's bytes. Those up to the first difference are
 * kept, so a file that has only grown, or that rsync has replaced, is not parsed again.
 */
#pragma once

#include "common/archive_index/segment.h"

struct archive_stamp {
    uint64_t inode;
    int64_t size;
    uint64_t modified, changed; /* in nanoseconds */
};

/* What the index has that is true of one file. */
struct indexed_file {
    char *real_path; /* or NULL */
    struct archive_stamp stamp;
    struct segment *segments; /* They begin at the file's start, and leave no gaps. */
    size_t segment_count;
    bool is_readable;
    bool is_stale; /* Its entry had another stamp. */
};

struct indexed_files {
    struct indexed_file *files; /* one for each step of the walk */
    size_t count;
};

/* Also erases what the index has of other files that have changed or can no longer be opened. It
 * does what the store allows, so a file may have lines behind its last segment. */
struct indexed_files indexed_files_catch_up(struct index_store *store,
                                            const struct archive_walk *walk);
void indexed_files_free(struct indexed_files *indexed);

/* Returns {0} if there is none. */
struct segment indexed_file_last_segment(const struct indexed_file *file);
