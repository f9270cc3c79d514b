/* The annotator's passes over the archive. A relabelling may need one to find out what to ask
 * slurmdbd. The last one brings each run together with its record. Records go by one at a time,
 * since all of them might not fit into memory. */
#pragma once

#include "cli/annotator/annotation.h"

struct archive_passes {
    struct annotation *annotation;
    struct archive_index *index; /* or NULL */
    const char *cluster;         /* The caller sets this before the first pass. */
    struct text_map complaints;  /* Each is made once, however many passes meet its cause. */
    struct optional_integer uid; /* of the user that the request names */
};

/* The annotation must have its settings and its request. */
void archive_passes_open(struct archive_passes *passes, struct annotation *annotation);
void archive_passes_close(struct archive_passes *passes);

/* Returns the earliest end of the cluster's records, or else the present time. */
time_t archive_passes_find_first_end(struct archive_passes *passes);

/* Returns the requested runs whose records a relabelling may change, and those whose earlier
 * relabelling has not been seen in the comment. The caller frees them. It counts the other runs as
 * unchanged. */
struct run_key *archive_passes_find_changes(struct archive_passes *passes, size_t *count);

/* Calls annotate_run() for each wanted run of the requested user. */
void archive_passes_annotate(struct archive_passes *passes, struct past_runs *past);
