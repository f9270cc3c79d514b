#include "epilog/labeller/exchange/collected_summaries.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/spool/log.h"

enum { USED_KEPT_SECONDS = 86400 };

static struct path job_directory(const struct node *node, uint32_t job)
{
    return spool_path(node, RUNS, path_of("%u", job).text);
}

static bool is_new(const char *path)
{
    return fnmatch("*" COLLECTED_NEW, path, 0) == 0;
}

struct path collected_summary_path(const struct node *node, const struct summary_head *summary,
                                   const char *suffix)
{
    return path_of("%s/%s-%s%s", job_directory(node, summary->job).text, summary_name(summary).text,
                   base_name(summary->node), suffix);
}

int collected_summary_add(const struct node *node, const struct summary_head *summary,
                          struct error *err)
{
    if (make_directory(job_directory(node, summary->job).text, 0700, err) < 0)
        return -1;
    return summary_save(collected_summary_path(node, summary, COLLECTED_NEW).text, summary, err);
}

struct collected_summaries collected_summaries_load(const struct node *node, uint32_t job)
{
    struct path directory = job_directory(node, job);
    AUTO(listing_free) struct listing files = list_directory(directory.text);
    struct collected_summaries loaded = {.has_all =
                                             isinf(spool_report_listing(node, RUNS, &files))};
    for (size_t i = 0; i < files.count; i++) {
        struct path path = path_of("%s/%s", directory.text, files.entries[i]->d_name);
        struct error err;
        struct summary_head head;
        enum file_state state = summary_load(path.text, &head, &err);
        spool_report(node, state, &err);
        if (state == FILE_SOUND)
            *APPEND(loaded.items, loaded.count) =
                (struct collected_summary){head, xstrdup(path.text), is_new(path.text)};
        else if (state == FILE_DAMAGED)
            unlink(path.text);
        loaded.has_all &= !must_be_kept(state);
    }
    return loaded;
}

void collected_summaries_free(struct collected_summaries *summaries)
{
    for (size_t i = 0; i < summaries->count; i++) {
        summary_head_free(&summaries->items[i].head);
        free(summaries->items[i].path);
    }
    free(summaries->items);
}

void collected_summaries_retire(const struct collected_summaries *summaries, bool keeps_files)
{
    for (size_t i = 0; i < summaries->count; i++) {
        const char *path = summaries->items[i].path;
        int stem_length = (int)(strlen(path) - strlen(COLLECTED_NEW));
        if (!keeps_files)
            unlink(path);
        else if (summaries->items[i].is_new)
            rename(path, path_of("%.*s" COLLECTED_USED, stem_length, path).text);
    }
    /* This fails while another run of the job has summaries. */
    const char *first = summaries->count && !keeps_files ? summaries->items[0].path : NULL;
    if (first)
        rmdir(path_of("%.*s", (int)(base_name(first) - first), first).text);
}

/* The time of the file alone would mislead after a step of the clock. */
static bool has_expired(const char *path)
{
    double limit = is_new(path) ? GIVE_UP_SECONDS : USED_KEPT_SECONDS;
    struct stat status;
    if (stat(path, &status) < 0 || wall_now() - seconds_of(status.st_mtim) <= limit)
        return false;
    struct error ignored;
    AUTO(summary_head_free) struct summary_head summary;
    return !must_be_kept(summary_load(path, &summary, &ignored)) && summary_age(&summary) > limit;
}

static bool can_load_all(const struct node *node, uint32_t job)
{
    AUTO(collected_summaries_free)
    struct collected_summaries summaries = collected_summaries_load(node, job);
    return summaries.has_all;
}

/* The name is JOB-TIME-NODE. */
static double end_in_name(const char *name)
{
    const char *time = strchr(name, '-');
    return time ? (double)strtoull(time + 1, NULL, 10) / 1000 : 0;
}

bool collected_summaries_sweep(const struct node *node, uint32_t job, bool expires,
                               double *last_end)
{
    struct path directory = job_directory(node, job);
    AUTO(listing_free) struct listing files = list_directory(directory.text);
    if (files.failure)
        return true;
    bool has_new = false, has_all = false;
    for (size_t i = 0; i < files.count; i++) {
        struct path path = path_of("%s/%s", directory.text, files.entries[i]->d_name);
        bool goes = expires && has_expired(path.text);
        /* The others are loaded only once, and only if a summary has expired. */
        if (goes && !has_all)
            goes = expires = has_all = can_load_all(node, job);
        if (goes && is_new(path.text))
            log_problem(node, "%s: giving up a summary after seven days", path.text);
        if (goes)
            unlink(path.text);
        has_new |= is_new(path.text) && !goes;
        *last_end = fmax(*last_end, end_in_name(files.entries[i]->d_name));
    }
    if (!files.count)
        remove_tree(directory.text);
    return has_new;
}
