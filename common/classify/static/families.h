/* Groups the rebuilds of programs that no model knows into families.
 *
 * Two builds are related if the plain Jaccard index of their sketches, taken together, is 0.4 or
 * more. They are also related if they are of like size, and one has nearly all the tokens of the
 * other. That is how a program looks before and after a newer model has learnt that more of its
 * code is shared. A family is everything that such links connect.
 */
#pragma once

#include "common/base/text_map.h"
#include "common/record/program_json.h"

bool builds_are_related(const struct fingerprint *a, const struct fingerprint *b);

/* Fills, for each build, the index of the first build of its family. */
void find_families(const struct fingerprint *builds, size_t count, size_t *founders);

/* All that grouping needs of a fingerprint. It takes about half the memory. */
struct build_tokens {
    uint64_t code_size;
    struct token_list sets[TOKEN_SETS];
    uint32_t ceilings[TOKEN_SETS];
};
void find_families_by_tokens(const struct build_tokens *builds, size_t count, size_t *founders);

/* The distinct unknown executables in an archive, in the order in which they were met. It starts as
 * all zeros. */
struct unknown_builds {
    struct program_id *ids;
    struct build_tokens *tokens;
    size_t count;
    struct text_map index_by_sum; /* Its values are of the type long. */
    uint32_t **blocks;            /* They hold the tokens. The last has room for more. */
    size_t block_count, block_room;
};

/* Adds a program of a record, and returns the index of its build. It returns -1 unless the program
 * is unknown and has a fingerprint. */
long unknown_builds_add(struct unknown_builds *builds, const struct program *program);
/* Adds a build that is not there yet, and borrows its tokens. */
void unknown_builds_add_tokens(struct unknown_builds *builds, struct program_id id,
                               struct build_tokens tokens);
void unknown_builds_free(struct unknown_builds *builds);

/* Returns whether unknown_builds_add() would look into the program's sketches. If not, the program
 * may be one of an abridged record. */
bool unknown_builds_need_sketches(const struct unknown_builds *builds,
                                  const struct program *program);

/* A family is named after its first build, so that the name lasts as long as the archive has that
 * build. */
struct family_name {
    char text[24];
};
struct family_name family_name(const struct program_id *founder);
