#include "cli/purge/records.h"

#include <inttypes.h>

#include "cli/lib/archives.h"
#include "cli/purge/archive_line_json.h"
#include "cli/purge/evidence.h"
#include "common/archive/archive.h"
#include "common/base/text.h"
#include "common/progress/progress.h"

/* The counts of one pass over lines of the archive. */
struct record_sweep {
    struct purge *purge;
    size_t selected, without_user;
};

static void visit_all(struct purge *purge, void (*visit)(void *context, const char *path))
{
    AUTO(globfree) glob_t matches = {0};
    archive_visit_files(archive_paths(purge->call, &matches), visit, purge_report_error, purge);
}

static int count_line(void *context, const char *line, struct error *err)
{
    ++*(size_t *)context;
    return 0;
}

static void expire_file(void *context, const char *path)
{
    struct purge *purge = context;
    if (!archive_day_has_expired(base_name(path), purge->call->settings.archive_days))
        return;
    struct error err;
    size_t count = 0;
    int result = lines_read(path, count_line, &count, &err);
    if (result == 0 && !purge->is_dry_run && unlink(path) < 0)
        result = fail(&err, "%s: cannot remove: %m", path);
    if (result == 0)
        purge_count(purge, RECORDS, path, count);
    /* A node may have been quicker. */
    else if (!file_is_missing(path))
        purge_report_error(purge, &err);
}

void purge_expired(struct purge *purge)
{
    visit_all(purge, expire_file);
}

static bool is_selected(const struct purge *purge, const struct record_head *head)
{
    /* Other JSON Lines may lie in the directory. */
    if (!is_record_of_job(head))
        return false;
    AUTO_FREE char *run = record_run_name(head);
    char uid[24] = "";
    if (head->uid.is_set)
        snprintf(uid, sizeof uid, "%" PRId64, head->uid.value);
    return text_map_find(&purge->runs, run) ||
           selection_includes(&purge->selection, head->user, uid, head->end);
}

static void note_programs(struct purge *purge, const struct job_record *record, bool is_purged)
{
    for (size_t i = 0; i < record->program_count; i++) {
        const struct program *program = &record->programs[i];
        purge_note_use(purge, program->sha256, is_purged);
        if (!program->flagged_libraries)
            continue;
        json_object_object_foreach (program->flagged_libraries, sha256, path) {
            (void)path;
            purge_note_use(purge, sha256, is_purged);
        }
    }
}

static int survey_line(void *context, const char *line, struct error *err)
{
    struct record_sweep *sweep = context;
    struct purge *purge = sweep->purge;
    AUTO(record_free)
    struct job_record record = record_from_archive_line(line, purge->copies.gl_pathc > 0);
    if (json_has_newer_format(record.original, RECORD_FORMAT))
        return json_check_format(record.original, RECORD_FORMAT, err);
    bool is_purged = is_selected(purge, &record.head);
    if (is_purged) {
        AUTO_FREE char *run = record_run_name(&record.head);
        text_map_add(&purge->runs, run);
        sweep->selected++;
    }
    if (record.head.uid.is_set)
        note_programs(purge, &record, is_purged);
    else
        sweep->without_user++;
    return 0;
}

/* Notes the files that have a record to remove, or one whose user a later record may tell. */
static void survey_file(void *context, const char *path)
{
    struct record_sweep sweep = {.purge = context};
    struct error err;
    if (lines_read(path, survey_line, &sweep, &err) < 0)
        purge_report_error(context, &err);
    else if (sweep.selected || sweep.without_user)
        *TEXT_MAP_PUT(&sweep.purge->files, path, bool) = sweep.without_user > 0;
}

static int survey_line_without_user(void *context, const char *line, struct error *err)
{
    struct record_sweep *sweep = context;
    AUTO(record_free) struct job_record record = record_from_archive_line(line, false);
    if (record.head.uid.is_set)
        return 0;
    bool is_purged = is_selected(sweep->purge, &record.head);
    note_programs(sweep->purge, &record, is_purged);
    sweep->without_user += !is_purged;
    return 0;
}

void purge_find_records(struct purge *purge)
{
    visit_all(purge, survey_file);
    struct record_sweep sweep = {.purge = purge};
    struct error err;
    FOR_TEXT_MAP (file, &purge->files)
        if (*(bool *)file->value &&
            lines_read(file->key, survey_line_without_user, &sweep, &err) < 0)
            purge_report_error(purge, &err);
    if (sweep.without_user && text_map_count(&purge->selection.users))
        print_stderr(
            "%zu lines of the archive name no user, and stay; a purge by period takes those that "
            "are records",
            sweep.without_user);
}

static const char *unless_selected(void *context, const char *line)
{
    struct record_sweep *sweep = context;
    AUTO(record_free)
    struct job_record record = record_from_archive_line(without_byte_order_mark(line), false);
    bool is_purged = is_selected(sweep->purge, &record.head);
    sweep->selected += is_purged;
    return is_purged ? NULL : line;
}

void purge_records(struct purge *purge)
{
    struct progress progress =
        progress_begin("removing the records", "files", text_map_count(&purge->files));
    FOR_TEXT_MAP (file, &purge->files) {
        struct record_sweep sweep = {.purge = purge};
        purge_lines(purge, RECORDS, file->key, &(struct line_filter){unless_selected, &sweep, true},
                    &sweep.selected);
        progress_add(&progress, 1);
    }
}
