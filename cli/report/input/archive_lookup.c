#include "cli/report/input/archive_lookup.h"

#include <math.h>
#include <string.h>

#include "cli/families/sketch_reading.h"
#include "common/archive/partial_parse.h"
#include "common/base/alloc.h"
#include "common/comment/comment.h"

struct run_files {
    uint32_t of_parts[MAX_LISTED], flagged; /* each is the file's index plus one, or 0 */
    uint32_t first_unknown_use, unknown_use_count;
    uint8_t gravest_flag; /* of the flagged file */
    bool is_archived;
};

struct gathering {
    struct archive_details *details;
    struct ledger *ledger;
    const struct archive_request *request;
    struct archive_search search;
    struct unknown_builds builds;
    struct sketch_reading sketches;
    struct index days; /* that are worth reading */
    char **paths;
    size_t path_count;
};

static void gathering_free(struct gathering *gathering)
{
    unknown_builds_free(&gathering->builds);
    sketch_reading_free(&gathering->sketches);
    index_free(&gathering->days);
    while (gathering->path_count)
        free(gathering->paths[--gathering->path_count]);
    free(gathering->paths);
}

static uint32_t as_number(int64_t number)
{
    return number < NO_NUMBER ? (uint32_t)number : 0;
}

static struct ledger_run *run_of(const struct ledger *ledger, const struct record_head *head)
{
    const char *cluster = head->cluster;
    uint32_t start = as_number(head->start), array = as_number(head->array_job);
    uint32_t leader = as_number(head->het_job);
    uint32_t job = leader ? leader + as_number(head->het_offset.value) : as_number(head->job);
    struct ledger_run *run =
        array ? ledger_find(ledger, cluster, array, as_number(head->array_task.value), start)
              : NULL;
    return run ?: ledger_find(ledger, cluster, job, NO_NUMBER, start);
}

static bool has_part(const struct ledger_run *run, name_id label)
{
    for (size_t i = 0; i < run->part_count; i++)
        if (run->parts[i].label == label)
            return true;
    return false;
}

/* With comment_flags = none an unwanted program is unknown, and so is listed only if it was busy.
 */
static bool comment_may_hide(struct ledger *ledger, const struct ledger_run *run,
                             const struct job_record *record)
{
    struct comment_labels labels;
    if (has_part(run, NAME_UNKNOWN))
        return true;
    if (!comment_labels_read(comment_from_record(record, FLAGS_NONE).text, &labels))
        return false;
    struct ledger_run hiding = *run;
    run_set_labels(ledger, &hiding, &labels);
    for (size_t i = 0; i < MAX_LISTED; i++)
        if (hiding.parts[i].label != run->parts[i].label)
            return false;
    return true;
}

/* The comment is what the site stands by, unless it is missing or hides an unwanted program. */
static void take_labels(struct ledger *ledger, struct ledger_run *run, struct job_record *record)
{
    unsigned flags = record->flags, before = run->flags;
    bool is_hidden = flags & RECOGNISED_FLAGS & ~before && comment_may_hide(ledger, run, record);
    if (run->parts[0].label == NAME_UNLABELLED || is_hidden) {
        struct comment_labels labels;
        record->has_bad_setting = false;
        if (!comment_labels_read(comment_from_record(record, FLAGS_ALL).text, &labels))
            return;
        run_set_labels(ledger, run, &labels);
        run->is_from_archive = run->parts[0].label != NAME_UNLABELLED;
    }
    run->flags |= (uint16_t)(before | (flags & ~RECOGNISED_FLAGS));
}

static uint32_t file_of(struct gathering *gathering, const struct program *program, long build)
{
    struct archive_details *details = gathering->details;
    const name_id key[] = {ledger_name(gathering->ledger, program->path),
                           ledger_name(gathering->ledger, program->sha256), (name_id)build};
    size_t count = details->file_index.count;
    uint32_t file = index_add(&details->file_index, key, sizeof key);
    if (file == count)
        *APPEND(details->files, count) =
            (struct executable_file){key[0], key[1], NAME_EMPTY, build};
    return file;
}

static void share_out(struct unknown_use *unknown_uses, size_t count, double seconds)
{
    for (size_t i = 0; i < count; i++)
        unknown_uses[i].share =
            seconds > 0 ? unknown_uses[i].share / (float)seconds : 1 / (float)count;
}

/* A record lists its programs the busiest first. */
static void take_files(struct gathering *gathering, struct ledger_run *run,
                       const struct job_record *record)
{
    struct archive_details *details = gathering->details;
    size_t place = (size_t)(run - gathering->ledger->runs), first = details->unknown_use_count;
    struct run_files *files = &details->by_run[place];
    /* A resized job has a record for each of its sizes. Its unknown hours go by the first one that
     * has an unknown program. */
    bool is_first = !files->unknown_use_count;
    files->is_archived = true;
    double unknown_seconds = 0;
    for (size_t n = 0; n < record->program_count; n++) {
        const struct program *program = &record->programs[n];
        long build = unknown_builds_add(&gathering->builds, program);
        name_id label = ledger_name(gathering->ledger, program->verdict.label);
        int flag = __builtin_ctz((program->verdict.flags & run->flags) | FLAG_BIT(FLAG_COUNT));
        if (flag < FLAG_COUNT && (!files->flagged || flag < files->gravest_flag)) {
            files->gravest_flag = (uint8_t)flag;
            files->flagged = file_of(gathering, program, build) + 1;
        }
        for (size_t i = 0; i < run->part_count; i++)
            if (run->parts[i].label == label && !files->of_parts[i])
                files->of_parts[i] = file_of(gathering, program, build) + 1;
        if (label != NAME_UNKNOWN || !is_first || !run->is_selected || !has_part(run, NAME_UNKNOWN))
            continue;
        double seconds = fmin(fmax(program->cpu_seconds, 0), 1e15);
        struct unknown_use unknown_use = {file_of(gathering, program, build), (float)seconds,
                                          details->unknown_use_count == first};
        *APPEND(details->unknown_uses, details->unknown_use_count) = unknown_use;
        unknown_seconds += seconds;
    }
    if (!is_first)
        return;
    files->first_unknown_use = (uint32_t)first;
    files->unknown_use_count = (uint32_t)(details->unknown_use_count - first);
    if (files->unknown_use_count)
        share_out(details->unknown_uses + first, files->unknown_use_count, unknown_seconds);
}

static void take_record(void *context, struct job_record *record)
{
    struct gathering *gathering = context;
    struct ledger *ledger = gathering->ledger;
    gathering->details->records++;
    struct ledger_run *run = run_of(ledger, &record->head);
    if (run)
        take_labels(ledger, run, record);
    /* Every record has a say in the families, so that they are those of `jobident families`. */
    if (gathering->request->with_details &&
        sketch_reading_add(&gathering->sketches, &gathering->search, record) && run)
        take_files(gathering, run, record);
}

static void name_families(struct gathering *gathering)
{
    const struct unknown_builds *builds = &gathering->builds;
    struct archive_details *details = gathering->details;
    AUTO_FREE size_t *founders = xcalloc(builds->count, sizeof *founders);
    if (builds->count)
        find_families_by_tokens(builds->tokens, builds->count, founders);
    for (size_t i = 0; i < details->file_index.count; i++) {
        struct executable_file *file = &details->files[i];
        if (file->build >= 0)
            file->family = ledger_name(gathering->ledger,
                                       family_name(&builds->ids[founders[file->build]]).text);
    }
}

static void complain(void *context, const struct error *err)
{
    const struct archive_request *request = ((struct gathering *)context)->request;
    request->complain(request->context, err);
}

static bool may_need_labels(const struct gathering *gathering, const struct ledger_run *run)
{
    return run->is_selected &&
           (run->parts[0].label == NAME_UNLABELLED ||
            (gathering->request->may_be_hidden &&
             (has_part(run, NAME_UNKNOWN) || !(run->flags & RECOGNISED_FLAGS))));
}

static void choose_days(struct gathering *gathering)
{
    const struct ledger *ledger = gathering->ledger;
    for (size_t i = 0; i < ledger->run_count; i++) {
        const struct ledger_run *run = &ledger->runs[i];
        for (size_t n = 0; n < (run->size_count ?: 1) && may_need_labels(gathering, run); n++) {
            time_t end = run->sizes ? run->sizes[n].end : run->end, day = end - end % DAY;
            index_add(&gathering->days, &day, sizeof day);
        }
    }
}

/* A job without a comment seldom has a record either. In doubt, the file is read. Reading it from
 * an index is faster than this look. */
static bool may_add_labels(const struct gathering *gathering, const char *path)
{
    AUTO_FCLOSE FILE *file = fopen(path, "re");
    AUTO_FREE char *line = NULL;
    for (size_t size = 0; file && getline(&line, &size, file) > 0;) {
        AUTO(record_head_free) struct record_head head;
        if (!record_parse_head(line, &head))
            return true;
        const struct ledger_run *run = run_of(gathering->ledger, &head);
        if (run && may_need_labels(gathering, run) &&
            (run->parts[0].label == NAME_UNLABELLED || strstr(line, "\"miner\"") ||
             strstr(line, "\"cracker\"")))
            return true;
    }
    return !file;
}

static void choose_file(void *context, const char *path)
{
    struct gathering *gathering = context;
    time_t day = archive_day_of(base_name(path));
    bool is_in_time = day < 0 || index_find(&gathering->days, &day, sizeof day) != NOT_INDEXED;
    const struct archive_request *request = gathering->request;
    if (request->with_details ||
        (is_in_time && (request->index || may_add_labels(gathering, path))))
        *APPEND(gathering->paths, gathering->path_count) = xstrdup(path);
}

void archive_details_read(struct archive_details *details, struct ledger *ledger,
                          const struct archive_request *request)
{
    AUTO(gathering_free)
    struct gathering gathering = {details, ledger, .request = request, .search.is_abridged = true};
    choose_days(&gathering);
    archive_visit_files(request->paths, choose_file, complain, &gathering);
    if (!gathering.path_count)
        return;
    *APPEND(gathering.paths, gathering.path_count) = NULL;
    if (request->with_details) {
        details->by_run = xcalloc(ledger->run_count, sizeof *details->by_run);
        sketch_reading_open(&gathering.sketches, &gathering.builds, request->index);
    }
    archive_index_search(request->index, gathering.paths,
                         &(struct record_reader){take_record, complain, &gathering},
                         &gathering.search);
    sketch_reading_save(&gathering.sketches);
    name_families(&gathering);
}

void archive_details_free(struct archive_details *details)
{
    free(details->by_run);
    free(details->files);
    free(details->unknown_uses);
    index_free(&details->file_index);
}

bool archive_details_has(const struct archive_details *details, const struct ledger *ledger,
                         const struct ledger_run *run)
{
    return details->by_run && details->by_run[run - ledger->runs].is_archived;
}

struct executable_file archive_details_file(const struct archive_details *details,
                                            const struct ledger *ledger,
                                            const struct ledger_run *run,
                                            const struct run_part *part)
{
    if (!details->by_run)
        return (struct executable_file){0};
    const struct run_files *files = &details->by_run[run - ledger->runs];
    uint32_t after = part ? files->of_parts[part - run->parts] : files->flagged;
    return after ? details->files[after - 1] : (struct executable_file){0};
}

const struct unknown_use *archive_details_unknown_uses(const struct archive_details *details,
                                                       const struct ledger *ledger,
                                                       const struct ledger_run *run, size_t *count)
{
    const struct run_files *files = details->by_run ? &details->by_run[run - ledger->runs] : NULL;
    *count = files ? files->unknown_use_count : 0;
    return *count ? details->unknown_uses + files->first_unknown_use : NULL;
}
