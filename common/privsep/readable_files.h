/* The files that root opens for its unprivileged child.
 *
 * A hostile file may have taken the child over, so root decides from this list alone, and never
 * opens anything for writing.
 */
#pragma once

#include <stdbool.h>

#include "common/base/files.h"

/* A list that is all zeros allows no file. */
struct readable_files {
    char *const *paths;    /* These exact paths are allowed. The array ends with NULL. */
    const char *directory; /* DIRECTORY/NAME is allowed, and DIRECTORY/. in order to list it. */
    /* Any file is allowed whose first bytes are those of a shared library. An executable names its
     * own libraries, and root could learn those names only by parsing it. */
    bool any_library;
    /* Unless this is NULL, it is asked about each path. It is for lists that are too long to
     * search. */
    bool (*allows)(void *context, const char *path);
    void *context;
    /* The child needs no real paths, which cost a system call for each directory. It gets "". */
    bool omits_real_paths;
};

/* Returns a read-only descriptor of a regular file or of the allowed directory, and sets
 * `real_path` to its path without symbolic links. On failure it returns -1, fills `err` and sets
 * errno, which is EPERM for a file that the list does not allow. */
int readable_file_open(const struct readable_files *readable, const char *path,
                       struct path *real_path, struct error *err);
