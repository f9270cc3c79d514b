/* The index of the archive: an SQLite file that spares a reader the parsing of every line.
 * docs/archive.md describes it for admins.
 *
 * The index never decides a result. It lists the places of the lines that are sound records, and
 * keeps their packed records. Each search first opens every file of the archive, and catches up
 * with it. What the index does not hold, such as damaged lines or a half-written last line, goes
 * through the same code as in a scan. So does everything else while the index fails.
 *
 * Each user has an index of their own on each host. Close it before a child gives up privileges.
 * Every function accepts NULL for the index.
 */
#pragma once

#include "common/archive/archive.h"
#include "common/config/settings.h"

struct archive_index;

/* Returns NULL if index_dir is "none". It creates nothing until there is something to keep. */
struct archive_index *archive_index_open(const struct settings *settings);
void archive_index_close(struct archive_index **index);

/* Gives the same records and complaints as archive_search_records(), in the same order. */
void archive_index_search(struct archive_index *index, char *const paths[],
                          const struct record_reader *reader, struct archive_search *search);

/* Returns a message for the user on why the last search went without the index, or NULL. A small
 * archive needs no index, so there is one only if the search was slow or index_dir is set. */
const char *archive_index_trouble(const struct archive_index *index);

/* Erases what the index has of files that have changed or are gone. Each search does this too.
 * Returns false if something may be left. */
bool archive_index_sweep(struct archive_index *index);

/* A memo is what a command has computed, and would like to find again. It lasts until the index is
 * rebuilt or purged, and may outlast the records that it is about. So it holds only hashes and
 * verdicts, and no names or paths. Use a few fixed names, since each one takes room for good.
 *
 * Loading returns NULL if there is none, and else bytes that the caller frees. Saving may fail
 * silently. */
void *archive_index_load_memo(struct archive_index *index, const char *name, size_t *size);
void archive_index_save_memo(struct archive_index *index, const char *name, const void *data,
                             size_t size);
