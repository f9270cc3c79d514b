/* The labeller's four questions to the summariser, and its checks of the answers.
 *
 * A metric source may have taken the summariser over, so root does not trust it. An answer must be
 * one JSON object of limited size, and it must be about the run that was asked about. A comment
 * must be one text of ours in printable ASCII. The summariser can therefore give a run a wrong
 * label, but it cannot touch another run, another file, or another tool's part of a comment.
 *
 * Each function returns 0, or -1 with `err` set. The caller frees the result in either case.
 */
#pragma once

#include "common/protocol/summariser.h"
#include "common/record/record_head_json.h"
#include "epilog/labeller/exchange/collected_summaries.h"
#include "epilog/labeller/summarise/summariser_process.h"

/* A caller that gathers answers, to store them together, does so once they are much: 2 MiB of
 * JSON, or a second of work. That bounds root's memory, and what a killed labeller loses. */
struct unsaved_work {
    size_t bytes_before;
    double since;
};
struct unsaved_work unsaved_work_begin(const struct summariser *summariser);
bool unsaved_work_is_much(struct unsaved_work work, const struct summariser *summariser);

struct summariser_answer {
    struct summariser_reply reply;
    json_object *json;
};
void summariser_answer_free(struct summariser_answer *answer);

/* Measures the job whose entry in this stage has this name. */
int summariser_measure(struct summariser *summariser, const struct node *node, enum stage stage,
                       const char *name, struct summariser_answer *answer, struct error *err);

/* What the labeller has read of a ready entry. A file is NULL if it is missing or damaged. */
struct ready_entry {
    const char *name;
    json_object *programs, *fetched;
    char *origin, *place;
    bool has_bad_setting;
};

/* `summary` must be a head without an original, and gets the summary as that. Its other members
 * stay as the caller has set them, and replace the summariser's when it is written. Returns 1, and
 * sets nothing, if a series of the entry cannot be read now. */
int summariser_summarise(struct summariser *summariser, const struct node *node,
                         const struct ready_entry *entry, struct summary_head *summary,
                         struct error *err);

struct merged_run {
    struct record_head record;
    struct summariser_reply labels;
};
void merged_run_free(struct merged_run *run);

int summariser_merge(struct summariser *summariser, const struct node *node,
                     const struct job_row *row, const struct collected_summaries *summaries,
                     struct merged_run *run, struct error *err);

/* Replaces the record by one with at most MAX_PROGRAMS_BYTES of programs. */
int summariser_shorten(struct summariser *summariser, const struct node *node,
                       struct record_head *record, struct error *err);
