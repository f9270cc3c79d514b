/* One result of `jobident find`: a program that a job ran. */
#pragma once

#include "common/record/record_json.h"

struct found_program {
    json_object *original; /* This is the line of --json, and has more keys than the struct. */
    const char *cluster;
    int64_t job, start;
    const char *user, *account;
    const char *match; /* how the program is related to what was sought, such as "same-file" */
    const char *label, *path;
    struct stored_script script;
};

/* Parses a sound line of the archive, as far as `find` needs it. */
struct job_record found_record_of_line(const char *line, bool with_sketches);

/* The result borrows nothing from the arguments, which must have been read from the archive. */
struct found_program found_program_create(const struct record_head *head,
                                          const struct program *program, const char *match);
void found_program_print_json(const struct found_program *found);
void found_program_free(struct found_program *found);
