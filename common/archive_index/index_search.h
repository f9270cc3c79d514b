/* A search of the archive that takes the first pass of the scan from the index. */
#pragma once

#include "common/archive/archive_scan.h"
#include "common/archive_index/index_store.h"

/* Returns false if the store fails before the reader has been called. If it fails later, the search
 * goes on without it. */
bool index_search(struct index_store *store, const struct archive_walk *walk,
                  const struct record_reader *reader, struct archive_search *search);
