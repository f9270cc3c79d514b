/* Gets the sketches of an unknown build out of the archive, when a search with abridged records
 * meets that build for the first time. */
#pragma once

#include "common/archive/archive.h"
#include "common/classify/static/families.h"

/* `record` is the one that `search` is handing out. If unknown_builds_add() needs sketches that it
 * lacks, it is replaced by a record whose programs have them. Its nodes may then be empty, and so
 * may its programs' ssdeep hashes. Returns false if the line can no longer be read. */
bool read_sketches_if_new(const struct unknown_builds *builds, const struct archive_search *search,
                          struct job_record *record);
