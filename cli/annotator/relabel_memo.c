#include "cli/annotator/relabel_memo.h"

#include <string.h>
#include <xxhash.h>

#include "cli/annotator/relabelling.h"
#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/text.h"

/* Each memo is a struct memo_keys, followed by an array. */
#define LINES_MEMO "relabel-lines"
#define VERDICTS_MEMO "relabel-verdicts"

struct remembered_verdict {
    struct program_id id;
    struct verdict verdict;
};

enum { LINE_WAS_ASKED_FOR = 1 << 3, KNOWN_BITS = (1 << 4) - 1 };
static const double SAVE_INTERVAL = 60;

static uint64_t with_text(uint64_t hash, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text) + 1, hash);
}

/* Another build may have other rules. Returns 0 if the program cannot be read. */
static uint64_t hash_of_this_program(void)
{
    AUTO_FCLOSE FILE *file = fopen("/proc/self/exe", "re");
    uint64_t hash = 0;
    char block[1 << 14];
    for (size_t size; file && (size = fread(block, 1, sizeof block, file));)
        hash = XXH3_64bits_withSeed(block, size, hash);
    return file && !ferror(file) ? hash : 0;
}

static uint64_t with_catalogue(uint64_t hash, const struct catalogue *catalogue)
{
    FOR_TEXT_MAP (item, &catalogue->entries) {
        const struct catalogue_entry *entry = item->value;
        AUTO_FREE char *text =
            xprintf("%s %s %d %d", entry->application.label, entry->application.category,
                    entry->has_own_category, entry->role);
        hash = with_text(hash, text);
    }
    for (int list = 0; list < CATALOGUE_LISTS; list++) {
        hash = with_text(hash, "");
        FOR_TEXT_MAP (name, &catalogue->owners[list]) {
            const struct catalogue_entry *owner = *(struct catalogue_entry **)name->value;
            hash = with_text(with_text(hash, name->key), owner ? owner->application.label : "");
        }
    }
    return hash;
}

static uint64_t with_corrections(uint64_t hash, const struct corrections *corrections)
{
    for (size_t i = 0; i < corrections->count; i++)
        if (!corrections->items[i].undone.id)
            hash = with_text(hash, json_line(corrections->items[i].original));
    return hash;
}

static struct memo_keys keys_of(const struct relabeller *relabeller, uint64_t program)
{
    const struct dynamic_model *dynamic = relabeller->dynamic_model;
    struct memo_keys keys = {.static_model = with_text(program, relabeller->static_model->file.id),
                             .dynamic_model = with_text(program, dynamic ? dynamic->file.id : "")};
    uint64_t hash =
        XXH3_64bits_withSeed(&relabeller->min_confidence, sizeof relabeller->min_confidence, 0);
    hash = XXH3_64bits_withSeed(&keys, sizeof keys, hash);
    keys.everything =
        with_corrections(with_catalogue(hash, relabeller->catalogue), &relabeller->corrections);
    return keys;
}

/* Returns the memo's array, which the caller frees. */
static void *load(const struct relabel_memo *memo, const char *name, size_t item_size,
                  struct memo_keys *keys, size_t *count)
{
    size_t size = 0;
    char *bytes = archive_index_load_memo(memo->index, name, &size);
    *keys = (struct memo_keys){0};
    *count = 0;
    if (!bytes || size < sizeof *keys || (size - sizeof *keys) % item_size)
        return bytes;
    memcpy(keys, bytes, sizeof *keys);
    *count = (size - sizeof *keys) / item_size;
    return memmove(bytes, bytes + sizeof *keys, size - sizeof *keys);
}

void relabel_memo_open(struct relabel_memo *memo, struct archive_index *index,
                       struct relabeller *relabeller)
{
    uint64_t program = index ? hash_of_this_program() : 0;
    *memo = (struct relabel_memo){program ? index : NULL, relabeller, keys_of(relabeller, program),
                                  .saved_at = monotonic_now()};
    struct memo_keys keys;
    memo->lines = load(memo, LINES_MEMO, sizeof *memo->lines, &keys, &memo->line_count);
    uint64_t outdated =
        (keys.everything != memo->keys.everything ? LINE_IS_SETTLED : 0) |
        (keys.dynamic_model != memo->keys.dynamic_model ? LINE_NODES_ARE_SETTLED : 0);
    for (size_t i = 0; i < memo->line_count; i++)
        memo->lines[i] &= ~outdated;
}

void relabel_memo_stop(struct relabel_memo *memo)
{
    memo->index = NULL;
}

void relabel_memo_close(struct relabel_memo *memo)
{
    free(memo->lines);
    free(memo->new_lines);
}

/* They are large, and not needed while every line is settled. */
static void load_verdicts(struct relabel_memo *memo)
{
    struct memo_keys keys;
    size_t count;
    AUTO_FREE struct remembered_verdict *files =
        load(memo, VERDICTS_MEMO, sizeof *files, &keys, &count);
    struct text_map *verdicts = &memo->relabeller->verdicts;
    for (size_t i = 0; keys.static_model == memo->keys.static_model && i < count; i++)
        if (memchr(files[i].id.text, '\0', sizeof files[i].id.text) &&
            verdict_is_sound(&files[i].verdict))
            *TEXT_MAP_PUT(verdicts, files[i].id.text, struct verdict) = files[i].verdict;
    memo->saved_verdict_count = text_map_count(verdicts);
    memo->has_loaded_verdicts = true;
}

static void save_verdicts(struct relabel_memo *memo)
{
    const struct text_map *verdicts = &memo->relabeller->verdicts;
    size_t count = text_map_count(verdicts);
    if (count == memo->saved_verdict_count)
        return;
    size_t size = sizeof memo->keys + count * sizeof(struct remembered_verdict);
    AUTO_FREE void *bytes = xcalloc(size, 1);
    struct remembered_verdict *file = mempcpy(bytes, &memo->keys, sizeof memo->keys);
    FOR_TEXT_MAP (entry, verdicts) {
        SET_TEXT(file->id.text, entry->key);
        file++->verdict = *(struct verdict *)entry->value;
    }
    archive_index_save_memo(memo->index, VERDICTS_MEMO, bytes, size);
    memo->saved_verdict_count = count;
}

static int by_hash(const void *a, const void *b)
{
    uint64_t p = *(const uint64_t *)a | KNOWN_BITS, q = *(const uint64_t *)b | KNOWN_BITS;
    return (p > q) - (p < q);
}

static uint64_t *find_line(const struct relabel_memo *memo, uint64_t line_hash)
{
    return memo->line_count
               ? bsearch(&line_hash, memo->lines, memo->line_count, sizeof line_hash, by_hash)
               : NULL;
}

unsigned relabel_memo_find(struct relabel_memo *memo, uint64_t line_hash)
{
    uint64_t *line = find_line(memo, line_hash);
    if (!line)
        return 0;
    *line |= LINE_WAS_ASKED_FOR;
    return *line & KNOWN_BITS & ~LINE_WAS_ASKED_FOR;
}

void relabel_memo_note(struct relabel_memo *memo, uint64_t line_hash, unsigned known)
{
    if (!memo->index)
        return;
    uint64_t *line = find_line(memo, line_hash);
    if (!line) {
        line = APPEND(memo->new_lines, memo->new_line_count);
        *line = line_hash & ~(uint64_t)KNOWN_BITS;
    }
    memo->has_unsaved_lines |= (known & ~*line) != 0;
    *line |= known | LINE_WAS_ASKED_FOR;
    if (monotonic_now() > memo->saved_at + SAVE_INTERVAL)
        relabel_memo_save(memo, false);
}

bool relabel_memo_may_change(struct relabel_memo *memo, const struct job_record *record,
                             uint64_t line_hash)
{
    unsigned known = relabel_memo_find(memo, line_hash);
    if (known & LINE_IS_SETTLED)
        return false;
    if (!memo->has_loaded_verdicts)
        load_verdicts(memo);
    if (record_may_change(memo->relabeller, record, known & LINE_NODES_ARE_SETTLED))
        return true;
    relabel_memo_note(memo, line_hash, LINE_IS_SETTLED | LINE_NODES_ARE_SETTLED);
    return false;
}

static void merge_new_lines(struct relabel_memo *memo)
{
    if (!memo->new_line_count)
        return;
    size_t count = memo->line_count + memo->new_line_count;
    uint64_t *lines = memo->lines = xrealloc(memo->lines, count, sizeof *lines);
    memcpy(lines + memo->line_count, memo->new_lines, memo->new_line_count * sizeof *lines);
    qsort(lines, count, sizeof *lines, by_hash);
    memo->line_count = memo->new_line_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (memo->line_count && by_hash(&lines[memo->line_count - 1], &lines[i]) == 0)
            lines[memo->line_count - 1] |= lines[i];
        else
            lines[memo->line_count++] = lines[i];
    }
    free(memo->new_lines);
    memo->new_lines = NULL;
}

void relabel_memo_save(struct relabel_memo *memo, bool has_seen_all)
{
    if (!memo->index)
        return;
    save_verdicts(memo);
    memo->saved_at = monotonic_now();
    if (!memo->has_unsaved_lines)
        return;
    merge_new_lines(memo);
    AUTO_FREE void *bytes = xcalloc(sizeof memo->keys + memo->line_count * sizeof *memo->lines, 1);
    uint64_t *end = mempcpy(bytes, &memo->keys, sizeof memo->keys);
    for (size_t i = 0; i < memo->line_count; i++)
        if (!has_seen_all || memo->lines[i] & LINE_WAS_ASKED_FOR)
            *end++ = memo->lines[i] & ~(uint64_t)LINE_WAS_ASKED_FOR;
    archive_index_save_memo(memo->index, LINES_MEMO, bytes, (size_t)((char *)end - (char *)bytes));
    memo->has_unsaved_lines = false;
}
