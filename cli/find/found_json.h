/* A program that `jobident find` has found in a job, as a line of --json. */
#pragma once

#include "common/record/record_json.h"

/* Parses a sound line of the archive, as far as `find` needs it. */
struct job_record found_record_of_line(const char *line, bool with_sketches);

/* `match` says how the program is related to what was sought, such as "same-file". The other
 * arguments must have their `original`. The caller frees the result. */
char *found_program_as_json(const struct record_head *head, const struct program *program,
                            const char *match);
