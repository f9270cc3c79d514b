/* Reads the archives that a command's call names, or else those of the setting archive_dir. */
#pragma once

#include <glob.h>

#include "cli/lib/command.h"
#include "common/archive_index/archive_index.h"

/* It may change the record. To keep the record, it takes the struct and sets `*record` to {0}. */
typedef void record_handler(void *context, struct job_record *record);

/* Passes on each run in the archives that the call names with --archive, through the index. The
 * functions of `search` get `context` too. Reports what it cannot read, and returns the exit
 * status.
 */
int archives_search_with(const struct call *call, struct archive_search *search,
                         record_handler *take, void *context);

/* Makes the call's operands count as archives. Call it once. */
void archives_add_operands(struct call *call);

/* Returns the paths that archives_search_with() reads, in an array that ends with NULL. `matches`
 * starts as {0}, and the caller passes it to globfree() after the last use of the array. */
char *const *archive_paths(const struct call *call, glob_t *matches);
