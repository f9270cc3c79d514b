/* Makes a past run's record again, with the present models and corrections. */
#pragma once

#include "common/corrections/relabel.h"

/* Returns false if nothing would change. Otherwise it sets `revised` to the new record, which has
 * one more entry in its history, and which the caller frees with record_free(). `reason` may be "".
 */
bool relabel_record(struct relabeller *relabeller, const struct job_record *old, const char *reason,
                    struct job_record *revised);

/* Returns false only if relabel_record() would. It evaluates no model, and takes an abridged
 * record. With `are_nodes_settled`, the caller knows that the dynamic model changes none of the
 * nodes. */
bool record_may_change(struct relabeller *relabeller, const struct job_record *record,
                       bool are_nodes_settled);

/* Returns the flags that the record's programs have now, or have had before. */
unsigned flags_of_programs_ever(const struct job_record *record);
