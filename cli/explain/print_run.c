#include "cli/explain/print_run.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/correct/print_correction.h"
#include "cli/explain/job_id.h"
#include "cli/explain/long_lists/print_rest.h"
#include "cli/explain/print_basis.h"
#include "cli/explain/print_code.h"
#include "cli/explain/print_use.h"
#include "common/base/text_map.h"
#include "common/comment/comment.h"
#include "common/record/record_code.h"

static const char *text_or(const char *text, const char *if_empty)
{
    return text[0] ? text : if_empty;
}

static struct path verdict_as_text(const struct stored_verdict *stored)
{
    struct verdict verdict = verdict_checked(stored);
    struct path category = path_of(verdict.category[0] ? " (%s)" : "%s", verdict.category);
    struct path ground = {""};
    if (stored->correction)
        ground = path_of(", by correction %u", stored->correction);
    else if (verdict_is_named(&verdict))
        ground = path_of(", confidence %.2f", verdict.confidence);
    else if (strcmp(verdict.nearest, UNKNOWN) == 0)
        ground = path_of(", as the model has learnt from a correction");
    else if (verdict.nearest[0])
        ground = path_of(", nearest %s with confidence %.2f", verdict.nearest, verdict.confidence);
    return path_of("%s%s%s%s%s", verdict.label, category.text, ground.text,
                   stored->flags ? "; flags: " : "", flags_as_text(stored->flags).text);
}

static void print_heading(const struct run_explanation *explanation)
{
    const struct job_record *record = explanation->record;
    const struct record_head *head = &record->head;
    struct path raw_id = {""}, run = {""};
    if (head->array_job || head->het_job)
        raw_id = path_of(" (raw id %" PRId64 ")", head->job);
    if (explanation->run_count > 1)
        run = path_of(", run %zu of %zu", explanation->run, explanation->run_count);
    print_line("Job %s%s on %s%s", job_id_as_text(head).text, raw_id.text, head->cluster, run.text);
    print_line("  User %s, account %s, partition %s, from %s to %s", text_or(head->user, "-"),
               text_or(head->account, "-"), text_or(head->partition, "-"),
               local_time_as_text(head->start).text, local_time_as_text(head->end).text);
    print_line("  %s", comment_from_record(record, FLAGS_ALL).text);
    if ((int64_t)record->node_count < head->nodes_allocated)
        print_line("  Only %zu of its %" PRId64
                   " nodes reported. What the others ran is not known.",
                   record->node_count, head->nodes_allocated);
    if (record->programs_omitted)
        print_line("  Its record would have been too large, so %" PRIu64
                   " lesser programs are summed by label.",
                   record->programs_omitted);
    if (record->is_stopped)
        print_line("  It was cancelled by the site's policy.");
    if (record->has_bad_setting)
        print_line(
            "  A node had a bad setting, so the labels below may come from the wrong model.");
}

static void print_program(const struct program *program,
                          const struct program_explanation *explanation)
{
    print_line("  %s", text_or(program->path, "(many lesser programs)"));
    print_line("    %s", verdict_as_text(&program->verdict).text);
    if (program->was.label[0])
        print_line("    On the node it was: %s%s%s", verdict_as_text(&program->was).text,
                   program->was.basis[0] ? "; basis: " : "", program->was.basis);
    print_line("    %.0f%% of the CPU time (%.2f s); starts: %" PRIu64 "; sha256 %s",
               100 * program->share.value, program->cpu_seconds, program->executions,
               text_or(program->sha256, "not known"));
    print_basis(program);
    if (program->verdict.problem[0])
        print_line("    It could not be read: %s", program->verdict.problem);
    if (program->flagged_libraries) {
        json_object_object_foreach (program->flagged_libraries, sha256, path)
            print_line("    It loaded the flagged library %s, sha256 %s",
                       json_object_get_string(path) ?: "", sha256);
    }
    if (explanation->is_compared)
        print_line("    The file by itself, to the present model, is %s. %s",
                   explanation->verdict.label, explanation->why.text);
    print_nearest_programs(&explanation->nearest, "  ");
}

/* Three digits and a prefix, as in 1.23M. */
static struct path number_as_text(double number)
{
    int thousands = 0;
    for (; fabs(number) >= 999.5 && thousands < 5; thousands++)
        number /= 1000;
    return isfinite(number) ? path_of("%.3g%.*s", number, thousands > 0, &" kMGTP"[thousands])
                            : path_of("-");
}

static void print_metrics(const struct node_explanation *explanation, bool is_other_model)
{
    struct stored_verdict present = verdict_stored(explanation->verdict);
    if (is_other_model)
        print_line("    To the present model it is %s.", verdict_as_text(&present).text);
    const struct code_match *code = &explanation->code;
    if (code->is_known) {
        print_line("    Of its time in its own code, %.0f%% is in code known from %s, and %.0f%% "
                   "in code known only from other programs.",
                   100 * code->share, present.nearest, 100 * code->foreign_share);
        print_line(
            "    Its instruction mix is at a distance of %.2f from that of %s. Under 0.2 is near.",
            code->mix_distance, present.nearest);
    }
    if (!explanation->metrics.count) {
        print_line("    No one metric decides that.");
        return;
    }
    bool is_named = strcmp(present.label, UNKNOWN) != 0;
    print_line("    The metrics that %s %s:",
               is_named ? "speak most for" : "keep it most from being", present.nearest);
    print_line("    %-34s %6s %9s %20s %9s", "METRIC", "WEIGHT", "MEAN", "IN ITS KNOWN RUNS",
               "IN OTHERS");
    for (size_t i = 0; i < explanation->metrics.count; i++) {
        const struct deciding_metric *metric = &explanation->metrics.items[i];
        struct path range = path_of("%s to %s", number_as_text(metric->min_known).text,
                                    number_as_text(metric->max_known).text);
        print_line("    %-34s %5.0f%% %9s %20s %9s", metric->name, 100 * metric->weight,
                   number_as_text(metric->mean).text, range.text,
                   number_as_text(metric->median_of_others).text);
    }
}

static void print_node(const struct record_node *node, const struct node_explanation *explanation,
                       const char *present_model)
{
    const struct behaviour *behaviour = &node->behaviour;
    print_line("  %s: %s; %.2f s of CPU time, %" PRIu64 " samples from %s", node->name,
               verdict_as_text(&behaviour->dynamic).text, node->cpu_seconds.value,
               behaviour->samples, text_or(behaviour->source, "nowhere"));
    if (strcmp(behaviour->dynamic.label, NONE_SHORT) == 0)
        print_line("    A dynamic label needs ten samples.");
    if (behaviour->dynamic.problem[0])
        print_line("    %s", behaviour->dynamic.problem);
    if (strcmp(node->watch, "proc") == 0)
        print_line("    It had no perf events, so short programs may be missing.");
    if (node->skipped.value)
        print_line("    It skipped %" PRId64 " files.", node->skipped.value);
    for (size_t i = 0; i < behaviour->phase_count; i++)
        print_line("    Phase %zu: %s", i + 1, verdict_as_text(&behaviour->phases[i]).text);
    if (explanation->is_compared)
        print_metrics(explanation, strcmp(present_model, behaviour->dynamic_model) != 0);
}

static void print_models(const struct job_record *record, bool is_dynamic, const char *present)
{
    const char *kind = is_dynamic ? "dynamic" : "static";
    AUTO(text_map_free) struct text_map printed = {0};
    for (size_t i = 0; i < record->node_count; i++) {
        const struct record_node *node = &record->nodes[i];
        const char *id = is_dynamic ? node->behaviour.dynamic_model : node->static_model;
        if (id[0] && text_map_add(&printed, id))
            print_line("  %-8s %s%s%s", kind, id,
                       is_dynamic && node->behaviour.is_starter ? ", a starter" : "",
                       strcmp(id, present) == 0 ? ", which is the present one" : "");
    }
    if (!text_map_count(&printed))
        print_line("  %-8s none was used", kind);
    else if (present[0] && !text_map_find(&printed, present))
        print_line("  %-8s the present one is %s", "", present);
}

static void print_history(const struct run_explanation *explanation)
{
    const struct job_record *record = explanation->record;
    if (explanation->correction_count || record->relabelling_count)
        puts("\nHistory");
    for (size_t i = 0; i < record->relabelling_count; i++) {
        const struct record_relabelling *entry = &record->relabellings[i];
        print_line("  Relabelled %s",
                   attribution_as_text(entry->by, entry->time, entry->reason).text);
        print_line("    from %s", entry->was);
        print_line("    to   %s", entry->now);
        print_line("    with the static model %s, the dynamic model %s and the corrections %s",
                   entry->static_model, text_or(entry->dynamic_model, "-"),
                   json_line(entry->corrections));
    }
    for (size_t i = 0; i < explanation->correction_count; i++) {
        const struct run_correction *shown = &explanation->corrections[i];
        print_correction(shown->correction, "  ");
        if (shown->is_applied == (shown->correction->undone.id != 0))
            print_line(
                "    The labels above don't show that until jobident annotate --relabel has run.");
    }
}

void print_run_explanation(const struct run_explanation *explanation)
{
    const struct job_record *record = explanation->record;
    print_heading(explanation);
    puts("\nPrograms");
    for (size_t i = 0; i < record->program_count; i++)
        if (explanation->is_program_shown[i])
            print_program(&record->programs[i], &explanation->programs[i]);
    print_other_programs(record, explanation->is_program_shown);
    if (!record->program_count)
        print_line("  None was seen.");
    struct code_profile code = record_code_profile(record);
    print_code_profile(&code);
    putchar('\n');
    print_line("Behaviour: %s", verdict_as_text(&record->dynamic).text);
    for (size_t i = 0; i < record->node_count; i++)
        if (explanation->is_node_shown[i])
            print_node(&record->nodes[i], &explanation->nodes[i], explanation->dynamic_model);
    print_other_nodes(record, explanation->is_node_shown);
    print_use(&record->use);
    puts("\nModels");
    print_models(record, false, explanation->static_model);
    print_models(record, true, explanation->dynamic_model);
    print_history(explanation);
}
