/* The request that `jobident annotate` passes to jobident-annotator, as its only argument.
 *
 * The command checks what the user has typed. The work itself needs libslurm, which `jobident` must
 * be able to run without.
 */
#pragma once

#include <time.h>

#include "common/base/json.h"

enum annotate_task { ANNOTATE_WRITE, ANNOTATE_RELABEL, ANNOTATE_REMOVE };

struct annotate_request {
    json_object *original; /* The reader's texts point into this. */
    enum annotate_task task;
    bool has_since; /* Without a date, the task covers all that the archive has. */
    time_t since;
    double rate; /* the most calls to slurmdbd in a second */
    bool is_dry_run, prints_json;
    bool is_changed_only;      /* Relabelling leaves the comments of unchanged records unread. */
    bool is_static_only;       /* Relabelling leaves the nodes' dynamic verdicts as they are. */
    const char *reason, *user; /* The writer accepts NULL, and the reader gives "" for it. */
    /* The values of --set, and the directories of --archive. The reader ends both with NULL. */
    char **overrides, **archives;
    size_t override_count, archive_count;
};

/* Returns one line of JSON, which the caller frees. */
char *annotate_request_write(const struct annotate_request *request);

/* Returns false if the text is no request. Call annotate_request_free() in either case. */
bool annotate_request_read(struct annotate_request *request, const char *text);
void annotate_request_free(struct annotate_request *request);
