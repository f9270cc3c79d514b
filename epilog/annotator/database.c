#include "epilog/annotator/database.h"

#include <math.h>
#include <poll.h>

#include "common/base/clock.h"
#include "common/base/scope.h"

/* A comment is written and read back. */
enum { CALLS_PER_WRITE = 2 };

struct accounting *database_turn(struct database *database)
{
    for (double left; (left = database->free_at - monotonic_now()) > 0;)
        poll(NULL, 0, (int)ceil(1000 * left));
    database->free_at = monotonic_now() + 1 / database->rate;
    return &database->accounting;
}

bool would_edit(const struct job_row *row, comment_editor *edit, void *context)
{
    AUTO_FREE char *admin = edit(context, row, false);
    AUTO_FREE char *system = edit(context, row, true);
    return admin || system;
}

/* It is paid for afterwards, so that no pause comes between reading a comment and writing it. */
static int edit_field(struct database *database, const struct job_row *row, bool system_field,
                      comment_editor *edit, void *context, struct error *err)
{
    AUTO_FREE char *text = edit(context, row, system_field);
    if (!text)
        return 0;
    database->free_at += CALLS_PER_WRITE / database->rate;
    return accounting_set_comment(&database->accounting, row, system_field, text, err);
}

int database_edit(struct database *database, const struct job_row *row, comment_editor *edit,
                  void *context, struct error *err)
{
    AUTO(job_rows_free) struct job_rows rows;
    if (accounting_find(database_turn(database), row->cluster, &row->job, 1, &rows, err) < 0)
        return -1;
    for (const struct job_row *now = rows.rows; now < rows.rows + rows.count; now++)
        if (now->job == row->job && now->start == row->start && now->end == row->end)
            return edit_field(database, now, false, edit, context, err) < 0
                       ? -1
                       : edit_field(database, now, true, edit, context, err);
    return fail(err, "its row is no longer in the database");
}
