/* The SQLite file of an index, and all of its SQL. It holds numbered blobs, an entry for each file
 * of the archive, and memos. Each value ends with a checksum, since SQLite notices only damage to
 * its own structure.
 *
 * All that is about a job is in the blobs. A blob never changes, and its number is not used again,
 * so a reader needs no lock between two reads. Blobs are only appended, and are erased by writing
 * zeros over them. Deleting them would make SQLite move their neighbours, which can leave copies in
 * the unused parts of pages.
 *
 * After a failure the functions return false or NULL, and `state` says what to do.
 */
#pragma once

#include <stdint.h>

#include "common/base/files.h"

enum store_state {
    STORE_WRITABLE,
    STORE_READ_ONLY, /* Another command is writing, or the file cannot be written. */
    STORE_FULL,
    STORE_DAMAGED,
    STORE_GONE, /* It could not be opened or read, or has been removed. */
};

struct index_store;

/* Never returns NULL. A file of another `layout` counts as damaged. */
struct index_store *store_open(const struct path *place, uint64_t layout);
/* A store that is damaged or full is removed. `store` may be NULL. */
void store_close(struct index_store *store);

/* Marks the store as damaged. */
void store_discard(struct index_store *store);

enum store_state store_state(const struct index_store *store);
/* Returns why it has failed, or NULL. A lock that another command holds is no such failure. */
const char *store_trouble(const struct index_store *store);

/* The caller frees `data`, which is NULL after a failure. */
struct store_value {
    void *data;
    size_t size;
};
void store_value_free(struct store_value *value);

/* Reading takes a lock that keeps writers out. Release it before any work that may take long. */
struct store_value store_read_blob(struct index_store *store, uint64_t number);
struct store_value store_read_entry(struct index_store *store, const char *path);
struct store_value store_read_memo(struct index_store *store, const char *name);
void store_visit_paths(struct index_store *store, void (*visit)(void *context, const char *path),
                       void *context);

/* Ends reading or writing. What has been written is kept from now on. */
bool store_release(struct index_store *store);

/* Takes the lock for writing, unless it has it. It waits only briefly for another command. */
bool store_begin_writing(struct index_store *store);
/* Returns whether the lock has been held so long that it is time to release it. */
bool store_is_due(const struct index_store *store);
/* Marks the store as full unless its file system has room for so many more bytes. */
void store_require_room(struct index_store *store, uint64_t bytes);

/* Returns the lowest number that has never been used. Write the blobs in the order of their
 * numbers. */
uint64_t store_next_number(const struct index_store *store);
void store_write_blob(struct index_store *store, uint64_t number, const void *data, size_t size);
void store_erase_blobs(struct index_store *store, uint64_t first, uint64_t last);
/* With a size of 0 it removes the entry. */
void store_write_entry(struct index_store *store, const char *path, const void *data, size_t size);
void store_write_memo(struct index_store *store, const char *name, const void *data, size_t size);

/* Gives back the room of erased blobs, if they are a third of the file. */
void store_compact(struct index_store *store);
