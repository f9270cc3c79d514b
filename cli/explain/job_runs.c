#include "cli/explain/job_runs.h"

#include <string.h>

#include "cli/explain/job_id.h"
#include "cli/lib/archives.h"
#include "common/archive_index/search_keys.h"
#include "common/base/alloc.h"

enum { MAX_RUNS = 1000 };

struct run_search {
    struct job_id id;
    const char *cluster; /* or NULL */
    struct job_runs *runs;
    size_t match_count; /* This goes on counting after MAX_RUNS. */
};

static bool is_sought(const struct run_search *search, const struct record_head *head)
{
    return job_id_matches(&search->id, head) &&
           (!search->cluster || strcasecmp(search->cluster, head->cluster) == 0);
}

static bool will_be_kept(void *context, const struct job_record *record)
{
    const struct run_search *search = context;
    return is_sought(search, &record->head) && search->match_count < MAX_RUNS;
}

static void take_record(void *context, struct job_record *record)
{
    struct run_search *search = context;
    if (is_sought(search, &record->head) && search->match_count++ < MAX_RUNS) {
        *APPEND(search->runs->records, search->runs->count) = *record;
        *record = (struct job_record){0};
    }
}

static int compare_integers(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int in_order(const void *a, const void *b)
{
    const struct record_head *p = &((const struct job_record *)a)->head;
    const struct record_head *q = &((const struct job_record *)b)->head;
    int order = strcmp(p->cluster, q->cluster);
    order = order ?: compare_integers(p->array_task.value, q->array_task.value);
    order = order ?: compare_integers(p->job, q->job);
    return order ?: compare_integers(p->start, q->start);
}

void job_runs_print_why_none(const struct call *call, const char *job, bool was_all_read)
{
    bool is_local = !call->archives.count && call->settings.archive_is_local;
    const char *where = is_local ? "each node keeps its own, so ask on the job's first node, or "
                                   "name a copy with --archive"
                        : was_all_read ? "sacct shows what label it got"
                                       : "only root and archive_group may read it";
    if (was_all_read)
        print_stderr(
            "the archive has no record of job %s: it may still run, not have been looked at, or "
            "have expired or been purged; %s",
            job, where);
    else
        print_stderr("job %s may be in what could not be read of the archive; %s", job, where);
}

int job_runs_search(struct job_runs *runs, const struct call *call, const char *job)
{
    *runs = (struct job_runs){0};
    struct run_search search = {.cluster = option_value(call, "cluster"), .runs = runs};
    job_id_parse(job, &search.id);
    struct path mention = path_of("%u", search.id.job);
    uint64_t key = search.id.kind == ARRAY_TASK
                       ? search_key_of_array_task(search.id.job, search.id.part)
                       : search_key_of_job(search.id.job);
    struct archive_search options = {.mention = mention.text,
                                     .is_abridged = true,
                                     .needs_whole = will_be_kept,
                                     .keys = &key,
                                     .key_count = 1};
    int status = archives_search_with(call, &options, take_record, &search);
    if (search.match_count > MAX_RUNS) {
        print_stderr("job %s has %zu runs, and the limit is %d; name one task, as in %u_1", job,
                     search.match_count, MAX_RUNS, search.id.job);
        job_runs_free(runs);
        return -1;
    }
    if (runs->count)
        qsort(runs->records, runs->count, sizeof *runs->records, in_order);
    return status;
}

int job_runs_find(struct job_runs *runs, const struct call *call, const char *job)
{
    int status = job_runs_search(runs, call, job);
    if (runs->count)
        return status;
    if (status >= 0)
        job_runs_print_why_none(call, job, status == EXIT_OK);
    return EXIT_FAILED;
}

void job_runs_free(struct job_runs *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        record_free(&runs->records[i]);
    free(runs->records);
    *runs = (struct job_runs){0};
}
