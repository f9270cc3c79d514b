/* Chooses what `explain` shows of a long list, so that its text stays short. A list of up to
 * MAX_SHOWN_WHOLE items is shown whole, and so is any list with `shows_all`.
 *
 * Each function returns for each item whether it is shown, in an array that the caller frees.
 */
#pragma once

#include "common/record/record_json.h"

enum { MAX_SHOWN_WHOLE = 20 };

/* The busiest program of each label in the comment, some with flags, and the busiest of all. */
bool *important_programs(const struct job_record *record, bool shows_all);

/* The busiest node of each dynamic label, and some whose data are incomplete. */
bool *important_nodes(const struct job_record *record, bool shows_all);

/* Of an array's runs, a few: those with flags, and those whose labels differ. */
bool *important_runs(const struct job_record *records, size_t count, bool shows_all);

/* Whether the node may have missed programs or metrics. */
bool node_is_incomplete(const struct record_node *node);
