/* Parses only a part of a line of the archive. Parsing takes nearly all the time of reading the
 * archive, and most of a record is sketches and features, which few readers need. */
#pragma once

#include "common/record/record_head_json.h"

/* Reads the members before "end", which name the run, and does not look at the rest of the line.
 * Returns false unless the format, the cluster, the job and the start are among them. In either
 * case the caller frees `head`. */
bool record_parse_head(const char *line, struct record_head *head);

/* Parses the line, but may leave the members with these `names` empty if they are objects or lists
 * of objects. A list keeps its length. `names` ends with NULL. Returns NULL for a damaged line, but
 * in what is left out it checks only that quotes and brackets close. */
json_object *record_abridged(const char *line, const char *const names[]);

/* Returns true only for a line that json-c certainly parses, at a small part of the cost. It may
 * return false for a sound line, if that is spelt in an unusual way. */
bool line_is_plain_json(const char *line);
