/* slurmdbd at a limited rate, so that a year of jobs doesn't keep sacct from answering. */
#pragma once

#include "common/slurm/accounting.h"

/* Start from {0}, and set the rate. */
struct database {
    struct accounting accounting;
    double rate;    /* of queries and writes a second */
    double free_at; /* monotonic */
};

/* Waits until it is time for the next query, and gives the connection for it. */
struct accounting *database_turn(struct database *database);

/* Gives the new text of one of the row's comments, to be freed, or NULL to leave it. */
typedef char *comment_editor(void *context, const struct job_row *row, bool system_field);

/* Whether `edit` would change either comment. */
bool would_edit(const struct job_row *row, comment_editor *edit, void *context);

/* Edits the comments as they are now: `row` may be hours old, and other tools write them too. */
int database_edit(struct database *database, const struct job_row *row, comment_editor *edit,
                  void *context, struct error *err);
