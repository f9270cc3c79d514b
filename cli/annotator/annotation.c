#include "cli/annotator/annotation.h"

#include <string.h>

#include "cli/annotator/comment_editing.h"
#include "common/archive/archive.h"
#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/comment/comment.h"
#include "common/comment/comment_strip.h"
#include "common/comment/run_comment.h"

/* A source that is down would cost each job its time-outs. */
enum { MAX_FAILURES_IN_A_ROW = 5 };

void annotation_report_error(struct annotation *annotation, const struct error *err)
{
    AUTO_FREE char *line = text_as_line(err->text);
    fprintf(stderr, "jobident: %s\n", line);
    annotation->has_failed = true;
}

static enum run_result complain_of_job(struct annotation *annotation, const struct job_row *row,
                                       struct error *err)
{
    error_set(err, "job %u: %s", row->job, err->text);
    annotation_report_error(annotation, err);
    return FAILED;
}

/* The node that wrote the comment may have an archive that is not among ours. */
static bool comment_knows_more(const struct job_row *row, const struct job_record *record)
{
    bool has_programs = record && record->program_count;
    const char *const fields[] = {row->admin_comment, row->system_comment};
    for (size_t i = 0; i < COUNT(fields); i++) {
        AUTO_FREE char *others = comment_remove(fields[i]);
        bool names_programs =
            strcmp(others, fields[i]) != 0 && !strstr(fields[i], "static=" NONE_NO_DATA);
        if ((names_programs && !has_programs) ||
            comment_nodes_reported(fields[i]) > (record ? record->node_count : 0))
            return true;
    }
    return false;
}

bool annotation_asks_source(const struct annotation *annotation)
{
    return annotation->request.task == ANNOTATE_WRITE &&
           annotation->settings.metric_source != SOURCE_SAMPLER;
}

/* Returns what remeasure_record() does. */
static int ask_source(struct annotation *annotation, const struct past_run *run,
                      const struct job_record *old, struct job_record *revised)
{
    if (!annotation_asks_source(annotation))
        return 0;
    if (annotation->failures_in_a_row == MAX_FAILURES_IN_A_ROW)
        return -1;
    struct error err;
    int result = remeasure_record(&annotation->evaluator, run, old, revised, &err);
    if (result >= 0) {
        annotation->failures_in_a_row = 0;
        return result;
    }
    if (++annotation->failures_in_a_row == MAX_FAILURES_IN_A_ROW)
        error_set(&err, "%s; not asking about the other jobs", err.text);
    complain_of_job(annotation, run->row, &err);
    return -1;
}

static int archive(const struct annotation *annotation, const struct past_run *run,
                   const struct job_record *record, struct error *err)
{
    const struct settings *settings = &annotation->settings;
    struct path usual = for_node(&settings->archive_dir, run->nodes[0].name);
    AUTO_JSON json_object *object = record_to_json(record);
    return archive_append_line(annotation->archive ?: usual.text, settings->archive_group,
                               record->head.cluster, record->head.end, json_line(object), err);
}

static enum run_result refused(struct annotation *annotation, const struct job_row *row,
                               struct error *err)
{
    if (++annotation->refusals_in_a_row == MAX_FAILURES_IN_A_ROW)
        error_set(err, "%s; not trying the other jobs", err->text);
    return complain_of_job(annotation, row, err);
}

static enum run_result edit_comments(struct annotation *annotation, const struct job_row *row,
                                     comment_editor *edit, void *context)
{
    if (!would_edit_comments(row, edit, context))
        return UNCHANGED;
    struct error err;
    if (!annotation->request.is_dry_run &&
        edit_comments_now(&annotation->database, row, edit, context, &err) < 0)
        return refused(annotation, row, &err);
    annotation->refusals_in_a_row = 0;
    return WRITTEN;
}

struct comment_source {
    const struct settings *settings;
    const struct job_record *record;
    struct comment *ours;
    const struct job_row *row; /* that `ours` has been made for, or NULL */
};

/* While a node is missing, the comment keeps its flags, unless they have been corrected away. */
static struct comment our_text(const struct job_row *row, const struct job_record *record,
                               enum comment_flags shown)
{
    bool were_corrected = record->relabelling_count &&
                          !(comment_flags_in(row->admin_comment) & ~flags_of_programs_ever(record));
    return were_corrected ? comment_from_record(record, shown) : comment_of_run(row, record, shown);
}

static char *with_our_text(void *context, const struct job_row *row, bool system_field)
{
    struct comment_source *comment_source = context;
    if (comment_source->row != row)
        *comment_source->ours =
            our_text(row, comment_source->record, comment_source->settings->comment_flags);
    comment_source->row = row;
    AUTO(comment_change_free)
    struct comment_change change =
        comment_change_to(comment_source->settings, row, comment_source->ours);
    return change.field && change.is_system == system_field ? xstrdup(change.field) : NULL;
}

/* `is_revised` says that the record is a new one, which counts as written whatever the comment. */
static enum run_result write_comment(struct annotation *annotation, const struct job_row *row,
                                     const struct job_record *record, bool is_revised,
                                     struct comment *ours)
{
    enum run_result result =
        edit_comments(annotation, row, with_our_text,
                      &(struct comment_source){&annotation->settings, record, ours, NULL});
    return result == UNCHANGED && is_revised ? WRITTEN : result;
}

static enum run_result write_run(struct annotation *annotation, const struct past_run *run,
                                 const struct job_record *old, struct comment *ours)
{
    AUTO(record_free) struct job_record revised = {0};
    int asked = ask_source(annotation, run, old, &revised);
    bool is_revised = asked > 0;
    if (!is_revised && !old)
        return asked < 0 ? FAILED : NO_DATA;
    struct error err;
    if (!annotation->request.is_dry_run && is_revised &&
        archive(annotation, run, &revised, &err) < 0)
        return refused(annotation, run->row, &err);
    enum run_result result =
        write_comment(annotation, run->row, is_revised ? &revised : old, is_revised, ours);
    return asked < 0 ? FAILED : result;
}

static enum run_result relabel_run(struct annotation *annotation, const struct job_row *row,
                                   const struct found_record *archived, struct comment *ours)
{
    const struct job_record *old = archived->record;
    if (!old)
        return NO_DATA;
    AUTO(record_free) struct job_record revised = {0};
    bool is_revised = archived->may_change && relabel_record(&annotation->relabeller, old,
                                                             annotation->request.reason, &revised);
    struct error err = annotation->evaluator.failure;
    if (err.text[0])
        relabel_memo_stop(&annotation->memo);
    if (err.text[0] || (!annotation->request.is_dry_run && is_revised &&
                        archive_append_revision(archived->file, &revised, &err) < 0))
        return refused(annotation, row, &err);
    enum run_result result =
        write_comment(annotation, row, is_revised ? &revised : old, is_revised, ours);
    bool has_reached_comment = result == UNCHANGED && old->relabelling_count;
    if (!is_revised && (archived->may_change || has_reached_comment))
        relabel_memo_note(&annotation->memo, archived->line_hash,
                          LINE_IS_SETTLED | LINE_NODES_ARE_SETTLED |
                              (has_reached_comment ? LINE_REACHED_COMMENT : 0));
    return result;
}

static char *without_our_text(void *context, const struct job_row *row, bool system_field)
{
    const char *field = system_field ? row->system_comment : row->admin_comment;
    AUTO_FREE char *rest = comment_strip(field);
    return strcmp(rest, field) != 0 ? xstrdup(rest) : NULL;
}

static enum run_result do_task(struct annotation *annotation, const struct past_run *run,
                               const struct found_record *archived, struct comment *ours)
{
    const struct job_record *old = archived->record;
    if (annotation->request.task == ANNOTATE_REMOVE)
        return edit_comments(annotation, run->row, without_our_text, NULL);
    if (run->has_unread_record || comment_knows_more(run->row, old))
        return KEPT;
    return annotation->request.task == ANNOTATE_RELABEL
               ? relabel_run(annotation, run->row, archived, ours)
               : write_run(annotation, run, old, ours);
}

void annotate_run(struct annotation *annotation, const struct past_run *run,
                  const struct found_record *archived)
{
    if (annotation->refusals_in_a_row == MAX_FAILURES_IN_A_ROW)
        return;
    struct comment ours = {""};
    enum run_result result = do_task(annotation, run, archived, &ours);
    report_result(&annotation->totals, &annotation->request, run->row, result, &ours);
    annotation->totals.without_record += !archived->record && !run->has_unread_record;
}

void annotation_say_totals(const struct annotation *annotation)
{
    if (annotation->evaluator.objection.text[0])
        fprintf(stderr, "jobident: %s: %s\n", annotation->settings.dynamic_model.text,
                annotation->evaluator.objection.text);
    print_totals(&annotation->totals, &annotation->request);
}
