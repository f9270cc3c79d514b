/* Makes the verdicts in an archived record again, from corrections, other models and a changed
 * catalogue. A name that rests on an installation, markers or a package gives way only to a
 * correction, or to a model that knows the file as a miner or a cracker.
 *
 * A program whose verdict changes keeps the node's own verdict as `was`, and each new verdict is
 * made from that one. So taking a correction back restores the old label. A verdict that comes from
 * a correction has that correction's id.
 */
#pragma once

#include "common/classify/dynamic/dynamic_model.h"
#include "common/classify/static/static_model.h"
#include "common/corrections/corrections.h"
#include "common/record/record_json.h"

struct relabeller {
    struct corrections corrections;
    /* If a model is NULL, the verdicts of that kind stay as they are. */
    const struct static_model *static_model;
    const struct dynamic_model *dynamic_model;
    const struct catalogue *catalogue; /* It is applied only if there is a static model too. */
    double min_confidence;

    /* A caller that must not evaluate a model in its own process sets these two. If they are NULL,
     * static_classify() and behaviour_classify_again() are called. `classify_node` returns -1 if
     * the model does not suit the node. Whatever it leaves in `behaviour` is freed. */
    struct verdict (*classify_program)(void *context, const struct fingerprint *fingerprint);
    int (*classify_node)(void *context, const struct behaviour *stored,
                         struct behaviour *behaviour);
    void *context;

    /* The static model's verdict for each program_id_of(), so that a file is classified once. A
     * caller may add those that the same model gave earlier. */
    struct text_map verdicts;
    struct text_map largest_code; /* for each of the model's labels, as a uint64_t */
};

/* Loads the corrections. Call relabeller_close() whether or not this fails. */
int relabeller_open(struct relabeller *relabeller, const struct settings *settings,
                    struct error *err);
void relabeller_close(struct relabeller *relabeller);

/* These return whether a label, a category, a claim or a flag has changed. The job's own labels
 * follow from these, so the caller then calls record_update_labels(). */
bool record_relabel_programs(struct relabeller *relabeller, struct job_record *record);
bool record_relabel_nodes(const struct relabeller *relabeller, struct job_record *record);

/* These return false only if the two above would. They evaluate no model, and take an abridged
 * record. */
bool record_programs_may_change(struct relabeller *relabeller, const struct job_record *record);
bool record_nodes_may_change(const struct relabeller *relabeller, const struct job_record *record);

/* If a correction is about the job's dynamic label, this applies it and returns true. */
bool record_correct_dynamic_label(const struct relabeller *relabeller, struct job_record *record);

/* Gives the program's fingerprint as a model with this `toolchain` would have made it, except for
 * tokens that only the node's model left out. Returns false if the program has no sketches. */
bool program_fingerprint_for_model(const struct program *program, struct token_list toolchain,
                                   struct fingerprint *fingerprint);
