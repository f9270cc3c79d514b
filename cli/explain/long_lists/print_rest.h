/* Counts what `explain` does not show of a long list, by label and flags. Nothing is printed if all
 * is shown. `shown` comes from important.h. */
#pragma once

#include "common/record/record_json.h"

void print_other_programs(const struct job_record *record, const bool *shown);
void print_other_nodes(const struct job_record *record, const bool *shown);
void print_other_runs(const struct job_record *records, size_t count, const bool *shown);
