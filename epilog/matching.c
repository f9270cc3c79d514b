#include "epilog/matching.h"

#include <math.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/node/node.h"

/* Between the controller's clock and a node's. */
static const double CLOCK_SLACK = 5, WIDEST_GAP = 600;
/* From a job's end in the controller to its epilog. */
static const double EPILOG_DELAY = 60;

double summary_age(json_object *summary)
{
    const char *boot = json_text(summary, "boot");
    return fmax(0, boot[0] && strcmp(boot, this_boot().text) == 0
                       ? uptime_now() - json_number(summary, "uptime")
                       : wall_now() - json_number(summary, "ended"));
}

void summary_set_age(json_object *summary, double age)
{
    json_set_text(summary, "boot", this_boot().text);
    json_set_number(summary, "uptime", uptime_now() - age, 3);
}

static const struct job_row *nearest_row(const struct job_rows *rows, json_object *summary,
                                         double began, double ended, bool waited)
{
    const struct job_row *found = NULL;
    double gap = INFINITY;
    for (const struct job_row *row = rows->rows; row < rows->rows + rows->count; row++) {
        if (row->job != json_number(summary, "job") || !row->start)
            continue;
        double before = row->end ? began - (double)row->end : 0;
        double own_gap = fmax(0, fmax((double)row->start - ended, before));
        bool ends_nearer =
            found && fabs((double)row->end - ended) < fabs((double)found->end - ended);
        if (own_gap < gap || (own_gap == gap && (ends_nearer || !row->end))) {
            found = row;
            gap = own_gap;
        }
    }
    if (!found || !found->is_final)
        return NULL;
    return (waited ? gap <= WIDEST_GAP : found->is_whole && gap <= CLOCK_SLACK) ? found : NULL;
}

const struct job_row *row_of_summary(const struct job_rows *rows, json_object *summary, bool waited)
{
    double ended = json_number(summary, "ended"), began = json_number(summary, "first_task");
    /* The clock has stepped since. It is right now, or slurmdbd would not have taken our
     * credential; but the controller's may have stepped too. */
    double by_now = wall_now() - summary_age(summary);
    const struct job_row *row =
        fabs(by_now - ended) > CLOCK_SLACK
            ? nearest_row(rows, summary, by_now - EPILOG_DELAY, by_now, false)
            : NULL;
    return row ? row
               : nearest_row(rows, summary, began > 0 ? fmin(began, ended) : ended, ended, waited);
}
