#include "epilog/labeller/summarise/ready_entries.h"

#include <glob.h>
#include <math.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/spool/log.h"
#include "epilog/labeller/disk_work.h"
#include "epilog/labeller/exchange/outbox.h"
#include "epilog/labeller/summarise/summariser_calls.h"

/* At most so many summaries are made before they are stored together. */
enum { GROUP_SIZE = 48 };

/* The summary borrows its texts from the entry and the origin. */
struct summarised_entry {
    const struct node *node;
    struct ready_entry entry;
    struct origin origin;
    struct summary_head summary; /* It has no original if there is nothing to store. */
    double wait;                 /* The seconds until the entry needs another try, or INFINITY. */
};

static void entry_free(struct ready_entry *entry)
{
    json_object_put(entry->programs);
    json_object_put(entry->fetched);
    free(entry->origin);
    free(entry->place);
}

static struct path file_of(const struct node *node, const struct ready_entry *entry,
                           const char *file)
{
    return path_of("%s/%s", spool_path(node, READY, entry->name).text, file);
}

/* The entry must wait if must_be_kept() holds for the result. */
static enum file_state read_entry(const struct node *node, struct ready_entry *entry,
                                  struct error *err)
{
    enum file_state state =
        spool_load(file_of(node, entry, PROGRAMS_FILE).text, &entry->programs, err);
    if (state == FILE_MISSING || state == FILE_DAMAGED)
        log_problem(node, "%s", err->text);
    if (!must_be_kept(state))
        state = spool_read(file_of(node, entry, ORIGIN_FILE).text, &entry->origin, NULL, err);
    if (!must_be_kept(state))
        state = spool_read(file_of(node, entry, EPILOG_FILE).text, &entry->place, NULL, err);
    return state;
}

/* The summary borrows its texts from `origin` and `place`. A job that had no epilog on this node
 * has no place. */
static void set_place(struct summary_head *summary, const struct origin *origin, char *place)
{
    summary->cluster = strsep(&place, "\n") ?: origin->cluster;
    summary->job_nodes = strsep(&place, "\n") ?: "";
    summary->boot = strsep(&place, "\n") ?: "";
    summary->uptime = place ? strtod(place, NULL) : 0;
    summary->restarts = origin->restarts > 0 ? (uint32_t)origin->restarts : 0;
}

/* Removing a directory takes several calls, and the labeller may be killed between them. What is
 * left must not look like an entry, or its summary would replace the true one. */
static double remove_entry(const struct node *node, const char *name)
{
    struct path entry = spool_path(node, READY, name);
    struct path hidden = spool_path(node, READY, path_of(".%s", name).text);
    if (rename(entry.text, hidden.text) < 0) {
        log_problem(node, "%s: cannot remove: %m", entry.text);
        return SPOOL_RETRY_SECONDS;
    }
    remove_tree(hidden.text);
    return INFINITY;
}

static void finish_removals(const struct node *node)
{
    AUTO(globfree) glob_t hidden = {0};
    glob(spool_path(node, READY, ".[!.]*").text, GLOB_NOSORT, NULL, &hidden);
    for (size_t i = 0; i < hidden.gl_pathc; i++)
        remove_tree(hidden.gl_pathv[i]);
}

/* Returns the seconds until the entry needs another try, or INFINITY. */
static double summarise_entry(struct summariser *summariser, struct metric_fetches *fetches,
                              struct summarised_entry *item)
{
    const struct node *node = item->node;
    struct ready_entry *entry = &item->entry;
    struct summary_head *summary = &item->summary;
    struct entry_name run = spool_parse_name(entry->name);
    *summary = (struct summary_head){
        .format = SPOOL_FORMAT, .job = run.job, .ended = run.ended, .node = node->name};
    struct error err;
    /* An upgrade kills the labeller, and the first release removed an entry under its own name. */
    enum file_state state = outbox_find_own(node, summary, &err);
    if (state == FILE_SOUND)
        return remove_entry(node, entry->name);
    if (!must_be_kept(state))
        state = read_entry(node, entry, &err);
    /* A node on which no step ran had no prolog, and has no metrics to ask for. */
    if (!must_be_kept(state) && node->settings.metric_source != SOURCE_SAMPLER && entry->origin) {
        double wait = metric_fetch_poll(fetches, node, entry->name);
        if (isfinite(wait))
            return wait;
        state = spool_load(file_of(node, entry, FETCHED_FILE).text, &entry->fetched, &err);
    }
    if (must_be_kept(state))
        return spool_report(node, state, &err);

    item->origin = origin_from_text(entry->origin);
    set_place(summary, &item->origin, entry->place);
    /* This time chooses among the runs of a requeued job, so it must not be the summariser's.
     * PROGRAMS_FILE has it under the same key as a summary. */
    AUTO(summary_head_free) struct summary_head seen = summary_head_from_json(entry->programs);
    summary->first_task = seen.first_task;
    int result = summariser_summarise(summariser, node, entry, summary, &err);
    summary->summarised_after = summary_age(summary);
    if (result < 0)
        log_problem(node, "%s; labels wait in the spool", err.text);
    return result == 0 ? INFINITY : SPOOL_RETRY_SECONDS;
}

static void store_summary(void *group, size_t index)
{
    struct summarised_entry *item = (struct summarised_entry *)group + index;
    struct error err;
    if (!item->summary.original)
        return;
    if (outbox_add(item->node, &item->summary, &err) == 0) {
        item->wait = remove_entry(item->node, item->entry.name);
        return;
    }
    log_problem(item->node, "%s; labels wait in the spool", err.text);
    item->wait = SPOOL_RETRY_SECONDS;
}

double ready_entries_poll(struct summariser *summariser, struct metric_fetches *fetches,
                          const struct node *node, bool has_bad_setting)
{
    metric_fetches_reap(fetches, node);
    finish_removals(node);
    AUTO(listing_free) struct listing ready = spool_list(node, READY);
    double wait = spool_report_listing(node, READY, &ready);
    /* The groups start small, so that an entry that hangs cannot undo all the work before it. */
    for (size_t next = 0; next < ready.count;) {
        size_t most = next < GROUP_SIZE ? next + 1 : GROUP_SIZE, count = 0;
        AUTO_FREE struct summarised_entry *group = xcalloc(most, sizeof *group);
        struct unsaved_work work = unsaved_work_begin(summariser);
        do {
            struct summarised_entry *item = &group[count++];
            item->node = node;
            item->entry = (struct ready_entry){ready.entries[next++]->d_name,
                                               .has_bad_setting = has_bad_setting};
            item->wait = summarise_entry(summariser, fetches, item);
        } while (count < most && next < ready.count && !unsaved_work_is_much(work, summariser));
        disk_work_for(count, store_summary, group);
        for (size_t i = 0; i < count; i++) {
            wait = fmin(wait, group[i].wait);
            summary_head_free(&group[i].summary);
            entry_free(&group[i].entry);
        }
    }
    return wait;
}
