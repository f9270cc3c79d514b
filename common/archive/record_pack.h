/* A record as flat bytes, which are read many times faster than JSON. The archive's index keeps its
 * records in this form.
 *
 * The bytes hold the members that the tables of fields know, and no unknown keys. They are no
 * stored format: only a build with the same record_pack_layout() can read them.
 */
#pragma once

#include <stdio.h>

#include "common/record/record_json.h"

void record_pack(const struct job_record *record, FILE *out);

/* Returns false if the bytes are damaged. Call record_free() in either case. The record has no
 * `original`, and borrows its texts from `data`. */
bool record_unpack(const void *data, size_t size, struct job_record *record);

/* Returns a hash of the tables of fields, and of the way in which they are packed. */
uint64_t record_pack_layout(void);
