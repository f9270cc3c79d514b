/* Where indexes lie. Each is in a directory `index-UID-HOST` that only its user can enter, under
 * index_dir or else under `jobident` in the user's cache directory. No host opens another's index,
 * so hosts can share these directories.
 */
#pragma once

#include "common/config/settings.h"

#define INDEX_FILE "index.sqlite"
#define INDEX_JOURNAL INDEX_FILE "-journal"
/* This empty file says that the index did not fit. */
#define INDEX_FULL_MARK "full"

/* Returns the directory of this user's index on this host. Its text is "" if there is no home. */
struct path index_place_of(const struct path *index_dir);

/* Creates the directory if it is missing. Fails if another user could read or change what is in it.
 * It also removes those indexes of this user that no host has used for 30 days. */
int index_place_prepare(const struct path *place, struct error *err);

struct index_removal {
    bool is_dry_run;
    int min_idle_days; /* An index that has been used since stays. With 0 none does. */
    void (*complain)(void *context, const struct error *err);
    void *context;
    size_t count; /* of the indexes that were removed */
};

/* Removes this user's indexes of all hosts, both under `index_dir` and in the cache directory. Root
 * also removes those of other users there. No index is opened. */
void index_places_remove(const struct path *index_dir, struct index_removal *removal);

bool index_is_turned_off(const struct path *index_dir);
