#include <fnmatch.h>
#include <fts.h>
#include <string.h>
#include <xxhash.h>

#include "common/base/alloc.h"
#include "common/base/files.h"
#include "common/record/archive.h"

/* Where a record stands. The archive may be far larger than memory, so it is read twice. */
struct place {
    uint64_t run; /* a hash of cluster, job and start */
    uint32_t nodes, relabellings;
    size_t file;
    off_t offset;
};

struct survey {
    const struct archive_reader *reader;
    const char *mention;
    char **files;
    size_t file_count;
    struct place *places;
    size_t place_count;
};

static void complain_of_errno(void (*complain)(void *context, const struct error *err),
                              void *context, const char *path, int cause)
{
    struct error err;
    error_set(&err, "%s: %s", path, strerror(cause));
    complain(context, &err);
}

static void pass_complaint_on(void *context, const struct error *err)
{
    const struct archive_reader *reader = ((struct survey *)context)->reader;
    reader->complain(reader->context, err);
}

char *archive_run_name(json_object *record)
{
    return xprintf("%s %.0f %.0f", json_text(record, "cluster"), json_number(record, "job"),
                   json_number(record, "start"));
}

static uint64_t run_of(json_object *record)
{
    AUTO_FREE char *run = archive_run_name(record);
    return XXH3_64bits(run, strlen(run));
}

static void note_record(struct survey *survey, json_object *record, off_t offset)
{
    *APPEND(survey->places, survey->place_count) = (struct place){
        run_of(record), (uint32_t)json_length(json_member(record, "nodes")),
        (uint32_t)json_length(json_member(record, "relabelled")), survey->file_count - 1, offset};
}

static void survey_file(void *context, const char *path)
{
    struct survey *survey = context;
    AUTO_FCLOSE FILE *file = fopen(path, "re");
    if (!file) {
        complain_of_errno(pass_complaint_on, survey, path, errno);
        return;
    }
    *APPEND(survey->files, survey->file_count) = xstrdup(path);
    AUTO_FREE char *line = NULL;
    size_t size = 0, number = 1;
    for (off_t offset = 0; getline(&line, &size, file) > 0; offset = ftello(file), number++) {
        if (survey->mention && !strstr(line, survey->mention))
            continue;
        AUTO_JSON json_object *record = json_tokener_parse(line);
        struct error err;
        if (json_check_format(record, ARCHIVE_FORMAT, &err) == 0) {
            note_record(survey, record, offset);
        } else if (line[strspn(line, " \t\r\n")]) {
            error_set(&err, "%s:%zu: %s", path, number, err.text);
            pass_complaint_on(survey, &err);
        }
    }
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

void archive_visit_files(char *const paths[], void (*visit)(void *context, const char *path),
                         void (*complain)(void *context, const struct error *err), void *context)
{
    FTS *tree = fts_open(paths, FTS_LOGICAL, by_name);
    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        bool wanted =
            entry->fts_level == FTS_ROOTLEVEL || fnmatch("*.jsonl", entry->fts_name, 0) == 0;
        if (entry->fts_level > FTS_ROOTLEVEL && entry->fts_name[0] == '.')
            fts_set(tree, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_F && wanted)
            visit(context, entry->fts_path);
        else if (entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR)
            complain_of_errno(complain, context, entry->fts_path, entry->fts_errno);
    }
    if (tree)
        fts_close(tree);
}

static int by_position(const void *a, const void *b)
{
    const struct place *p = a, *q = b;
    if (p->file != q->file)
        return p->file < q->file ? -1 : 1;
    return (p->offset > q->offset) - (p->offset < q->offset);
}

static int by_run_fullest_last(const void *a, const void *b)
{
    const struct place *p = a, *q = b;
    if (p->run != q->run)
        return p->run < q->run ? -1 : 1;
    if (p->nodes != q->nodes)
        return p->nodes < q->nodes ? -1 : 1;
    if (p->relabellings != q->relabellings)
        return p->relabellings < q->relabellings ? -1 : 1;
    return by_position(a, b);
}

static void keep_fullest(struct survey *survey)
{
    struct place *places = survey->places;
    size_t kept = 0;
    qsort(places, survey->place_count, sizeof *places, by_run_fullest_last);
    for (size_t i = 0; i < survey->place_count; i++)
        if (i + 1 == survey->place_count || places[i].run != places[i + 1].run)
            places[kept++] = places[i];
    survey->place_count = kept;
    qsort(places, kept, sizeof *places, by_position);
}

/* Gives false if the places no longer fit the file. One that has expired meanwhile is no loss. */
static bool take_from_file(const struct survey *survey, const struct place *place, size_t count)
{
    AUTO_FCLOSE FILE *file = fopen(survey->files[place->file], "re");
    AUTO_FREE char *line = NULL;
    for (size_t i = 0, size = 0; file && i < count; i++) {
        if (fseeko(file, place[i].offset, SEEK_SET) < 0 || getline(&line, &size, file) < 0)
            return false;
        AUTO_JSON json_object *record = json_tokener_parse(line);
        if (!record || run_of(record) != place[i].run)
            return false;
        survey->reader->take(survey->reader->context, record);
    }
    return true;
}

void archive_search(char *const paths[], const struct archive_reader *reader,
                    struct archive_search *search)
{
    struct survey survey = {.reader = reader, .mention = search->mention};
    archive_visit_files(paths, survey_file, pass_complaint_on, &survey);
    if (survey.place_count)
        keep_fullest(&survey);

    for (size_t f = 0, next = 0; f < survey.file_count; f++) {
        size_t first = next;
        while (next < survey.place_count && survey.places[next].file == f)
            next++;
        search->file = survey.files[f];
        if (next > first && !take_from_file(&survey, survey.places + first, next - first)) {
            struct error err;
            error_set(&err, "%s: was rewritten while it was being read; try again", search->file);
            reader->complain(reader->context, &err);
        }
        search->file = NULL;
        free(survey.files[f]);
    }
    free(survey.files);
    free(survey.places);
}

void archive_read(char *const paths[], const struct archive_reader *reader)
{
    archive_search(paths, reader, &(struct archive_search){0});
}
