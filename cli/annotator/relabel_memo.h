/* What earlier relabellings have found out, kept in the archive's index so that it is not computed
 * again: the static model's verdict on each file, and which lines of the archive stay as they are.
 *
 * Each finding counts only while all that it rests on is the same: this program, the models, the
 * catalogue, the corrections and min_confidence. Without an index nothing is remembered.
 */
#pragma once

#include "common/archive_index/archive_index.h"
#include "common/corrections/relabel.h"

/* What is known of a line. */
enum {
    LINE_IS_SETTLED = 1 << 0,        /* Relabelling does not change it. */
    LINE_NODES_ARE_SETTLED = 1 << 1, /* The dynamic model changes none of its nodes. */
    LINE_REACHED_COMMENT = 1 << 2,   /* Its run's comment has been seen to agree with it. */
};

/* Hashes of what the findings rest on. */
struct memo_keys {
    uint64_t everything, static_model, dynamic_model;
};

struct relabel_memo {
    struct archive_index *index;
    struct relabeller *relabeller;
    struct memo_keys keys;
    /* Each is a line's hash, with what is known in its lowest bits. Only `lines` is sorted. */
    uint64_t *lines, *new_lines;
    size_t line_count, new_line_count;
    size_t saved_verdict_count;
    bool has_loaded_verdicts, has_unsaved_lines;
    double saved_at;
};

/* The relabeller must have its models and its catalogue. `index` may be NULL. */
void relabel_memo_open(struct relabel_memo *memo, struct archive_index *index,
                       struct relabeller *relabeller);
void relabel_memo_close(struct relabel_memo *memo);

/* Returns false if relabel_record() would leave the record as it is. It may be abridged. */
bool relabel_memo_may_change(struct relabel_memo *memo, const struct job_record *record,
                             uint64_t line_hash);

unsigned relabel_memo_find(struct relabel_memo *memo, uint64_t line_hash);
/* Adds to what is known. It also saves now and then, so that an interruption loses little. */
void relabel_memo_note(struct relabel_memo *memo, uint64_t line_hash, unsigned known);

/* Nothing is saved after this, for example because the models could not be evaluated. */
void relabel_memo_stop(struct relabel_memo *memo);

/* With `has_seen_all`, lines that nobody has asked about are forgotten. */
void relabel_memo_save(struct relabel_memo *memo, bool has_seen_all);
