#include "cli/annotator/archive_passes.h"

#include <glob.h>
#include <inttypes.h>
#include <pwd.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/progress/progress.h"

struct pass {
    struct archive_passes *passes;
    struct annotation *annotation;
    struct archive_search search;

    time_t first_end;

    struct run_key *changes;
    size_t change_count;

    struct past_runs *past;
    bool may_change; /* the record that is being taken */
    bool has_unread; /* part of the archive, which may hold any run */
};

void archive_passes_open(struct archive_passes *passes, struct annotation *annotation)
{
    const struct annotate_request *request = &annotation->request;
    const struct passwd *user = request->user[0] ? getpwnam(request->user) : NULL;
    *passes = (struct archive_passes){annotation, .uid = {user != NULL, user ? user->pw_uid : 0}};
    passes->index = archive_index_open(&annotation->settings);
    /* Of two equally full records, readers take the one in the later directory. */
    for (char **path = request->archives; *path; path++)
        if (!annotation->archive || strcmp(*path, annotation->archive) > 0)
            annotation->archive = *path;
}

void archive_passes_close(struct archive_passes *passes)
{
    if (archive_index_trouble(passes->index))
        fprintf(stderr, "jobident: %s\n", archive_index_trouble(passes->index));
    archive_index_close(&passes->index);
    text_map_free(&passes->complaints);
}

static void complain(void *context, const struct error *err)
{
    struct pass *pass = context;
    if (text_map_add(&pass->passes->complaints, err->text))
        annotation_report_error(pass->annotation, err);
}

static int unless_missing(const char *path, int cause)
{
    return cause != ENOENT && cause != ENOTDIR;
}

static void read_records(struct pass *pass, void (*take)(void *context, struct job_record *record))
{
    const struct annotate_request *request = &pass->annotation->request;
    const struct record_reader reader = {take, complain, pass};
    struct path pattern = for_node(&pass->annotation->settings.archive_dir, "*");
    AUTO(globfree) glob_t usual = {0};
    pass->search.is_abridged = true;
    if (*request->archives) {
        archive_index_search(pass->passes->index, request->archives, &reader, &pass->search);
    } else if (glob(pattern.text, GLOB_NOCHECK, unless_missing, &usual) != 0) {
        struct error err;
        error_set(&err, "%s: cannot look there", pattern.text);
        complain(pass, &err);
        pass->has_unread = true;
    } else if (request->task == ANNOTATE_RELABEL || !file_is_missing(usual.gl_pathv[0])) {
        /* Only relabelling has nothing to go by without an archive. */
        archive_index_search(pass->passes->index, usual.gl_pathv, &reader, &pass->search);
    }
}

static bool is_of_cluster(const struct pass *pass, const struct record_head *head)
{
    return strcmp(head->cluster, pass->passes->cluster) == 0;
}

static struct run_key key_of(const struct record_head *head)
{
    return (struct run_key){(uint32_t)head->job, head->start, head->resized ?: head->end};
}

/* The database knows the names only of users who have an association. */
static bool is_requested_user(const struct archive_passes *passes, const char *name, int64_t uid)
{
    const char *user = passes->annotation->request.user;
    return !user[0] || strcmp(path_of("%" PRId64, uid).text, user) == 0 ||
           (name[0] ? strcmp(name, user) == 0 : passes->uid.is_set && passes->uid.value == uid);
}

static void note_end(void *context, struct job_record *record)
{
    struct pass *pass = context;
    time_t end = record->head.end;
    if (end > 0 && end < pass->first_end && is_of_cluster(pass, &record->head))
        pass->first_end = end;
}

time_t archive_passes_find_first_end(struct archive_passes *passes)
{
    struct pass pass = {passes, passes->annotation, .first_end = time(NULL)};
    read_records(&pass, note_end);
    return pass.first_end;
}

static void note_change(void *context, struct job_record *record)
{
    struct pass *pass = context;
    struct annotation *annotation = pass->annotation;
    const struct record_head *head = &record->head;
    if (head->job > UINT32_MAX || !is_of_cluster(pass, head) ||
        head->end < annotation->request.since)
        return;
    /* If the record does not say whose it is, the database does. */
    if (head->uid.is_set && !is_requested_user(pass->passes, head->user, head->uid.value))
        return;
    uint64_t hash = pass->search.line_hash;
    /* An interrupted relabelling may have appended its record, and not written the comment. */
    bool may_lack_comment = record->relabelling_count &&
                            !(relabel_memo_find(&annotation->memo, hash) & LINE_REACHED_COMMENT);
    if (may_lack_comment || (!head->uid.is_set && annotation->request.user[0]) ||
        relabel_memo_may_change(&annotation->memo, record, hash))
        *APPEND(pass->changes, pass->change_count) = key_of(head);
    else
        annotation->totals.runs[UNCHANGED]++;
}

struct run_key *archive_passes_find_changes(struct archive_passes *passes, size_t *count)
{
    struct pass pass = {.passes = passes, .annotation = passes->annotation};
    read_records(&pass, note_change);
    *count = pass.change_count;
    return pass.changes;
}

static struct past_run *wanted_run_of(const struct pass *pass, const struct record_head *head)
{
    if (head->job > UINT32_MAX || !is_of_cluster(pass, head))
        return NULL;
    struct past_run *run = past_runs_find(pass->past, key_of(head));
    return run && run->is_wanted ? run : NULL;
}

static bool needs_whole(void *context, const struct job_record *abridged)
{
    struct pass *pass = context;
    struct annotation *annotation = pass->annotation;
    pass->may_change =
        wanted_run_of(pass, &abridged->head) &&
        (annotation->request.task == ANNOTATE_RELABEL
             ? relabel_memo_may_change(&annotation->memo, abridged, pass->search.line_hash)
             : annotation_asks_source(annotation));
    return pass->may_change;
}

static void annotate(struct pass *pass, struct past_run *run, const struct found_record *archived)
{
    annotate_run(pass->annotation, run, archived);
    run->is_wanted = false;
}

static void take_record(void *context, struct job_record *record)
{
    struct pass *pass = context;
    struct past_run *run = wanted_run_of(pass, &record->head);
    if (run)
        annotate(pass, run,
                 &(struct found_record){record, pass->search.file, pass->search.line_hash,
                                        pass->may_change});
}

/* A record made without the run's own would take its place for every reader. */
static void note_unread(void *context, const struct record_head *head)
{
    struct pass *pass = context;
    struct past_run *run = head ? wanted_run_of(pass, head) : NULL;
    if (run)
        run->has_unread_record = true;
    pass->has_unread |= !head || !head->job || !head->start || !head->cluster[0];
}

void archive_passes_annotate(struct archive_passes *passes, struct past_runs *past)
{
    const struct annotate_request *request = &passes->annotation->request;
    bool has_wanted = false;
    for (struct past_run *run = past->runs; run < past->runs + past->count; run++) {
        run->is_wanted &= is_requested_user(passes, run->row->user, run->row->uid);
        has_wanted |= run->is_wanted;
    }
    struct pass pass = {passes, passes->annotation,
                        .search = {.needs_whole = needs_whole, .note_unread_head = note_unread},
                        .past = past};
    if (request->task != ANNOTATE_REMOVE && (has_wanted || !request->is_changed_only))
        read_records(&pass, take_record);
    struct progress progress = progress_begin("going through the other jobs", "jobs", past->count);
    for (struct past_run *run = past->runs; run < past->runs + past->count; run++) {
        progress_add(&progress, 1);
        run->has_unread_record |= pass.has_unread;
        if (run->is_wanted)
            annotate(&pass, run, &(struct found_record){0});
    }
}
