/* A segment is what the index holds about a stretch of whole lines in one file of the archive. It
 * is written once, and erased as a whole. Each of its lines that is not blank is an item.
 *
 * Its blobs have consecutive numbers. First comes one for each item, with the hash of the line and
 * the packed record. Then come the items' runs, their places, the segment's keys, and for each key
 * the items that have it. An item that is no sound record has DAMAGED_RUN and an empty blob, and
 * every search reads its line from the archive.
 *
 * A search by key reads the runs and the keys of all segments, which are some 30 bytes a record.
 */
#pragma once

#include "common/archive/archive_scan.h"
#include "common/archive_index/index_store.h"

enum { MAX_SEGMENT_ITEMS = 1024 };

struct segment {
    int64_t begin, end;            /* offsets in the file */
    uint32_t end_line, item_count; /* `end_line` counts the file's lines up to `end`. */
    uint64_t content_hash;         /* of all bytes from `begin` to `end` */
    uint64_t first_blob;
};

/* Indexes the next lines of the file that end before `size`. `previous` is {0} at the start of the
 * file. Returns false if there is no whole line. The store must be locked for writing. */
bool segment_build(struct index_store *store, FILE *file, off_t size,
                   const struct segment *previous, struct segment *segment);
void segment_erase(struct index_store *store, const struct segment *segment);

/* Returns whether the file still has the bytes that the segment was made from. */
bool segment_matches(const struct segment *segment, int fd);

/* These return an array with one element for each item, which the caller frees; or NULL. */
uint64_t *segment_read_runs(struct index_store *store, const struct segment *segment);
struct line_place *segment_read_places(struct index_store *store, const struct segment *segment);

/* Sets `is_found[item]` for the items that have one of the keys, and rarely for others. */
bool segment_find_keys(struct index_store *store, const struct segment *segment,
                       const uint64_t *keys, size_t key_count, bool is_found[MAX_SEGMENT_ITEMS]);

/* Reads the blob of an item. The record borrows from it. Call record_free() in either case. */
bool segment_unpack(const struct store_value *blob, struct job_record *record, uint64_t *line_hash);
