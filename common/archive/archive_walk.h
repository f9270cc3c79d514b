/* Lists the files that a reader of the archive reads: every .jsonl file below the paths, except
 * hidden ones. The order is that of their names. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct archive_walk {
    /* Each is a file, or a complaint in place of one. The other member is NULL. */
    struct walk_step {
        char *path, *complaint;
    } * steps;
    size_t count;
    uint64_t bytes; /* of all files */
};

/* `paths` ends with NULL. */
struct archive_walk archive_walk_create(char *const paths[]);
void archive_walk_free(struct archive_walk *walk);
