/* The runs that have ended since some time, as slurmdbd knows them, and which nodes they shared. */
#pragma once

#include "cli/annotator/paced_database.h"
#include "common/base/text_map.h"

struct past_node {
    char *name;
    bool is_shared; /* Another job was on the node at some time during the run. */
};

struct past_run {
    const struct job_row *row;
    /* The run is still to be annotated. Other runs are listed only because they may have shared a
     * node with such a run. */
    bool is_wanted;
    bool has_unread_record;  /* The archive may have a record of it that is unreadable or newer. */
    struct past_node *nodes; /* Only past_runs_read_with_nodes() sets these. */
    size_t node_count;
};

struct past_runs {
    struct job_rows *batches; /* These own the rows. */
    size_t batch_count;
    struct text_map texts; /* It owns those texts of the rows that many rows have. */
    struct past_run *runs; /* sorted by job and start */
    size_t count;
};

/* Call past_runs_free() whether or not one of these three fails. The first two want the runs that
 * have ended since `since`. Only the first, which is much slower, keeps the rows' lists of nodes.
 */
int past_runs_read_with_nodes(struct past_runs *past, struct paced_database *database,
                              const char *cluster, time_t since, struct error *err);
int past_runs_read(struct past_runs *past, struct paced_database *database, const char *cluster,
                   time_t since, struct error *err);

/* `end` only chooses among the sizes of a resized run. */
struct run_key {
    uint32_t job;
    time_t start, end;
};
/* Wants just these runs, if they have ended since `since`. */
int past_runs_read_named(struct past_runs *past, struct paced_database *database,
                         const char *cluster, time_t since, const struct run_key *keys,
                         size_t count, struct error *err);
void past_runs_free(struct past_runs *past);

/* Returns the run, or NULL. */
struct past_run *past_runs_find(const struct past_runs *past, struct run_key key);
