/* Does the task of `jobident annotate` for one past run after another. */
#pragma once

#include "cli/annotator/relabel_memo.h"
#include "cli/annotator/relabelling.h"
#include "cli/annotator/remeasuring.h"
#include "cli/annotator/results.h"

struct annotation {
    struct settings settings;
    struct annotate_request request;
    const char *archive; /* If this is not NULL, new records go there and not to archive_dir. */
    struct evaluator evaluator;
    struct relabeller relabeller;
    struct relabel_memo memo;
    struct paced_database database;

    /* After five failures in a row, the source is not asked again. After five refusals by the
     * database, the archive or the evaluator, no other run is tried. */
    size_t failures_in_a_row, refusals_in_a_row;
    struct result_totals totals;
    bool has_failed;
};

/* Whether the task gives runs a dynamic label from Prometheus or LDMS. */
bool annotation_asks_source(const struct annotation *annotation);

/* A run's record in the archive. All members are 0 if it has none. */
struct found_record {
    const struct job_record *record;
    const char *file;
    uint64_t line_hash;
    bool may_change; /* Otherwise only its comment is written, and the record may be abridged. */
};

void annotate_run(struct annotation *annotation, const struct past_run *run,
                  const struct found_record *archived);

/* Prints the error to stderr, and makes the command fail in the end. */
void annotation_report_error(struct annotation *annotation, const struct error *err);

/* Prints the totals to stderr, after the reason why the dynamic model did not suit, if any. */
void annotation_say_totals(const struct annotation *annotation);
