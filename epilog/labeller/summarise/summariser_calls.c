#include "epilog/labeller/summarise/summariser_calls.h"

#include <string.h>

#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/record/program_limit.h"
#include "common/series/suspensions.h"
#include "common/slurm/nodelist.h"
#include "common/spool/log.h"

/* An answer may be so much larger than its question. */
enum { MAX_GROWTH = 2 * MAX_PROGRAMS_BYTES };
enum { MAX_UNSAVED_BYTES = 2 << 20, MAX_UNSAVED_SECONDS = 1 };

struct unsaved_work unsaved_work_begin(const struct summariser *summariser)
{
    return (struct unsaved_work){summariser->bytes, monotonic_now()};
}

bool unsaved_work_is_much(struct unsaved_work work, const struct summariser *summariser)
{
    return summariser->bytes - work.bytes_before > MAX_UNSAVED_BYTES ||
           monotonic_now() > work.since + MAX_UNSAVED_SECONDS;
}

void summariser_answer_free(struct summariser_answer *answer)
{
    json_object_put(answer->json);
}

static int ask(struct summariser *summariser, const struct node *node, const struct buffer *request,
               const struct readable_files *readable, int newest_format,
               struct summariser_answer *answer, struct error *err)
{
    struct privsep_message question = {.data = request->bytes, .size = request->size};
    AUTO(privsep_message_free) struct privsep_message message;
    *answer = (struct summariser_answer){0};
    if (summariser_exchange(summariser, node, &question, readable, &message, err) < 0)
        return -1;
    summariser->bytes += request->size + message.size;
    if (message.size > sizeof answer->reply && message.size <= request->size + MAX_GROWTH) {
        memcpy(&answer->reply, message.data, sizeof answer->reply);
        answer->reply.comment.text[COMMENT_LIMIT] = '\0';
        answer->json = json_tokener_parse(message.data + sizeof answer->reply);
    }
    if (json_check_format(answer->json, newest_format, err) < 0)
        return fail(err, SUMMARISER_PROGRAM " gave an answer that is malformed or too large");
    return 0;
}

/* Asks about a spool entry, and lets the summariser read the files that hold the job's metrics. */
static int ask_about_entry(struct summariser *summariser, const struct node *node,
                           struct summariser_request *request, const struct ready_entry *texts,
                           struct summariser_answer *answer, struct error *err)
{
    const struct settings *settings = &node->settings;
    struct path model = for_node(&settings->dynamic_model, node->name);
    struct path origin = path_of("%s/" ORIGIN_FILE, request->entry.text);
    struct path shared = path_of("%s/" SHARED_FILE, request->entry.text);
    struct path suspensions = path_of("%s/" SUSPENSIONS_FILE, request->entry.text);
    struct path code = path_of("%s/" CODE_PROFILE_FILE, request->entry.text);
    struct path gpus = path_of("%s/" GPU_SERIES_FILE, request->entry.text);
    char *paths[] = {origin.text,      gpus.text,           code.text, shared.text,
                     suspensions.text, request->model.text, NULL};
    struct readable_files readable = {.paths = paths, .omits_real_paths = true};
    if (settings->metric_source == SOURCE_SAMPLER)
        readable.directory = request->entry.text;
    else if (settings->metric_source == SOURCE_LDMS && request->kind == REQUEST_MEASURE)
        readable.directory = settings->ldms_dir.text;
    bool measures = request->kind == REQUEST_MEASURE || settings->metric_source == SOURCE_SAMPLER;
    if (measures && check_trusted(model.text, err) == 0)
        snprintf(request->model.text, sizeof request->model.text, "%s%s",
                 strchr(model.text, '/') ? "" : "./", model.text);
    else if (measures)
        log_problem(node, "%s", err->text);

    AUTO(buffer_free) struct buffer packed = {0};
    buffer_pack(&packed, request, sizeof *request);
    buffer_pack_text(&packed, texts->programs ? json_line(texts->programs) : "");
    buffer_pack_text(&packed, texts->fetched ? json_line(texts->fetched) : "");
    return ask(summariser, node, &packed, &readable, SPOOL_FORMAT, answer, err);
}

int summariser_measure(struct summariser *summariser, const struct node *node, enum stage stage,
                       const char *name, struct summariser_answer *answer, struct error *err)
{
    struct entry_name run = spool_parse_name(name);
    struct summariser_request request = {REQUEST_MEASURE, .job = run.job, .ended = run.ended,
                                         .comment_flags = node->settings.comment_flags};
    SET_TEXT(request.entry.text, spool_path(node, stage, name).text);
    AUTO_JSON json_object *programs =
        stage == RUNNING && node->settings.early_comment
            ? json_load(path_of("%s/" PROGRAMS_FILE, request.entry.text).text, SPOOL_FORMAT, err)
            : NULL;
    return ask_about_entry(summariser, node, &request, &(struct ready_entry){.programs = programs},
                           answer, err);
}

int summariser_summarise(struct summariser *summariser, const struct node *node,
                         const struct ready_entry *entry, struct summary_head *summary,
                         struct error *err)
{
    struct summariser_request request = {.kind = REQUEST_SUMMARISE,
                                         .job = summary->job,
                                         .ended = summary->ended,
                                         .node_count = nodelist_count(summary->job_nodes),
                                         .had_prolog = entry->origin,
                                         .has_bad_setting = entry->has_bad_setting,
                                         .metric_source = node->settings.metric_source,
                                         .trim = node->settings.trim,
                                         .metric_patience = node->settings.metric_patience};
    SET_TEXT(request.entry.text, spool_path(node, READY, entry->name).text);
    AUTO(summariser_answer_free) struct summariser_answer answer;
    if (ask_about_entry(summariser, node, &request, entry, &answer, err) < 0)
        return -1;
    if (answer.reply.should_retry)
        return 1;
    summary->original = json_object_get(answer.json);
    return 0;
}

/* Of `asked`, only the members that identify a run are used. */
static int ask_for_record(struct summariser *summariser, const struct node *node,
                          const struct buffer *request, const struct record_head *asked,
                          struct merged_run *run, struct error *err)
{
    AUTO(summariser_answer_free) struct summariser_answer answer;
    int result =
        ask(summariser, node, request, &(struct readable_files){0}, RECORD_FORMAT, &answer, err);
    *run = (struct merged_run){record_head_from_json(answer.json), answer.reply};
    const struct record_head *got = &run->record;
    if (result == 0 &&
        (got->job != asked->job || strcmp(got->cluster, asked->cluster) != 0 ||
         got->start != asked->start || got->end != asked->end || got->resized != asked->resized))
        return fail(err, SUMMARISER_PROGRAM " gave the record of another run");
    return result;
}

void merged_run_free(struct merged_run *run)
{
    record_head_free(&run->record);
}

/* A backslash would end our text early in a field that holds JSON. */
static bool is_proper_comment(const char *text)
{
    for (const char *at = text; *at; at++)
        if (*at < ' ' || *at > '~' || *at == '\\')
            return false;
    return text[0] && strcmp(comment_in(text).text, text) == 0;
}

int summariser_merge(struct summariser *summariser, const struct node *node,
                     const struct job_row *row, const struct collected_summaries *summaries,
                     struct merged_run *run, struct error *err)
{
    struct summariser_request request = {REQUEST_MERGE,
                                         .comment_flags = node->settings.comment_flags};
    AUTO(buffer_free) struct buffer packed = {0};
    buffer_pack(&packed, &request, sizeof request);
    job_row_pack(&packed, row);
    for (size_t i = 0; i < summaries->count; i++)
        buffer_pack_text(&packed, json_line(summaries->items[i].head.original));
    struct record_head asked = {.cluster = row->cluster,
                                .job = row->job,
                                .start = row->start,
                                .end = row->end,
                                .resized = row->is_resized ? row->end : 0};
    if (ask_for_record(summariser, node, &packed, &asked, run, err) < 0)
        return -1;
    if (!is_proper_comment(run->labels.comment.text))
        return fail(err, SUMMARISER_PROGRAM " gave a malformed comment");
    return 0;
}

int summariser_shorten(struct summariser *summariser, const struct node *node,
                       struct record_head *record, struct error *err)
{
    struct summariser_request request = {.kind = REQUEST_SHORTEN};
    AUTO(buffer_free) struct buffer packed = {0};
    buffer_pack(&packed, &request, sizeof request);
    buffer_pack_text(&packed, json_line(record->original));
    AUTO(merged_run_free) struct merged_run run;
    if (ask_for_record(summariser, node, &packed, record, &run, err) < 0)
        return -1;
    record_head_free(record);
    *record = record_head_from_json(run.record.original);
    return 0;
}
