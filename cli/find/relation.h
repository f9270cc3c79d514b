/* Decides how an archived program is related to what `jobident find` is looking for. */
#pragma once

#include "cli/find/examples.h"
#include "common/base/text_map.h"
#include "common/record/program_json.h"

/* The closest relation comes first. */
enum relation { SAME_FILE, LOADED, RAN_SCRIPT, USED_PACKAGE, SIMILAR, SAME_LABEL, UNRELATED };
extern const char *const RELATION_NAMES[UNRELATED];

struct sought_programs {
    const struct words *sums;     /* Each is the beginning of a SHA-256. */
    const struct words *scripts;  /* Each is a path, or the last parts of one. */
    const struct words *packages; /* Each is a package's name or label. */
    struct example *examples;
    size_t example_count;
    /* The relation by content of each SHA-256 seen so far, since most files run in many jobs. */
    struct text_map relations;
};

/* Returns the keys by which the index finds all that is sought, which the caller frees. There are
 * none if there are examples, since any file may be like one. */
uint64_t *sought_programs_keys(const struct sought_programs *sought, size_t *count);

/* Returns whether relation_of() would look at the program's sketches. */
bool relation_needs_sketches(const struct sought_programs *sought, const struct program *program);

enum relation relation_of(struct sought_programs *sought, const struct program *program);
void sought_programs_free(struct sought_programs *sought);
