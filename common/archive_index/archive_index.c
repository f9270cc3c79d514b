#include "common/archive_index/archive_index.h"

#include <xxhash.h>

#include "common/archive/record_pack.h"
#include "common/archive_index/index_place.h"
#include "common/archive_index/index_search.h"
#include "common/archive_index/indexed_files.h"
#include "common/base/alloc.h"
#include "common/base/clock.h"

/* Raise this when the tables, the blobs, the keys or the test for a sound line change. */
enum { INDEX_FORMAT = 1 };
static const double SLOW_SECONDS = 5;

struct archive_index {
    struct path place;
    bool was_asked_for;
    struct index_store *store; /* It is NULL until it is needed. */
    struct error trouble;
};

struct archive_index *archive_index_open(const struct settings *settings)
{
    if (index_is_turned_off(&settings->index_dir))
        return NULL;
    struct archive_index *index = xcalloc(1, sizeof *index);
    index->place = index_place_of(&settings->index_dir);
    index->was_asked_for = settings->index_dir.text[0];
    return index;
}

void archive_index_close(struct archive_index **index)
{
    if (*index)
        store_close((*index)->store);
    free(*index);
    *index = NULL;
}

/* Closing a damaged store removes it, so this gives an empty one in its place. */
static struct index_store *store_of(struct archive_index *index)
{
    const uint64_t formats[] = {INDEX_FORMAT, RECORD_FORMAT, record_pack_layout()};
    for (int tries = 0; tries < 2; tries++) {
        if (index->store && store_state(index->store) != STORE_DAMAGED)
            break;
        store_close(index->store);
        index->store = store_open(&index->place, XXH3_64bits(formats, sizeof formats));
    }
    return index->store;
}

static bool exists(const struct archive_index *index)
{
    return index->place.text[0] &&
           access(path_of("%s/" INDEX_FILE, index->place.text).text, F_OK) == 0;
}

static bool has_file(const struct archive_walk *walk)
{
    for (size_t i = 0; i < walk->count; i++)
        if (walk->steps[i].path)
            return true;
    return false;
}

static bool search_with_store(struct archive_index *index, const struct archive_walk *walk,
                              const struct record_reader *reader, struct archive_search *search)
{
    /* A mention can be checked only in the line itself, so without keys the index saves nothing. */
    if ((search->mention && !search->key_count) || (!has_file(walk) && !exists(index)))
        return false;
    for (int tries = 0; tries < 2; tries++) {
        if (store_state(store_of(index)) > STORE_READ_ONLY)
            return false;
        if (index_search(index->store, walk, reader, search))
            return true;
    }
    return false;
}

void archive_index_search(struct archive_index *index, char *const paths[],
                          const struct record_reader *reader, struct archive_search *search)
{
    double began = monotonic_now();
    AUTO(archive_walk_free) struct archive_walk walk = archive_walk_create(paths);
    search->spared_count = 0;
    bool is_done = index && search_with_store(index, &walk, reader, search);
    struct error cause = {""};
    if (index && index->store && store_trouble(index->store))
        error_set(&cause, "%s", store_trouble(index->store));
    /* The user's quota must not stay full while the archive is scanned. */
    if (index && index->store && store_state(index->store) == STORE_FULL) {
        store_close(index->store);
        index->store = NULL;
    }
    if (!is_done) {
        AUTO(archive_scan_free) struct record_scan scan = {.reader = reader, .search = search};
        archive_scan_walk(&scan, &walk);
        archive_scan_finish(&scan);
    }
    if (!index)
        return;
    index->trouble.text[0] = '\0';
    if (cause.text[0] && (index->was_asked_for || monotonic_now() - began > SLOW_SECONDS))
        error_set(&index->trouble, "cannot keep an index of the archive (see index_dir): %s",
                  cause.text);
}

const char *archive_index_trouble(const struct archive_index *index)
{
    return index && index->trouble.text[0] ? index->trouble.text : NULL;
}

bool archive_index_sweep(struct archive_index *index)
{
    if (!index || !exists(index))
        return true;
    struct indexed_files none = indexed_files_catch_up(store_of(index), &(struct archive_walk){0});
    indexed_files_free(&none);
    return store_state(index->store) == STORE_WRITABLE;
}

void *archive_index_load_memo(struct archive_index *index, const char *name, size_t *size)
{
    struct store_value value = {0};
    if (index && exists(index)) {
        value = store_read_memo(store_of(index), name);
        store_release(index->store);
    }
    *size = value.size;
    return value.data;
}

void archive_index_save_memo(struct archive_index *index, const char *name, const void *data,
                             size_t size)
{
    if (!index || !store_begin_writing(store_of(index)))
        return;
    store_write_memo(index->store, name, data, size);
    store_release(index->store);
}
