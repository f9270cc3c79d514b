#include "cli/explain/explain_job.h"

#include <string.h>

#include "cli/explain/comment/explain_comment.h"
#include "cli/explain/explanation_json.h"
#include "cli/explain/job_runs.h"
#include "cli/explain/long_lists/important.h"
#include "cli/explain/long_lists/print_rest.h"
#include "cli/explain/print_run.h"
#include "cli/lib/archives.h"
#include "common/base/alloc.h"
#include "common/base/text_map.h"
#include "common/classify/dynamic/dynamic_classify.h"
#include "common/corrections/relabel.h"
#include "common/os/parallel.h"
#include "common/profile/code_profile_json.h"
#include "common/progress/progress.h"
#include "common/record/record_code.h"
#include "common/series/features_json.h"

enum { NEAREST_SHOWN = 3, BUSIEST_COMPARED = 100 };
/* Making an index of the static model takes as long as this many comparisons without one. */
enum { MIN_COMPARED_FOR_INDEX = 16 };

/* A model that cannot be opened is left out of the explanation. */
struct explainer {
    const struct call *call;
    struct job_runs runs;
    struct static_model static_model;
    struct dynamic_model dynamic_model;
    bool has_static_model, has_dynamic_model;
    struct corrections corrections;
    struct catalogue catalogue;
    size_t compared_count; /* of programs, in all runs so far */
};

static void load_models_and_corrections(struct explainer *explainer)
{
    const struct settings *settings = &explainer->call->settings;
    const char *static_path = explainer->call->model ?: settings->static_model.text;
    struct error err;
    explainer->has_static_model =
        static_model_open(&explainer->static_model, static_path, &err) == 0;
    if (!explainer->has_static_model)
        print_stderr("%s; so the nearest known programs are not shown", err.text);
    explainer->has_dynamic_model =
        dynamic_model_open(&explainer->dynamic_model, settings->dynamic_model.text, &err) == 0;
    if (!explainer->has_dynamic_model)
        print_stderr("%s; so the deciding metrics are not shown", err.text);
    if (corrections_load(&explainer->corrections, settings->corrections_file.text, &err) < 0)
        print_stderr("%s; so corrections are not shown", err.text);
}

static void explainer_free(struct explainer *explainer)
{
    job_runs_free(&explainer->runs);
    free((void *)explainer->static_model.index);
    static_model_close(&explainer->static_model);
    dynamic_model_close(&explainer->dynamic_model);
    corrections_free(&explainer->corrections);
    catalogue_free(&explainer->catalogue);
}

struct program_work {
    const struct static_model *model;
    struct run_explanation *explanation;
    size_t *programs, count;
    struct progress progress;
};

static void explain_program(void *context, size_t index)
{
    struct program_work *work = context;
    const struct static_model *model = work->model;
    const struct program *program = &work->explanation->record->programs[work->programs[index]];
    struct program_explanation *explanation = &work->explanation->programs[work->programs[index]];
    struct fingerprint fingerprint;
    if (program_fingerprint_for_model(program, model->toolchain, &fingerprint)) {
        explanation->is_compared = true;
        explanation->verdict = static_classify(model, &fingerprint, &explanation->why);
        explanation->nearest = find_nearest_programs(model, &fingerprint, NEAREST_SHOWN);
    }
    progress_add(&work->progress, 1);
}

/* JSON has every program. Only of a record that was cut down has it never compared them all. */
static bool is_to_compare(const struct call *call, const struct run_explanation *explanation,
                          size_t index)
{
    const struct job_record *record = explanation->record;
    return explanation->is_program_shown[index] ||
           (call->json &&
            (!record->programs_omitted || index < BUSIEST_COMPARED ||
             record->programs[index].verdict.flags & (RECOGNISED_FLAGS | FLAG_BIT(FLAG_SUSPECT))));
}

static void explain_programs(struct explainer *explainer, struct run_explanation *explanation)
{
    const struct job_record *record = explanation->record;
    struct program_work work = {.model = &explainer->static_model, .explanation = explanation};
    for (size_t i = 0; i < record->program_count; i++)
        if (record->programs[i].sketches && is_to_compare(explainer->call, explanation, i))
            *APPEND(work.programs, work.count) = i;
    explainer->compared_count += work.count;
    if (explainer->compared_count >= MIN_COMPARED_FOR_INDEX && !explainer->static_model.index)
        static_model_make_index(&explainer->static_model);
    work.progress = progress_begin("comparing with the model", "programs", work.count);
    parallel_for(work.count, 0, explain_program, &work);
    free(work.programs);
}

static struct code_match match_with(const struct dynamic_model *model, const struct run_code *code,
                                    const char *label)
{
    size_t count = model->runs.application_count;
    AUTO_FREE struct code_match *matches =
        match_code(&model->runs, &model->shapes, code, (uint32_t)count);
    for (size_t a = 0; code->samples && a < count; a++)
        if (strcmp(model->runs.applications[a].label, label) == 0)
            return matches[a];
    return (struct code_match){0};
}

static void explain_node(const struct dynamic_model *model, const struct job_record *record,
                         const struct behaviour *behaviour, struct node_explanation *explanation)
{
    const char *source = model->rules.source;
    if (strcmp(source, behaviour->source) != 0 && strcmp(source, "index") != 0)
        return;
    AUTO(features_free) struct features features = features_from_json(behaviour->features);
    struct code_profile profile = code_profile_from_json(record_code_of_node(record, behaviour));
    struct run_code code = run_code_of(&profile);
    struct verdict verdict = dynamic_classify(model, &features, &code);
    if (features.count && verdict_is_examined(&verdict))
        *explanation = (struct node_explanation){true, verdict,
                                                 find_deciding_metrics(model, &features, &verdict),
                                                 match_with(model, &code, verdict.nearest)};
}

/* Weighing metrics takes time, so of the nodes with one label only the busiest is explained. */
static void explain_nodes(const struct dynamic_model *model, bool is_json,
                          struct run_explanation *explanation)
{
    const struct job_record *record = explanation->record;
    AUTO(text_map_free) struct text_map busiest_by_label = {0};
    for (size_t i = 0; i < record->node_count; i++) {
        const struct record_node *node = &record->nodes[i];
        if (!is_json && !explanation->is_node_shown[i])
            continue;
        const struct record_node **busiest = TEXT_MAP_PUT(
            &busiest_by_label, node->behaviour.dynamic.label, const struct record_node *);
        if (!*busiest || node->cpu_seconds.value > (*busiest)->cpu_seconds.value)
            *busiest = node;
    }
    FOR_TEXT_MAP (entry, &busiest_by_label) {
        const struct record_node *node = *(const struct record_node **)entry->value;
        explain_node(model, record, &node->behaviour, &explanation->nodes[node - record->nodes]);
    }
}

static void add_correction(struct run_explanation *explanation, const struct correction *correction,
                           bool is_applied)
{
    for (size_t i = 0; i < explanation->correction_count; i++)
        if (explanation->corrections[i].correction == correction)
            return;
    if (correction)
        *APPEND(explanation->corrections, explanation->correction_count) =
            (struct run_correction){correction, is_applied};
}

/* For each verdict, these are the correction that it rests on and the one that is now in force. */
static void list_corrections(const struct corrections *corrections,
                             struct run_explanation *explanation)
{
    const struct job_record *record = explanation->record;
    for (size_t i = 0; i < record->program_count; i++) {
        const struct program *program = &record->programs[i];
        add_correction(explanation, corrections_find(corrections, program->verdict.correction),
                       true);
        add_correction(explanation,
                       corrections_find_for_program(corrections, &record->head, program), false);
    }
    add_correction(explanation, corrections_find(corrections, record->dynamic.correction), true);
    add_correction(explanation, corrections_find_for_behaviour(corrections, &record->head), false);
}

static void number_run(const struct job_runs *runs, struct run_explanation *explanation)
{
    const struct record_head *own = &explanation->record->head;
    for (size_t i = 0; i < runs->count; i++) {
        const struct record_head *head = &runs->records[i].head;
        explanation->run_count += head->job == own->job && strcmp(head->cluster, own->cluster) == 0;
        if (head == own)
            explanation->run = explanation->run_count;
    }
}

static void explain_run(struct explainer *explainer, const struct job_record *record)
{
    bool shows_all = option_given(explainer->call, "all");
    struct run_explanation explanation = {
        .record = record,
        .static_model = explainer->has_static_model ? explainer->static_model.file.id : "",
        .dynamic_model = explainer->has_dynamic_model ? explainer->dynamic_model.file.id : "",
        .programs = xcalloc(record->program_count, sizeof *explanation.programs),
        .nodes = xcalloc(record->node_count, sizeof *explanation.nodes),
        .is_program_shown = important_programs(record, shows_all),
        .is_node_shown = important_nodes(record, shows_all),
    };
    number_run(&explainer->runs, &explanation);
    list_corrections(&explainer->corrections, &explanation);
    if (explainer->has_static_model)
        explain_programs(explainer, &explanation);
    if (explainer->has_dynamic_model)
        explain_nodes(&explainer->dynamic_model, explainer->call->json, &explanation);
    (explainer->call->json ? print_run_explanation_json : print_run_explanation)(&explanation);
    if (!explainer->call->json) {
        struct comment comment = comment_from_record(record, FLAGS_ALL);
        puts("\nIn plain words");
        print_plain_words(explainer->call, &explainer->catalogue, &comment);
    }
    free(explanation.programs);
    free(explanation.nodes);
    free(explanation.is_program_shown);
    free(explanation.is_node_shown);
    free(explanation.corrections);
}

static int explain_runs(void *context, struct privsep *privsep, FILE *answer)
{
    struct explainer *explainer = context;
    const struct call *call = explainer->call;
    const struct job_runs *runs = &explainer->runs;
    AUTO_FREE bool *shown =
        important_runs(runs->records, runs->count, call->json || option_given(call, "all"));
    for (size_t i = 0, printed = 0; i < runs->count; i++) {
        if (!shown[i])
            continue;
        if (printed++ && !call->json)
            putchar('\n');
        explain_run(explainer, &runs->records[i]);
    }
    print_other_runs(runs->records, runs->count, shown);
    return EXIT_OK;
}

static bool may_read_archive(const struct call *call)
{
    AUTO(globfree) glob_t matches = {0};
    for (char *const *path = archive_paths(call, &matches); *path; path++)
        if (access(*path, R_OK) == 0)
            return true;
    return false;
}

/* `archive_status` is the result of the search in the archive, or NULL if there was none. */
static int explain_from_slurm(const struct call *call, const char *job, const int *archive_status)
{
    struct job_id id;
    job_id_parse(job, &id);
    AUTO(commented_runs_free) struct commented_runs runs = {0};
    struct error err;
    int result = commented_runs_query(&runs, &id, option_value(call, "cluster"), &err);
    if (archive_status)
        job_runs_print_why_none(call, job, *archive_status == EXIT_OK);
    if (result == 0 && runs.count)
        return explain_commented_runs(call, &runs);
    if (!archive_status && result < 0)
        print_stderr("%s; without Slurm, give the comment itself in place of the job", err.text);
    else if (!archive_status)
        print_stderr("Slurm shows you no job %s; check the id, and name another cluster with -M",
                     job);
    return EXIT_FAILED;
}

int explain_job(const struct call *call, const char *job)
{
    if (option_given(call, "no-archive") || (!call->archives.count && !may_read_archive(call)))
        return explain_from_slurm(call, job, NULL);
    AUTO(explainer_free) struct explainer explainer = {.call = call};
    int status =
        (call->archives.count ? job_runs_find : job_runs_search)(&explainer.runs, call, job);
    if (!explainer.runs.count)
        return call->archives.count || status < 0 ? EXIT_FAILED
                                                  : explain_from_slurm(call, job, &status);
    load_models_and_corrections(&explainer);
    load_catalogue_for_meaning(&explainer.catalogue, call);
    return run_unprivileged(call, (struct readable_files){0}, explain_runs, &explainer, NULL)
               ?: status;
}
