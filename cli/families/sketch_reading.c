#include "cli/families/sketch_reading.h"

#include <inttypes.h>
#include <string.h>

#include "common/archive/partial_parse.h"
#include "common/base/alloc.h"
#include "common/base/files.h"

/* The tokens of a million records take over 100 MB, so they are spread over several memos. A memo
 * is a sequence of these, each followed by its tokens. A change of this needs another MEMO_NAME. */
#define MEMO_NAME "sketches-%zu"
struct sketch_head {
    uint64_t line_hash, code_size;
    int64_t used_at;
    uint32_t program, counts[TOKEN_SETS], ceilings[TOKEN_SETS], unused;
};

struct known_sketches {
    struct sketch_head head;
    struct build_tokens tokens;
};

/* Then its line has probably expired. */
enum { MAX_UNUSED_SECONDS = 30 * 86400 };

struct sketch_key {
    char text[40];
};

static struct sketch_key key_of(uint64_t line_hash, size_t program)
{
    struct sketch_key key;
    snprintf(key.text, sizeof key.text, "%" PRIx64 " %zu", line_hash, program);
    return key;
}

static void remember(struct sketch_reading *reading, struct known_sketches known)
{
    *TEXT_MAP_PUT(&reading->known, key_of(known.head.line_hash, known.head.program).text,
                  struct known_sketches) = known;
}

static void load_memo(struct sketch_reading *reading, size_t number)
{
    size_t left = 0;
    const char *at = reading->memos[number] =
        archive_index_load_memo(reading->index, path_of(MEMO_NAME, number).text, &left);
    while (at && left >= sizeof(struct sketch_head)) {
        struct known_sketches known;
        memcpy(&known.head, at, sizeof known.head);
        size_t size = sizeof known.head;
        known.tokens.code_size = known.head.code_size;
        for (int set = 0; set < TOKEN_SETS; set++) {
            size_t count = known.head.counts[set];
            if (count > SKETCH_SIZE || size + count * sizeof(uint32_t) > left)
                return;
            known.tokens.sets[set] = (struct token_list){(const void *)(at + size), count};
            known.tokens.ceilings[set] = known.head.ceilings[set];
            size += count * sizeof(uint32_t);
        }
        remember(reading, known);
        at += size;
        left -= size;
    }
}

void sketch_reading_open(struct sketch_reading *reading, struct unknown_builds *builds,
                         struct archive_index *index)
{
    *reading = (struct sketch_reading){.builds = builds, .index = index};
    for (size_t i = 0; i < SKETCH_MEMOS; i++)
        load_memo(reading, i);
}

void sketch_reading_free(struct sketch_reading *reading)
{
    text_map_free(&reading->known);
    for (size_t i = 0; i < SKETCH_MEMOS; i++)
        free(reading->memos[i]);
}

static bool read_sketches(const struct archive_search *search, struct job_record *record)
{
    static const char *const LEFT_OUT[] = {"ssdeep", "static", "nodes", "pooled_code", NULL};
    const char *line = archive_search_line(search);
    AUTO_JSON json_object *object = line ? record_abridged(line, LEFT_OUT) : NULL;
    if (!object)
        return false;
    record_free(record);
    *record = record_from_json(object);
    return true;
}

static void add_from_line(struct sketch_reading *reading, uint64_t line_hash,
                          const struct job_record *record, size_t program)
{
    long build = unknown_builds_add(reading->builds, &record->programs[program]);
    /* A file without a SHA-256 is known by its sketches, so each line with it must be read. */
    if (build < 0 || !reading->index || !record->programs[program].sha256[0])
        return;
    struct known_sketches known = {.tokens = reading->builds->tokens[build]};
    known.head = (struct sketch_head){line_hash, known.tokens.code_size, time(NULL),
                                      .program = (uint32_t)program};
    for (int set = 0; set < TOKEN_SETS; set++) {
        known.head.counts[set] = (uint32_t)known.tokens.sets[set].count;
        known.head.ceilings[set] = known.tokens.ceilings[set];
    }
    remember(reading, known);
    reading->has_changed[line_hash % SKETCH_MEMOS] = true;
}

bool sketch_reading_add(struct sketch_reading *reading, const struct archive_search *search,
                        struct job_record *record)
{
    bool has_sketches = false;
    for (size_t i = 0; i < record->program_count; i++) {
        if (!unknown_builds_need_sketches(reading->builds, &record->programs[i]))
            continue;
        struct known_sketches *known =
            text_map_find(&reading->known, key_of(search->line_hash, i).text);
        if (known) {
            known->head.used_at = time(NULL);
            unknown_builds_add_tokens(reading->builds, program_id_of(&record->programs[i]),
                                      known->tokens);
            continue;
        }
        if (!has_sketches && (!read_sketches(search, record) || i >= record->program_count))
            return false;
        has_sketches = true;
        add_from_line(reading, search->line_hash, record, i);
    }
    return true;
}

static void save_memo(const struct sketch_reading *reading, size_t number)
{
    AUTO_FREE char *bytes = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&bytes, &size);
    time_t oldest = time(NULL) - MAX_UNUSED_SECONDS;
    FOR_TEXT_MAP (entry, &reading->known) {
        const struct known_sketches *known = entry->value;
        if (!out || known->head.line_hash % SKETCH_MEMOS != number || known->head.used_at < oldest)
            continue;
        fwrite(&known->head, sizeof known->head, 1, out);
        for (int set = 0; set < TOKEN_SETS; set++)
            fwrite(known->tokens.sets[set].tokens, sizeof(uint32_t), known->head.counts[set], out);
    }
    if (out && fclose(out) == 0)
        archive_index_save_memo(reading->index, path_of(MEMO_NAME, number).text, bytes, size);
}

void sketch_reading_save(struct sketch_reading *reading)
{
    for (size_t i = 0; i < SKETCH_MEMOS; i++)
        if (reading->has_changed[i])
            save_memo(reading, i);
    text_map_free(&reading->known);
    reading->index = NULL;
}
