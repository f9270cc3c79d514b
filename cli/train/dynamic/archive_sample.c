#include "cli/train/dynamic/archive_sample.h"

#include <string.h>

#include "cli/lib/archives.h"
#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/learn/fair_sample.h"

/* Only the whole record shows whether a stranger has enough code samples, so more are read. */
enum { MAX_STRANGERS_READ = 4 * MAX_STRANGERS, DAY = 86400 };

/* The id of a row is an index into the sample's jobs. */
struct candidates {
    struct fair_row *rows;
    size_t count;
};

struct sample_scan {
    struct archive_sample *sample;
    struct training_set *set;
    struct relabeller *relabeller;
    struct archive_search search;
    struct text_map by_source; /* Its values are of the type struct candidates. */
    struct candidates strangers;
    int64_t latest_end;
};

static void sample_scan_free(struct sample_scan *scan)
{
    FOR_TEXT_MAP (entry, &scan->by_source)
        free(((struct candidates *)entry->value)->rows);
    text_map_free(&scan->by_source);
    free(scan->strangers.rows);
}

/* A correction knows a file that is too large for a SHA-256 by its sketches. */
static bool needs_whole(void *context, const struct job_record *abridged)
{
    const struct sample_scan *scan = context;
    for (size_t i = 0; scan->relabeller->corrections.count && i < abridged->program_count; i++)
        if (abridged->programs[i].sketches && !abridged->programs[i].sha256[0])
            return true;
    return false;
}

static struct fair_row note_job(struct sample_scan *scan, const struct record_head *head,
                                const struct job_example *example)
{
    struct archive_sample *sample = scan->sample;
    if (!sample->file_count ||
        strcmp(sample->files[sample->file_count - 1], scan->search.file) != 0)
        *APPEND(sample->files, sample->file_count) = xstrdup(scan->search.file);
    *APPEND(sample->jobs, sample->count) = (struct sampled_job){
        scan->search.offset, (uint32_t)sample->file_count - 1, example->run.job, 0};
    /* A loop around sbatch makes jobs that are as alike as the tasks of an array. */
    uint32_t batch = head->array_job ? (uint32_t)head->array_job : ~(uint32_t)(head->end / DAY);
    return (struct fair_row){
        {run_name_hash(example->application.label), example->run.input, batch, example->run.job},
        .time = (uint32_t)head->end,
        .id = (uint32_t)sample->count - 1};
}

static void note_runs(struct sample_scan *scan, const struct record_head *head,
                      const struct job_example *example)
{
    struct fair_row row = note_job(scan, head, example);
    for (size_t i = 0; i < example->node_count; i++) {
        struct candidates *runs =
            TEXT_MAP_PUT(&scan->by_source, example->nodes[i]->source, struct candidates);
        *APPEND(runs->rows, runs->count) = row;
        scan->sample->runs++;
        if (head->end >= scan->latest_end) {
            scan->latest_end = head->end;
            SET_TEXT(scan->set->source, example->nodes[i]->source);
        }
    }
}

static bool has_code(const struct job_record *record)
{
    for (size_t i = 0; i < record->node_count; i++)
        if (record->nodes[i].behaviour.code)
            return true;
    return record->pooled_code;
}

static void note_record(void *context, struct job_record *record)
{
    struct sample_scan *scan = context;
    struct archive_sample *sample = scan->sample;
    struct job_example example = example_of_record(scan->relabeller, record);
    sample->records++;
    if (example.node_count)
        *APPEND(scan->set->jobs, scan->set->job_count) = (struct labelled_run){
            run_name_hash(example.application.label), example.run.input, example.run.job};
    if (example.kind == EXAMPLE_IDLE)
        sample->idle++;
    else if (example.kind != EXAMPLE_LABELLED)
        sample->unlabelled++;
    else if (!example.node_count)
        sample->unmeasured++;
    else
        note_runs(scan, &record->head, &example);
    if (example.kind == EXAMPLE_STRANGER && has_code(record)) {
        struct fair_row row = note_job(scan, &record->head, &example);
        /* A job that was too short for features has few code samples too, and so goes last. */
        row.time = example.node_count ? row.time : 0;
        *APPEND(scan->strangers.rows, scan->strangers.count) = row;
    }
}

/* Returns how many it has chosen. */
static size_t choose(struct archive_sample *sample, struct candidates *candidates, size_t limit,
                     uint64_t seed)
{
    size_t count = candidates->count;
    if (count > limit)
        count =
            fair_sample(candidates->rows, count, &(struct fair_limits){limit, RUNS_PER_USER, seed});
    for (size_t i = 0; i < count; i++)
        sample->jobs[candidates->rows[i].id].count++;
    return count;
}

int archive_sample_choose(struct archive_sample *sample, struct training_set *set,
                          struct relabeller *relabeller, struct call *call)
{
    *sample = (struct archive_sample){0};
    AUTO(sample_scan_free)
    struct sample_scan scan = {sample, set, relabeller,
                               .search = {.is_abridged = true, .needs_whole = needs_whole}};
    archives_add_operands(call);
    int status = archives_search_with(call, &scan.search, note_record, &scan);
    struct candidates *runs = TEXT_MAP_PUT(&scan.by_source, set->source, struct candidates);
    sample->runs_of_other_sources = sample->runs - runs->count;
    sample->runs = runs->count;
    sample->chosen_runs = choose(sample, runs, set->max_runs, call->seed);
    choose(sample, &scan.strangers, MAX_STRANGERS_READ, call->seed);
    size_t kept = 0;
    for (size_t i = 0; i < sample->count; i++)
        if (sample->jobs[i].count)
            sample->jobs[kept++] = sample->jobs[i];
    sample->count = kept;
    return status;
}

void archive_sample_free(struct archive_sample *sample)
{
    while (sample->file_count)
        free(sample->files[--sample->file_count]);
    free(sample->files);
    free(sample->jobs);
}
