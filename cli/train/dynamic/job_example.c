#include "cli/train/dynamic/job_example.h"

#include <string.h>

#include "common/base/text.h"
#include "common/record/labels.h"

static bool label_of(struct relabeller *relabeller, struct job_record *record,
                     struct verdict *verdict)
{
    record_relabel_programs(relabeller, record);
    if (!record_correct_dynamic_label(relabeller, record))
        return has_one_clear_program(record->programs, record->program_count, verdict);
    *verdict = verdict_checked(&record->dynamic);
    return verdict_is_named(verdict);
}

static bool is_stranger(const struct job_record *record)
{
    struct listed_program busiest =
        static_label_of_programs(record->programs, record->program_count, false).listed[0];
    return !record->flags && strcmp(busiest.verdict.label, UNKNOWN) == 0 &&
           !busiest.verdict.claims[0] && busiest.share >= CLEAR_SHARE;
}

struct job_example example_of_record(struct relabeller *relabeller, struct job_record *record)
{
    struct job_example example = {EXAMPLE_IDLE, .application.label = UNKNOWN};
    if (strcmp(record->dynamic.label, IDLE) == 0)
        return example;
    AUTO_FREE char *job = record_run_name(&record->head);
    example.run =
        (struct labelled_run){.input = run_name_hash(record->head.user), .job = run_name_hash(job)};
    double least = min_working_cpu_seconds(record->nodes, record->node_count);
    for (size_t i = 0; i < record->node_count && example.node_count < NODES_PER_JOB; i++)
        if (record->nodes[i].cpu_seconds.value >= least && record->nodes[i].behaviour.features)
            example.nodes[example.node_count++] = &record->nodes[i].behaviour;
    struct verdict verdict;
    if (!label_of(relabeller, record, &verdict)) {
        example.kind = is_stranger(record) ? EXAMPLE_STRANGER : EXAMPLE_UNCLEAR;
        return example;
    }
    example.kind = EXAMPLE_LABELLED;
    SET_TEXT(example.application.label, verdict.label);
    SET_TEXT(example.application.category, verdict.category);
    return example;
}
