/* The part of the annotator's work that root must not do: asking the metric source, and evaluating
 * the models.
 *
 * The annotator stays root, since it writes to the archive and to slurmdbd. It hands each such task
 * to one child that runs as helper_user, and gets back only verdicts and numbers.
 */
#pragma once

#include "cli/annotator/past_runs.h"
#include "common/corrections/relabel.h"
#include "common/metrics/source.h"
#include "common/privsep/privsep.h"

/* Start from {0}. Set the models before the first question, since the child is a copy. */
struct evaluator {
    struct static_model *static_model;         /* or NULL */
    const struct dynamic_model *dynamic_model; /* or NULL */
    struct error objection; /* why the dynamic model last failed to suit the metrics, or "" */
    /* Why a question of the relabeller went unanswered, or "". Once this is set, none of the
     * relabeller's results may be used, since it remembers verdicts. */
    struct error failure;

    size_t program_count; /* that the child has classified */
    struct source source;
    struct privsep privsep;
};

/* With `needs_source`, this reads the metric source's secrets. The evaluator may not move. */
void evaluator_open(struct evaluator *evaluator, const struct settings *settings,
                    bool needs_source);
void evaluator_close(struct evaluator *evaluator);

/* Gives the relabeller this evaluator's models, and makes it evaluate them through the child. */
void evaluator_serve_relabeller(struct evaluator *evaluator, struct relabeller *relabeller);

/* Asks the source about one node of a run, and classifies its metrics. `behaviour` has no samples
 * if the source has none, or not yet the last ones. The run must have been read before the first
 * question. `code` is the node's code profile or NULL, and `behaviour` gets none. Call
 * behaviour_free() whether or not this fails. */
int evaluator_measure(struct evaluator *evaluator, const struct past_run *run,
                      const struct past_node *node, json_object *code, struct behaviour *behaviour,
                      struct error *err);

/* Does the same with the features that a record already has. */
int evaluator_classify_stored(struct evaluator *evaluator, const struct behaviour *stored,
                              struct behaviour *behaviour, struct error *err);
