#include "cli/annotator/comment_editing.h"

#include "common/base/scope.h"
#include "common/slurm/comment_writes.h"

bool would_edit_comments(const struct job_row *row, comment_editor *edit, void *context)
{
    AUTO_FREE char *admin = edit(context, row, false);
    AUTO_FREE char *system = edit(context, row, true);
    return admin || system;
}

/* This does not wait for the rate, so that no pause comes between reading a comment and writing it.
 */
static int edit_field(struct paced_database *database, const struct job_row *row, bool system_field,
                      comment_editor *edit, void *context, struct error *err)
{
    AUTO_FREE char *text = edit(context, row, system_field);
    struct comment_write write = {row, system_field, .text = text};
    comment_writes_make(&database->accounting, &write, text != NULL);
    return !text || write.is_written ? 0 : fail(err, "%s", write.err.text);
}

int edit_comments_now(struct paced_database *database, const struct job_row *row,
                      comment_editor *edit, void *context, struct error *err)
{
    AUTO(job_rows_free) struct job_rows rows;
    if (accounting_find(paced_database_wait(database), row->cluster, &row->job, 1, &rows, err) < 0)
        return -1;
    for (const struct job_row *now = rows.rows; now < rows.rows + rows.count; now++)
        if (now->job == row->job && now->start == row->start && now->end == row->end)
            return edit_field(database, now, false, edit, context, err) < 0
                       ? -1
                       : edit_field(database, now, true, edit, context, err);
    return fail(err, "its row is no longer in the database");
}
