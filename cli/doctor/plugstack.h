/* Finds jobident's line in plugstack.conf. The file is read as Slurm reads it. Spaces and tabs
 * separate words, and # begins a comment. `include` takes a pattern that is relative to its own
 * file. A missing file counts as empty. */
#pragma once

#include <stdbool.h>

#include "common/base/files.h"

#define PLUGIN_FILE "jobident.so"
#define NO_PROLOG_PLUGIN_FILE "jobident-no-prolog.so"

enum { PLUGSTACK_LINE_SIZE = 4096, MAX_PLUGSTACK_ARGUMENTS = PLUGSTACK_LINE_SIZE / 2 };

/* This struct lies in shared memory, so it holds no pointer. */
struct plugstack {
    unsigned count; /* of lines that load jobident; the rest tells of the first */
    struct path file;
    unsigned line;
    bool is_required;
    struct path plugin;
    char arguments[PLUGSTACK_LINE_SIZE];
    struct error slip; /* of a line that names jobident, but that Slurm can't use; or "" */
};

/* `plugin_dirs` is Slurm's PluginDir, which is searched for a plugin that is named without a path.
 * Returns -1 if a file cannot be read, or if the includes go too deep or are too many. */
int plugstack_read(struct plugstack *stack, const char *path, const char *plugin_dirs,
                   struct error *err);

/* Cuts `arguments` into words, and returns their number. */
int plugstack_split(char *arguments, char *words[MAX_PLUGSTACK_ARGUMENTS]);
