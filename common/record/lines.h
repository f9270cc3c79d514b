/* Files of lines to which many append, and from which some lines may have to go.
 *
 * Both sides hold the file's lock. A rewrite ends with a rename, so whoever waited for the lock
 * looks whether the file still has its name, and otherwise opens the new one.
 */
#pragma once

#include <stdbool.h>

#include "common/base/error.h"

/* Gives a locked descriptor for append_line(), or -1 with errno set. `flags` are added to those of
 * open(). A new file has the mode 600. */
int lines_open(const char *path, int flags);

struct line_filter {
    /* Gives what stands in the line's place: the line itself, other text that it still owns, or
     * NULL for nothing. Lines end with their newline. */
    const char *(*change)(void *context, const char *line);
    void *context;
    bool removes_empty_file;
};

/* The new file has the owner, group and mode of the old. */
int lines_rewrite(const char *path, const struct line_filter *filter, struct error *err);

/* Passes on each line that is not blank. Where `take` fails it stops, and names the line. */
int lines_read(const char *path, int (*take)(void *context, const char *line, struct error *err),
               void *context, struct error *err);
