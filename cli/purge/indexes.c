#include "cli/purge/indexes.h"

#include "common/archive_index/archive_index.h"
#include "common/archive_index/index_place.h"

/* An index that is in use forgets expired days by itself. */
enum { MAX_IDLE_DAYS = 7 };

static bool sweep_own_index(const struct purge *purge)
{
    AUTO(archive_index_close)
    struct archive_index *index = archive_index_open(&purge->call->settings);
    return purge->is_dry_run || archive_index_sweep(index);
}

/* It does this also if no record was found: a purge on another host, or one that was cut short, may
 * have taken them. */
void purge_indexes(struct purge *purge)
{
    const struct call *call = purge->call;
    struct index_removal removal = {
        .is_dry_run = purge->is_dry_run, .complain = purge_report_error, .context = purge};
    /* This runs every night, and must not cost every user their index. */
    if (option_given(call, "expired") && sweep_own_index(purge))
        removal.min_idle_days = MAX_IDLE_DAYS;
    index_places_remove(&call->settings.index_dir, &removal);
    if (removal.count)
        print_stderr("%s %zu %s of the archive; the next command that needs one builds it again",
                     purge->is_dry_run ? "would remove" : "removed", removal.count,
                     removal.count == 1 ? "index" : "indexes");
}
