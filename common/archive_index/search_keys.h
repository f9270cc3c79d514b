/* The keys by which the index finds records, for `keys` in struct archive_search. A key is a hash,
 * and it is coarser than what a command looks for. So the command still checks each record.
 */
#pragma once

#include "common/record/record_json.h"

/* The id of a job, of an array or of a heterogeneous job. */
uint64_t search_key_of_job(int64_t job);
uint64_t search_key_of_array_task(int64_t array_job, int64_t task);

/* At least 12 digits of the SHA-256 of a program, a script or a flagged library. */
uint64_t search_key_of_sha256(const char *digits);
/* The records with a program that has sketches and no SHA-256. See program_id_of(). */
uint64_t search_key_of_missing_sha256(void);

/* A script's path, or the last parts of it. */
uint64_t search_key_of_script(const char *path);
/* A package's name or label, in any spelling that package_key_of() takes for the same. */
uint64_t search_key_of_package(const char *name);

/* Calls `visit` for each key of the record, and maybe several times for one. */
void search_keys_visit(const struct job_record *record, void (*visit)(void *context, uint64_t key),
                       void *context);
