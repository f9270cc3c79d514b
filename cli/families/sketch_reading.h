/* Gets the sketches of unknown builds during a search with abridged records.
 *
 * A build's sketches come from the first line that has it. These lines lie all over the archive, so
 * reading them is slow. The index therefore remembers the tokens that each of them gave.
 */
#pragma once

#include "common/archive_index/archive_index.h"
#include "common/classify/static/families.h"

enum { SKETCH_MEMOS = 32 };

struct sketch_reading {
    struct unknown_builds *builds;
    struct archive_index *index;
    struct text_map known; /* by the line's hash and the program's place in the record */
    void *memos[SKETCH_MEMOS];
    bool has_changed[SKETCH_MEMOS];
};

/* `index` may be NULL. `builds` borrows tokens from `reading`, so free that last. */
void sketch_reading_open(struct sketch_reading *reading, struct unknown_builds *builds,
                         struct archive_index *index);
void sketch_reading_free(struct sketch_reading *reading);

/* Adds the builds of the record that `search` is handing out. Afterwards, unknown_builds_add()
 * gives the right index for each of its programs. For that it may replace the record by one whose
 * nodes and ssdeep hashes are empty. Returns false if the line can no longer be read. */
bool sketch_reading_add(struct sketch_reading *reading, const struct archive_search *search,
                        struct job_record *record);

/* This is the last use of the index. */
void sketch_reading_save(struct sketch_reading *reading);
