#include "common/archive_index/indexed_files.h"

#include <string.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/base/text_map.h"

enum {
    /* A shorter last segment is made again with the new lines, or a busy day would get thousands.
     */
    MIN_SEGMENT_ITEMS = 64,
    /* Of a file that has grown in place, the first segment is checked, and those with so many of
     * the last bytes. Removing a line anywhere moves those. */
    CHECKED_END_BYTES = 4 << 20,
    /* The archive is at least so many times larger than its index, as a rule. */
    ARCHIVE_PER_INDEX_BYTE = 4,
    BUFFER_SIZE = 1 << 16,
};
/* A file's times are coarse, so a change soon after the last one may leave its stamp as it is. */
static const double SETTLING_SECONDS = 2;

struct file_entry {
    struct archive_stamp stamp; /* If its `changed` is 0, it matches no file. */
    uint64_t is_complete;       /* The segments have all of the file's whole lines. */
    struct segment segments[];
};

struct segment indexed_file_last_segment(const struct indexed_file *file)
{
    return file->segment_count ? file->segments[file->segment_count - 1] : (struct segment){0};
}

static bool has_grown_in_place(const struct archive_stamp *old, const struct archive_stamp *new)
{
    /* The second is a stamp that was noted too early to be sure. */
    return old->inode == new->inode &&
           (old->size < new->size ||
            (!old->changed && old->size == new->size && old->modified == new->modified));
}

/* One file while it is being compared with its entry. */
struct comparison {
    struct store_value stored; /* the entry, or nothing */
    FILE *stream;              /* It is NULL if this user cannot open the file. */
    bool has_settled;
};

static void comparison_end(struct comparison *comparison)
{
    store_value_free(&comparison->stored);
    close_stream(&comparison->stream);
}

static const struct file_entry *entry_of(const struct comparison *comparison)
{
    return comparison->stored.size >= sizeof(struct file_entry) ? comparison->stored.data : NULL;
}

static size_t stored_segment_count(const struct comparison *comparison)
{
    return entry_of(comparison)
               ? (comparison->stored.size - sizeof(struct file_entry)) / sizeof(struct segment)
               : 0;
}

/* Opens the file, and compares only the stamps. The file is left without segments. */
static struct comparison comparison_begin(struct index_store *store, struct indexed_file *file)
{
    struct comparison comparison = {.stored = store_read_entry(store, file->real_path)};
    const struct file_entry *entry = entry_of(&comparison);
    struct stat status = {0};
    struct error ignored;
    int fd = open_regular(file->real_path, &status, &ignored);
    /* A file server that fails for a moment must not cost the whole index. */
    bool is_gone =
        fd < 0 && (errno == ENOENT || errno == ENOTDIR || errno == EACCES || errno == EPERM ||
                   errno == EISDIR || errno == EINVAL || errno == ELOOP);
    comparison.stream = fd >= 0 ? fdopen(fd, "r") : NULL;
    if (!comparison.stream)
        close_descriptor(&fd);
    comparison.has_settled = wall_now() - seconds_of(status.st_ctim) > SETTLING_SECONDS;
    file->stamp =
        (struct archive_stamp){status.st_ino, status.st_size, nanoseconds_of(status.st_mtim),
                               nanoseconds_of(status.st_ctim)};
    file->is_readable = comparison.stream != NULL;
    file->segment_count = 0;
    file->is_stale = file->is_readable
                         ? !entry || memcmp(&entry->stamp, &file->stamp, sizeof file->stamp) != 0
                         : entry && is_gone;
    return comparison;
}

static size_t count_true_segments(const struct indexed_file *file,
                                  const struct comparison *comparison)
{
    const struct file_entry *entry = entry_of(comparison);
    size_t count = comparison->stream ? stored_segment_count(comparison) : 0, kept = 0;
    if (!count || !file->is_stale)
        return count;
    int fd = fileno(comparison->stream);
    int64_t checked_from = entry->segments[count - 1].end - CHECKED_END_BYTES;
    bool seems_unchanged = has_grown_in_place(&entry->stamp, &file->stamp);
    for (size_t i = 0; i < count && seems_unchanged; i++)
        if (i == 0 || entry->segments[i].end > checked_from)
            seems_unchanged = segment_matches(&entry->segments[i], fd);
    while (kept < count && (seems_unchanged || segment_matches(&entry->segments[kept], fd)))
        kept++;
    return kept;
}

static void keep_true_segments(struct indexed_file *file, const struct comparison *comparison)
{
    const struct file_entry *entry = entry_of(comparison);
    for (size_t i = 0, count = count_true_segments(file, comparison); entry && i < count; i++)
        *APPEND(file->segments, file->segment_count) = entry->segments[i];
}

static bool needs_update(const struct indexed_file *file, const struct comparison *comparison,
                         bool is_in_walk)
{
    const struct file_entry *entry = entry_of(comparison);
    return file->is_stale || (is_in_walk && file->is_readable && entry && !entry->is_complete);
}

struct catching_up {
    struct index_store *store;
    struct progress progress;
    struct stale_file {
        struct indexed_file *file;
        bool is_in_walk;
        uint64_t bytes; /* that may have to be indexed */
    } * stale;
    size_t stale_count;
    uint64_t total, new_bytes;
    char buffer[BUFFER_SIZE];
};

static void look_at(struct catching_up *work, struct indexed_file *file, bool is_in_walk)
{
    if (store_is_due(work->store))
        store_release(work->store);
    AUTO(comparison_end) struct comparison comparison = comparison_begin(work->store, file);
    if (!needs_update(file, &comparison, is_in_walk)) {
        keep_true_segments(file, &comparison);
        return;
    }
    size_t count = stored_segment_count(&comparison);
    int64_t size = is_in_walk && file->is_readable ? file->stamp.size : 0;
    int64_t indexed = count ? entry_of(&comparison)->segments[count - 1].end : 0;
    uint64_t added = size > indexed ? (uint64_t)(size - indexed) : 0;
    bool has_grown = count && has_grown_in_place(&entry_of(&comparison)->stamp, &file->stamp);
    struct stale_file stale = {file, is_in_walk, has_grown ? added : (uint64_t)size};
    *APPEND(work->stale, work->stale_count) = stale;
    work->total += stale.bytes;
    work->new_bytes += added;
}

static bool values_are_equal(const struct store_value *a, const struct store_value *b)
{
    return a->size == b->size && (!a->size || memcmp(a->data, b->data, a->size) == 0);
}

static void write_entry(struct index_store *store, const struct indexed_file *file,
                        struct comparison *comparison, bool has_sure_stamp, bool is_complete)
{
    struct store_value value = {0};
    if (is_complete || file->segment_count) {
        value.size = sizeof(struct file_entry) + file->segment_count * sizeof *file->segments;
        struct file_entry *entry = value.data = xcalloc(1, value.size);
        entry->stamp = file->stamp;
        entry->stamp.changed = has_sure_stamp ? file->stamp.changed : 0;
        entry->is_complete = is_complete;
        for (size_t i = 0; i < file->segment_count; i++)
            entry->segments[i] = file->segments[i];
    }
    if (!values_are_equal(&value, &comparison->stored))
        store_write_entry(store, file->real_path, value.data, value.size);
    store_value_free(&comparison->stored);
    comparison->stored = value;
}

/* Keeps the work so far, and lets others in. Returns whether none of them has changed the entry. */
static bool commit(struct index_store *store, const struct indexed_file *file,
                   struct comparison *comparison)
{
    write_entry(store, file, comparison, comparison->has_settled, false);
    if (!store_release(store) || !store_begin_writing(store))
        return false;
    AUTO(store_value_free) struct store_value now = store_read_entry(store, file->real_path);
    return values_are_equal(&now, &comparison->stored);
}

static void count_as_done(struct catching_up *work, struct stale_file *stale, uint64_t bytes)
{
    bytes = bytes < stale->bytes ? bytes : stale->bytes;
    stale->bytes -= bytes;
    progress_add(&work->progress, bytes);
}

/* Returns false if it has to start again. */
static bool update(struct catching_up *work, struct stale_file *stale)
{
    struct index_store *store = work->store;
    struct indexed_file *file = stale->file;
    AUTO(comparison_end) struct comparison comparison = comparison_begin(store, file);
    keep_true_segments(file, &comparison);
    if (!needs_update(file, &comparison, stale->is_in_walk))
        return true;
    bool may_extend = stale->is_in_walk && comparison.stream;
    struct segment last = indexed_file_last_segment(file), next;
    if (may_extend && file->segment_count && last.item_count < MIN_SEGMENT_ITEMS &&
        last.end < file->stamp.size)
        file->segment_count--;
    for (size_t i = file->segment_count; i < stored_segment_count(&comparison); i++)
        segment_erase(store, &entry_of(&comparison)->segments[i]);
    if (may_extend)
        setvbuf(comparison.stream, work->buffer, _IOFBF, sizeof work->buffer);
    last = indexed_file_last_segment(file);
    while (may_extend && store_state(store) == STORE_WRITABLE &&
           segment_build(store, comparison.stream, file->stamp.size, &last, &next)) {
        *APPEND(file->segments, file->segment_count) = last = next;
        count_as_done(work, stale, (uint64_t)(last.end - last.begin));
        if (store_is_due(store) && !commit(store, file, &comparison))
            return false;
    }
    /* A file of another archive gets its stamp too, or every command would check it again. */
    write_entry(store, file, &comparison,
                comparison.stream && comparison.has_settled && !ferror(comparison.stream),
                may_extend);
    return true;
}

static void update_all(struct catching_up *work)
{
    struct index_store *store = work->store;
    work->progress = progress_begin("indexing the archive", NULL, work->total);
    for (size_t i = 0; i < work->stale_count; i++) {
        while (store_begin_writing(store) && !update(work, &work->stale[i]))
            continue;
        if (store_is_due(store))
            store_release(store);
        if (store_state(store) == STORE_WRITABLE)
            count_as_done(work, &work->stale[i], UINT64_MAX);
    }
    store_release(store);
    store_compact(store);
}

/* What has not been committed is lost, so the entries are read again. */
static void take_what_is_there(const struct catching_up *work)
{
    for (size_t i = 0; i < work->stale_count; i++) {
        struct indexed_file *file = work->stale[i].file;
        AUTO(comparison_end) struct comparison comparison = comparison_begin(work->store, file);
        store_release(work->store);
        keep_true_segments(file, &comparison);
        /* Purged records must not stay in an index that cannot be written. */
        if (store_trouble(work->store) && file->is_stale &&
            file->segment_count < stored_segment_count(&comparison))
            store_discard(work->store);
    }
}

struct other_files {
    struct text_map walked;
    struct indexed_files others;
};

static void note_if_other(void *context, const char *path)
{
    struct other_files *files = context;
    if (!text_map_find(&files->walked, path))
        APPEND(files->others.files, files->others.count)->real_path = xstrdup(path);
}

static struct indexed_files others_than(struct index_store *store,
                                        const struct indexed_files *walked)
{
    struct other_files files = {0};
    for (size_t i = 0; i < walked->count; i++)
        if (walked->files[i].real_path)
            text_map_add(&files.walked, walked->files[i].real_path);
    store_visit_paths(store, note_if_other, &files);
    text_map_free(&files.walked);
    return files.others;
}

struct indexed_files indexed_files_catch_up(struct index_store *store,
                                            const struct archive_walk *walk)
{
    struct indexed_files indexed = {0};
    for (size_t i = 0; i < walk->count; i++)
        APPEND(indexed.files, indexed.count)->real_path =
            walk->steps[i].path ? realpath(walk->steps[i].path, NULL) : NULL;
    AUTO(indexed_files_free) struct indexed_files others = others_than(store, &indexed);
    struct catching_up work = {.store = store};
    for (size_t i = 0; i < others.count; i++)
        look_at(&work, &others.files[i], false);
    for (size_t i = 0; i < indexed.count; i++)
        if (indexed.files[i].real_path)
            look_at(&work, &indexed.files[i], true);
    store_release(store);
    if (work.stale_count) {
        store_require_room(store, work.new_bytes / ARCHIVE_PER_INDEX_BYTE);
        update_all(&work);
    }
    if (store_state(store) == STORE_READ_ONLY)
        take_what_is_there(&work);
    free(work.stale);
    return indexed;
}

void indexed_files_free(struct indexed_files *indexed)
{
    for (size_t i = 0; i < indexed->count; i++) {
        free(indexed->files[i].real_path);
        free(indexed->files[i].segments);
    }
    free(indexed->files);
}
