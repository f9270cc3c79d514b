#include "common/archive_index/index_search.h"

#include "common/archive_index/indexed_files.h"
#include "common/archive_index/run_set.h"
#include "common/base/alloc.h"

enum { PACKS_AT_ONCE = 256 };

/* What has been read of one segment. */
struct segment_view {
    const struct segment *segment;
    size_t step; /* of the walk */
    uint32_t file;
    bool counts; /* It is false if the file had to be read without the index after all. */
    uint64_t *runs;
    struct line_place *places; /* or NULL */
};

struct pack_batch {
    struct index_store *store;
    uint64_t numbers[PACKS_AT_ONCE];
    struct store_value blobs[PACKS_AT_ONCE];
    size_t count, next;
};

struct indexed_search {
    struct index_store *store;
    const struct archive_walk *walk;
    struct record_scan scan;
    struct indexed_files indexed;
    struct segment_view *views;
    size_t view_count;
    struct run_set wanted; /* only in a search by keys */
    struct pack_batch packs;
};

static void pack_batch_clear(struct pack_batch *packs)
{
    while (packs->count)
        store_value_free(&packs->blobs[--packs->count]);
    packs->next = 0;
}

static void indexed_search_free(struct indexed_search *search)
{
    for (size_t i = 0; i < search->view_count; i++) {
        free(search->views[i].runs);
        free(search->views[i].places);
    }
    free(search->views);
    archive_scan_free(&search->scan);
    indexed_files_free(&search->indexed);
    run_set_free(&search->wanted);
    pack_batch_clear(&search->packs);
}

/* The packs are read in batches, so that the store is not locked while the reader works. */
static bool unpack(void *context, const struct line_place *places, size_t count,
                   struct job_record *record, uint64_t *line_hash)
{
    struct pack_batch *packs = context;
    if (packs->next == packs->count || packs->numbers[packs->next] != places->pack) {
        pack_batch_clear(packs);
        for (size_t i = 0; i < count && packs->count < PACKS_AT_ONCE; i++) {
            if (!places[i].pack)
                continue;
            packs->numbers[packs->count] = places[i].pack;
            packs->blobs[packs->count++] = store_read_blob(packs->store, places[i].pack);
        }
        store_release(packs->store);
    }
    return segment_unpack(&packs->blobs[packs->next++], record, line_hash);
}

static bool read_places(struct index_store *store, struct segment_view *view)
{
    if (store_is_due(store))
        store_release(store);
    if (!view->places)
        view->places = segment_read_places(store, view->segment);
    return view->places;
}

static bool read_view(struct indexed_search *search, struct segment_view *view)
{
    const struct archive_search *options = search->scan.search;
    if (!options->key_count)
        return read_places(search->store, view);
    if (store_is_due(search->store))
        store_release(search->store);
    bool is_found[MAX_SEGMENT_ITEMS] = {false}, has_unsound_line = false;
    view->runs = segment_read_runs(search->store, view->segment);
    if (!view->runs || !segment_find_keys(search->store, view->segment, options->keys,
                                          options->key_count, is_found))
        return false;
    for (size_t i = 0; i < view->segment->item_count; i++) {
        if (is_found[i])
            run_set_add(&search->wanted, view->runs[i]);
        has_unsound_line |= view->runs[i] == DAMAGED_RUN;
    }
    return !has_unsound_line || read_places(search->store, view);
}

static bool read_views(struct indexed_search *search)
{
    for (size_t step = 0; step < search->indexed.count; step++) {
        const struct indexed_file *file = &search->indexed.files[step];
        for (size_t i = 0; i < file->segment_count; i++) {
            struct segment_view *view = APPEND(search->views, search->view_count);
            *view = (struct segment_view){.segment = &file->segments[i], .step = step};
            if (!read_view(search, view))
                return false;
        }
    }
    return store_release(search->store);
}

static bool has_unsound_line(const struct segment_view *views, size_t count)
{
    for (const struct segment_view *view = views; view < views + count; view++)
        for (size_t i = 0; view->places && i < view->segment->item_count; i++)
            if (!view->places[i].pack)
                return true;
    return false;
}

static int scan_unindexed_lines(struct record_scan *scan, FILE *stream, uint32_t number,
                                const struct indexed_file *file, const struct segment_view *views)
{
    for (const struct segment_view *view = views; view < views + file->segment_count; view++)
        for (size_t i = 0; view->places && i < view->segment->item_count; i++) {
            struct line_place place = view->places[i];
            place.file = number;
            if (!place.pack && archive_scan_lines(scan, stream, place, 1) < 0)
                return -1;
        }
    struct segment last = indexed_file_last_segment(file);
    struct line_place rest = {.file = number, .line = last.end_line + 1, .offset = last.end};
    return archive_scan_lines(scan, stream, rest, SIZE_MAX);
}

/* The first pass for all of one file that the index does not hold. */
static void scan_step(struct indexed_search *search, size_t index, size_t first_view)
{
    struct record_scan *scan = &search->scan;
    const struct walk_step *step = &search->walk->steps[index];
    const struct indexed_file *file = &search->indexed.files[index];
    if (!file->segment_count || !search->views) {
        archive_scan_step(scan, step);
        return;
    }
    struct segment_view *views = &search->views[first_view];
    bool needs_reading = indexed_file_last_segment(file).end < file->stamp.size ||
                         has_unsound_line(views, file->segment_count);
    AUTO_FCLOSE FILE *stream = needs_reading ? fopen(step->path, "re") : NULL;
    struct stat status;
    if (needs_reading &&
        (!stream || fstat(fileno(stream), &status) < 0 || status.st_ino != file->stamp.inode)) {
        archive_scan_step(scan, step);
        return;
    }
    size_t first_place = scan->place_count;
    uint32_t number = archive_scan_add_file(scan, step->path);
    bool counts = true;
    if (stream && scan_unindexed_lines(scan, stream, number, file, views) < 0) {
        archive_scan_fail_file(scan, step->path, first_place);
        counts = !scan->search->note_unread_head;
    }
    for (size_t i = 0; i < file->segment_count; i++) {
        views[i].file = number;
        views[i].counts = counts;
    }
}

static void scan_what_is_not_indexed(struct indexed_search *search)
{
    const struct indexed_file *files = search->indexed.files;
    uint64_t bytes = 0;
    for (size_t i = 0; i < search->walk->count; i++)
        if (files[i].is_readable)
            bytes += (uint64_t)(files[i].stamp.size - indexed_file_last_segment(&files[i]).end);
    struct progress progress = progress_begin("scanning what is not yet indexed", NULL, bytes);
    search->scan.progress = &progress;
    for (size_t i = 0, view = 0; i < search->walk->count; view += files[i++].segment_count)
        scan_step(search, i, view);
    search->scan.progress = NULL;
}

/* A record with a key may have been replaced by one without it, and the other way round. So all
 * records of its run are wanted, and so are the rivals of the lines that were scanned. */
static bool add_indexed_places(struct indexed_search *search)
{
    struct record_scan *scan = &search->scan;
    bool wants_all = !scan->search->key_count;
    for (size_t i = 0; !wants_all && i < scan->place_count; i++)
        run_set_add(&search->wanted, scan->places[i].run);
    for (size_t n = 0; n < search->view_count; n++) {
        struct segment_view *view = &search->views[n];
        for (size_t i = 0; view->counts && i < view->segment->item_count; i++) {
            if (!wants_all && !run_set_has(&search->wanted, view->runs[i]))
                continue;
            if (!view->places && !read_places(search->store, view))
                return false;
            view->places[i].file = view->file;
            if (view->places[i].pack)
                *APPEND(scan->places, scan->place_count) = view->places[i];
        }
        free(view->places);
        view->places = NULL;
    }
    store_release(search->store);
    return true;
}

static size_t count_spared_runs(const struct indexed_search *search)
{
    size_t most = 0;
    for (size_t n = 0; n < search->view_count; n++)
        most += search->views[n].segment->item_count;
    AUTO(run_set_free) struct run_set spared = run_set_create(most);
    for (size_t n = 0; n < search->view_count; n++) {
        const struct segment_view *view = &search->views[n];
        for (size_t i = 0; view->counts && i < view->segment->item_count; i++)
            if (!run_set_has(&search->wanted, view->runs[i]))
                run_set_add(&spared, view->runs[i]);
    }
    return spared.count;
}

/* The reader has heard all that the first pass has to say. */
static void scan_again_silently(struct indexed_search *search)
{
    struct archive_search *options = search->scan.search;
    struct archive_search silent = {
        .mention = options->mention, .is_abridged = options->is_abridged, .is_quiet = true};
    archive_scan_free(&search->scan);
    search->scan.search = &silent;
    archive_scan_walk(&search->scan, search->walk);
    search->scan.search = options;
}

bool index_search(struct index_store *store, const struct archive_walk *walk,
                  const struct record_reader *reader, struct archive_search *search)
{
    AUTO(indexed_search_free)
    struct indexed_search work = {.store = store,
                                  .walk = walk,
                                  .scan = {.reader = reader, .search = search},
                                  .packs = {.store = store}};
    work.indexed = indexed_files_catch_up(store, walk);
    if (!read_views(&work))
        return false;
    work.scan.unpack = unpack;
    work.scan.packs = &work.packs;
    scan_what_is_not_indexed(&work);
    bool has_places = add_indexed_places(&work);
    if (!has_places)
        scan_again_silently(&work);
    archive_scan_finish(&work.scan);
    /* The user is told to try again, and that must help even if no check notices the change. */
    if (work.scan.has_met_false_pack)
        store_discard(store);
    if (has_places && search->key_count && search->counts_spared)
        search->spared_count = count_spared_runs(&work);
    return true;
}
