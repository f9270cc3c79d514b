#include "common/archive/archive_scan.h"
#include "common/base/text.h"

void archive_search_records(char *const paths[], const struct record_reader *reader,
                            struct archive_search *search)
{
    AUTO(archive_walk_free) struct archive_walk walk = archive_walk_create(paths);
    AUTO(archive_scan_free) struct record_scan scan = {.reader = reader, .search = search};
    archive_scan_walk(&scan, &walk);
    archive_scan_finish(&scan);
}

void archive_read_records(char *const paths[], const struct record_reader *reader)
{
    archive_search_records(paths, reader, &(struct archive_search){0});
}

int archive_read_record_at(const char *file, off_t offset, struct job_record *record,
                           struct error *err)
{
    *record = (struct job_record){0};
    AUTO_FCLOSE FILE *stream = fopen(file, "re");
    if (!stream || fseeko(stream, offset, SEEK_SET) < 0)
        return fail(err, "%s: %m", file);
    AUTO_FREE char *line = NULL;
    ssize_t length = getline(&line, &(size_t){0}, stream);
    if (ferror(stream))
        return fail(err, "%s: %m", file);
    AUTO_JSON json_object *object = length > 0 ? json_tokener_parse(line) : NULL;
    *record = record_from_json(object);
    if (json_check_format(object, RECORD_FORMAT, err) < 0)
        return fail(err, "%s: was rewritten while it was being read; try again", file);
    return 0;
}

void archive_visit_files(char *const paths[], void (*visit)(void *context, const char *path),
                         void (*complain)(void *context, const struct error *err), void *context)
{
    AUTO(archive_walk_free) struct archive_walk walk = archive_walk_create(paths);
    struct progress progress = progress_begin("going through the archive", "files", walk.count);
    for (size_t i = 0; i < walk.count; i++, progress_add(&progress, 1)) {
        struct error err;
        if (walk.steps[i].path) {
            visit(context, walk.steps[i].path);
        } else {
            SET_TEXT(err.text, walk.steps[i].complaint);
            complain(context, &err);
        }
    }
}
