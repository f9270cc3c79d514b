/* The text in a job's comment. docs/formats.md describes it for its readers.
 *
 *   jobident[static=bwa:0.99,samtools:0.97 share=70%,25% dynamic=unknown nodes=1/1]
 */
#pragma once

#include "common/base/json.h"
#include "common/base/settings.h"

enum { COMMENT_LIMIT = 255 };

struct comment {
    char text[COMMENT_LIMIT + 1];
};

/* From a record of the archive. */
struct comment comment_of_record(json_object *record, enum comment_flags shown);

/* The field's new text, to be freed: what it held, with ours appended or replaced in place. */
char *comment_merge(const char *field, const char *ours);

/* Whether the field holds a Jobstats payload, which must not be touched. */
bool comment_is_jobstats(const char *field);

/* How many nodes had reported for our text in the field; 0 where there is none. */
unsigned comment_nodes_reported(const char *field);
