/* Looks up what the archive adds to the runs that Slurm has shown. That is: labels where a comment
 * has none, flags that comments hide, the files that ran, and the families of the unknown files.
 *
 * A record of any other run is never shown, so the archive doesn't get round PrivateData.
 */
#pragma once

#include "cli/report/model/ledger.h"
#include "common/archive_index/archive_index.h"

struct executable_file {
    name_id path, sum;
    name_id family; /* NAME_EMPTY unless it is unknown and has a fingerprint */
    long build;
};

/* An unknown executable in a selected run. */
struct unknown_use {
    uint32_t file;
    float share; /* of the CPU time of the run's unknown programs */
    bool is_busiest;
};

struct archive_details {
    struct run_files *by_run; /* NULL unless details were asked for */
    struct executable_file *files;
    struct index file_index;
    struct unknown_use *unknown_uses;
    size_t unknown_use_count;
    size_t records; /* that were read */
};

struct archive_request {
    char *const *paths; /* ends with NULL */
    /* Without details it reads only the files that have a label which is missing, or may be hidden.
     */
    bool with_details, may_be_hidden;
    void (*complain)(void *context, const struct error *err);
    void *context;
    struct archive_index *index; /* or NULL */
};

/* The ledger must be settled, and get no more runs. */
void archive_details_read(struct archive_details *details, struct ledger *ledger,
                          const struct archive_request *request);
void archive_details_free(struct archive_details *details);

bool archive_details_has(const struct archive_details *details, const struct ledger *ledger,
                         const struct ledger_run *run);

/* Returns the busiest executable of a part. If `part` is NULL, it returns the run's executable with
 * the gravest flag. All its names are empty if the archive has none. */
struct executable_file archive_details_file(const struct archive_details *details,
                                            const struct ledger *ledger,
                                            const struct ledger_run *run,
                                            const struct run_part *part);

/* Returns the run's unknown executables, the busiest first. */
const struct unknown_use *archive_details_unknown_uses(const struct archive_details *details,
                                                       const struct ledger *ledger,
                                                       const struct ledger_run *run, size_t *count);
