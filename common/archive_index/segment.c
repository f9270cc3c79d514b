#include "common/archive_index/segment.h"

#include <string.h>
#include <xxhash.h>

#include "common/archive/record_pack.h"
#include "common/archive_index/search_keys.h"
#include "common/base/alloc.h"

enum { MAX_SEGMENT_BYTES = 16 << 20, READ_SIZE = 1 << 18 };
enum segment_part { PART_RUNS, PART_PLACES, PART_KEYS, PART_ITEMS, SEGMENT_PARTS };

/* A key is stored without its lowest bits. They hold where its items begin in PART_ITEMS, or while
 * the segment is built, the number of one item. */
static const uint64_t LOW_BITS = (1 << 24) - 1;

static uint64_t blob_of(const struct segment *segment, enum segment_part part)
{
    return segment->first_blob + segment->item_count + part;
}

struct segment_draft {
    struct index_store *store;
    struct segment *segment;
    uint64_t *keys;
    size_t key_count;
    uint64_t runs[MAX_SEGMENT_ITEMS];
    struct line_place places[MAX_SEGMENT_ITEMS];
};

static void add_key(void *context, uint64_t key)
{
    struct segment_draft *draft = context;
    *APPEND(draft->keys, draft->key_count) = (key & ~LOW_BITS) | draft->segment->item_count;
}

static struct store_value pack(const char *line, const struct job_record *record)
{
    char *data = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&data, &size);
    uint64_t hash = archive_line_hash(line);
    if (!out)
        return (struct store_value){0};
    fwrite(&hash, sizeof hash, 1, out);
    record_pack(record, out);
    bool has_failed = ferror(out);
    has_failed |= fclose(out) != 0;
    return (struct store_value){data, has_failed ? 0 : size};
}

bool segment_unpack(const struct store_value *blob, struct job_record *record, uint64_t *line_hash)
{
    if (blob->size < sizeof *line_hash)
        return false;
    memcpy(line_hash, blob->data, sizeof *line_hash);
    return record_unpack((const char *)blob->data + sizeof *line_hash,
                         blob->size - sizeof *line_hash, record);
}

static void add_line(struct segment_draft *draft, const char *line, size_t length)
{
    struct segment *segment = draft->segment;
    if (strspn(line, " \t\r\n") == length)
        return;
    struct line_place place = {.line = segment->end_line + 1, .offset = segment->end};
    AUTO(record_free) struct job_record record = {0};
    AUTO(store_value_free) struct store_value blob = {0};
    if (line[0] == '{' && strlen(line) == length && length < MAX_SEGMENT_BYTES &&
        archive_line_is_sound(line, &record, &place))
        blob = pack(line, &record);
    uint64_t number = segment->first_blob + segment->item_count;
    store_write_blob(draft->store, number, blob.data, blob.size);
    if (blob.size) {
        search_keys_visit(&record, add_key, draft);
        place.pack = number;
    } else {
        place.run = DAMAGED_RUN;
    }
    draft->runs[segment->item_count] = place.run;
    draft->places[segment->item_count++] = place;
}

static int by_value(const void *a, const void *b)
{
    const uint64_t *p = a, *q = b;
    return (*p > *q) - (*p < *q);
}

static void write_keys(struct segment_draft *draft)
{
    uint64_t *all = draft->keys;
    if (all)
        qsort(all, draft->key_count, sizeof *all, by_value);
    AUTO_FREE uint64_t *keys = NULL;
    AUTO_FREE uint16_t *items = NULL;
    size_t key_count = 0, item_count = 0;
    for (size_t i = 0; all && i < draft->key_count; i++) {
        if (!i || (all[i] ^ all[i - 1]) & ~LOW_BITS)
            *APPEND(keys, key_count) = (all[i] & ~LOW_BITS) | item_count;
        if (!i || all[i] != all[i - 1])
            *APPEND(items, item_count) = (uint16_t)(all[i] & LOW_BITS);
    }
    store_write_blob(draft->store, blob_of(draft->segment, PART_KEYS), keys,
                     key_count * sizeof *keys);
    store_write_blob(draft->store, blob_of(draft->segment, PART_ITEMS), items,
                     item_count * sizeof *items);
}

static void release_hash(XXH3_state_t **state)
{
    XXH3_freeState(*state);
}

bool segment_build(struct index_store *store, FILE *file, off_t size,
                   const struct segment *previous, struct segment *segment)
{
    *segment = (struct segment){previous->end, previous->end, previous->end_line,
                                .first_blob = store_next_number(store)};
    AUTO(release_hash) XXH3_state_t *hash = XXH3_createState();
    if (XXH3_64bits_reset(hash) != XXH_OK || fseeko(file, segment->begin, SEEK_SET) < 0)
        return false;
    AUTO_FREE struct segment_draft *draft = xcalloc(1, sizeof *draft);
    draft->store = store;
    draft->segment = segment;
    AUTO_FREE char *line = NULL;
    for (size_t capacity = 0; segment->item_count < MAX_SEGMENT_ITEMS &&
                              segment->end - segment->begin < MAX_SEGMENT_BYTES &&
                              draft->key_count < LOW_BITS / 2;) {
        ssize_t length = getline(&line, &capacity, file);
        if (length <= 0 || line[length - 1] != '\n' || segment->end + length > size)
            break;
        XXH3_64bits_update(hash, line, (size_t)length);
        add_line(draft, line, (size_t)length);
        segment->end += length;
        segment->end_line++;
    }
    segment->content_hash = XXH3_64bits_digest(hash);
    if (segment->end > segment->begin) {
        store_write_blob(store, blob_of(segment, PART_RUNS), draft->runs,
                         segment->item_count * sizeof *draft->runs);
        store_write_blob(store, blob_of(segment, PART_PLACES), draft->places,
                         segment->item_count * sizeof *draft->places);
        write_keys(draft);
    }
    free(draft->keys);
    return segment->end > segment->begin;
}

void segment_erase(struct index_store *store, const struct segment *segment)
{
    store_erase_blobs(store, segment->first_blob, blob_of(segment, SEGMENT_PARTS - 1));
}

bool segment_matches(const struct segment *segment, int fd)
{
    AUTO(release_hash) XXH3_state_t *hash = XXH3_createState();
    AUTO_FREE char *buffer = xrealloc(NULL, READ_SIZE, 1);
    if (XXH3_64bits_reset(hash) != XXH_OK)
        return false;
    for (off_t offset = segment->begin; offset < segment->end;) {
        off_t left = segment->end - offset;
        ssize_t length = pread(fd, buffer, left < READ_SIZE ? (size_t)left : READ_SIZE, offset);
        if (length <= 0)
            return false;
        XXH3_64bits_update(hash, buffer, (size_t)length);
        offset += length;
    }
    return XXH3_64bits_digest(hash) == segment->content_hash;
}

static void *read_array(struct index_store *store, const struct segment *segment,
                        enum segment_part part, size_t element_size)
{
    struct store_value value = store_read_blob(store, blob_of(segment, part));
    if (value.size != segment->item_count * element_size || segment->item_count > MAX_SEGMENT_ITEMS)
        store_value_free(&value);
    return value.data;
}

uint64_t *segment_read_runs(struct index_store *store, const struct segment *segment)
{
    return read_array(store, segment, PART_RUNS, sizeof(uint64_t));
}

struct line_place *segment_read_places(struct index_store *store, const struct segment *segment)
{
    return read_array(store, segment, PART_PLACES, sizeof(struct line_place));
}

static int by_key(const void *a, const void *b)
{
    uint64_t p = *(const uint64_t *)a & ~LOW_BITS, q = *(const uint64_t *)b & ~LOW_BITS;
    return (p > q) - (p < q);
}

bool segment_find_keys(struct index_store *store, const struct segment *segment,
                       const uint64_t *keys, size_t key_count, bool is_found[MAX_SEGMENT_ITEMS])
{
    AUTO(store_value_free)
    struct store_value all = store_read_blob(store, blob_of(segment, PART_KEYS));
    AUTO(store_value_free) struct store_value lists = {0};
    const uint64_t *first = all.data;
    size_t count = all.size / sizeof *first;
    for (size_t i = 0; first && i < key_count; i++) {
        const uint64_t *key = bsearch(&keys[i], first, count, sizeof *first, by_key);
        if (!key)
            continue;
        if (!lists.data)
            lists = store_read_blob(store, blob_of(segment, PART_ITEMS));
        const uint16_t *items = lists.data;
        if (!items)
            return false;
        size_t end = key + 1 < first + count ? key[1] & LOW_BITS : SIZE_MAX;
        for (size_t n = *key & LOW_BITS; n < end && n < lists.size / sizeof *items; n++)
            is_found[items[n] % MAX_SEGMENT_ITEMS] = true;
    }
    return first;
}
