#include "cli/purge/indexes.h"

#include "common/archive_index/archive_index.h"
#include "common/archive_index/index_place.h"

void purge_indexes(struct purge *purge)
{
    const struct call *call = purge->call;
    /* As a rule the nodes have been quicker, and a nightly call must not cost every index. */
    if (option_given(call, "expired") && !purge->counts[RECORDS]) {
        AUTO(archive_index_close) struct archive_index *index = archive_index_open(&call->settings);
        if (!purge->is_dry_run)
            archive_index_sweep(index);
        return;
    }
    /* Also if no record was found: a purge on another host, or one that was cut short, may have
     * taken them. */
    struct index_removal removal = {purge->is_dry_run, purge_report_error, .context = purge};
    index_places_remove(&call->settings.index_dir, &removal);
    if (removal.count)
        print_stderr("%s %zu %s of the archive; the next command that needs one builds it again",
                     purge->is_dry_run ? "would remove" : "removed", removal.count,
                     removal.count == 1 ? "index" : "indexes");
}
