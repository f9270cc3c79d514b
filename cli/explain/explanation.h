/* What `explain` has found out about a file or a run. It prints this as text or as JSON. */
#pragma once

#include "cli/explain/deciding_metrics.h"
#include "cli/explain/nearest_programs.h"
#include "cli/lib/inspection.h"
#include "common/corrections/corrections.h"
#include "common/record/record_json.h"

struct file_explanation {
    const char *path;
    const char *why; /* the reason for the verdict on the file together with its libraries */
    const char *model_id;
    const struct inspection *inspection;
    struct nearest_programs *nearest; /* one for each of the inspection's files */
};

/* What the present static model says of a program's file, without its libraries. */
struct program_explanation {
    bool is_compared; /* If this is false, the other members are empty. */
    struct verdict verdict;
    struct verdict_reason why;
    struct nearest_programs nearest;
};

/* What the present dynamic model says of a node's features. */
struct node_explanation {
    bool is_compared; /* If this is false, the other members are empty. */
    struct verdict verdict;
    struct deciding_metrics metrics;
    struct code_match code; /* with the nearest application; not known if either has no code */
};

struct run_correction {
    const struct correction *correction;
    bool is_applied; /* The record's labels rest on it, even if it has been undone since. */
};

struct run_explanation {
    const struct job_record *record; /* It is as it was read, so none of its texts is NULL. */
    size_t run, run_count; /* A requeued job has several runs, which are counted from 1. */
    const char *static_model, *dynamic_model; /* the ids of the present models, or "" */
    struct program_explanation *programs;     /* one for each of the record's programs */
    struct node_explanation *nodes;           /* one for each of the record's nodes */
    bool *is_program_shown, *is_node_shown;   /* the same; JSON has them all */
    struct run_correction *corrections;
    size_t correction_count;
};
