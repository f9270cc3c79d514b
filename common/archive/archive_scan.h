/* The steps of archive_search_records(), for the index, which replaces some of them.
 *
 * The archive may be far larger than memory, so it is read twice. The first pass lists the place of
 * each line, with the run that it names. The second reads the records that count.
 */
#pragma once

#include <stdio.h>

#include "common/archive/archive.h"
#include "common/archive/archive_walk.h"
#include "common/progress/progress.h"

enum { DAMAGED_RUN = 0 };

struct line_place {
    uint64_t run;                 /* a hash of cluster, job, start and resized; or DAMAGED_RUN */
    uint32_t nodes, relabellings; /* Without a pack, they are found out only for rivals. */
    uint32_t file, line;
    off_t offset;
    uint64_t pack; /* the index's number for the packed record, or 0 */
};

/* Start from {reader, search}. */
struct record_scan {
    const struct record_reader *reader;
    struct archive_search *search;
    char **files;
    size_t file_count;
    struct line_place *places;
    size_t place_count;
    /* Gives the record and the hash of the line at places[0]. The other `count` - 1 places come
     * next. The record is valid until the next call. If this fails, the line itself is read. */
    bool (*unpack)(void *packs, const struct line_place *places, size_t count,
                   struct job_record *record, uint64_t *line_hash);
    void *packs;
    bool has_met_false_pack;   /* A line was not the one that its pack was made from. */
    struct progress *progress; /* of the present pass, or NULL */
};
void archive_scan_free(struct record_scan *scan);

/* Returns the number that places have for this file. */
uint32_t archive_scan_add_file(struct record_scan *scan, const char *path);

/* The first pass for one step of a walk, and for all of them. */
void archive_scan_step(struct record_scan *scan, const struct walk_step *step);
void archive_scan_walk(struct record_scan *scan, const struct archive_walk *walk);

/* The first pass for a part of an open file: at most `most` lines from the place `first`. Returns
 * 0, or -1 with errno set. */
int archive_scan_lines(struct record_scan *scan, FILE *file, struct line_place first, size_t most);

/* Complains of errno, for a file whose places begin with places[first_place]. */
void archive_scan_fail_file(struct record_scan *scan, const char *path, size_t first_place);

/* The second pass. */
void archive_scan_finish(struct record_scan *scan);

/* Returns whether the line is a sound record that no reader would complain of. Then `record` is its
 * abridged record, and `place` gets its run and its counts. Call record_free() in either case. */
bool archive_line_is_sound(const char *line, struct job_record *record, struct line_place *place);
uint64_t archive_line_hash(const char *line);
