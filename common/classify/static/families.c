#include "common/classify/static/families.h"

#include <string.h>

#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/verdict/verdict.h"

static const double MIN_SIMILARITY = 0.4, MIN_CONTAINED = 0.9;
enum {
    MIN_SHARED = 4, /* one common message makes no two small programs related */
    MIN_SHARED_IF_CONTAINED = 10,
    MAX_SIZE_RATIO = 2,
    /* Related builds nearly always share one of their first tokens, so only such builds are
     * compared, each with a few after it. That keeps the time linear. */
    FIRST_TOKENS = 12,
    NEIGHBOURS = 8,
    NAME_DIGITS = 12,
    FILTER_SIZE = 1 << 14,
    BLOCK_TOKENS = 1 << 18,
};

static struct build_tokens tokens_of(const struct fingerprint *fingerprint)
{
    struct build_tokens build = {.code_size = fingerprint->code_size};
    for (int set = 0; set < TOKEN_SETS; set++) {
        const struct sketch *sketch = &fingerprint->sketches[set];
        build.sets[set] = (struct token_list){sketch->tokens, sketch->count};
        build.ceilings[set] = sketch->ceiling;
    }
    return build;
}

static bool are_of_like_size(const struct build_tokens *a, const struct build_tokens *b)
{
    return a->code_size / MAX_SIZE_RATIO < b->code_size &&
           b->code_size / MAX_SIZE_RATIO < a->code_size;
}

static struct token_list up_to(struct token_list list, uint32_t ceiling)
{
    if (list.count && list.tokens[list.count - 1] > ceiling)
        list.count = token_list_position(list, ceiling + 1);
    return list;
}

/* Marks the low bits of one build's tokens. */
struct token_filter {
    bool has[TOKEN_SETS][FILTER_SIZE];
};

static void filter_mark(struct token_filter *filter, const struct build_tokens *build, bool has)
{
    for (int set = 0; set < TOKEN_SETS; set++)
        for (size_t i = 0; i < build->sets[set].count; i++)
            filter->has[set][build->sets[set].tokens[i] % FILTER_SIZE] = has;
}

/* With the filter of `a`, this is much faster. It then counts a few more tokens as shared, so it
 * may take unrelated builds for related, but never the other way round. */
static bool are_related(const struct build_tokens *a, const struct build_tokens *b,
                        const struct token_filter *filter)
{
    size_t shared = 0, of_a = 0, of_b = 0;
    for (int set = 0; set < TOKEN_SETS; set++) {
        /* A static build has no dynamic symbols at all. */
        if (set == TOKENS_SYMBOLS && (!a->sets[set].count || !b->sets[set].count))
            continue;
        struct token_list x = up_to(a->sets[set], b->ceilings[set]);
        struct token_list y = up_to(b->sets[set], a->ceilings[set]);
        of_a += x.count;
        of_b += y.count;
        for (size_t j = 0; filter && j < y.count; j++)
            shared += filter->has[set][y.tokens[j] % FILTER_SIZE];
        for (size_t i = 0, j = 0; !filter && i < x.count && j < y.count;) {
            uint32_t p = x.tokens[i], q = y.tokens[j];
            shared += p == q;
            i += p <= q;
            j += q <= p;
        }
    }
    if (shared >= MIN_SHARED && (double)shared >= MIN_SIMILARITY * (double)(of_a + of_b - shared))
        return true;
    return shared >= MIN_SHARED_IF_CONTAINED && are_of_like_size(a, b) &&
           (double)shared >= MIN_CONTAINED * (double)(of_a < of_b ? of_a : of_b);
}

bool builds_are_related(const struct fingerprint *a, const struct fingerprint *b)
{
    struct build_tokens x = tokens_of(a), y = tokens_of(b);
    return are_related(&x, &y, NULL);
}

static size_t founder_of(size_t *founders, size_t build)
{
    while (founders[build] != build)
        build = founders[build] = founders[founders[build]];
    return build;
}

/* The first tokens of all builds. */
struct first_tokens {
    uint64_t *pairs; /* a token_pair() with the build for each, in order */
    size_t count;
    /* Each build's pairs are linked. A link is a position plus one, or 0 at the end. */
    uint32_t *first_of_build, *next;
};

static struct first_tokens first_tokens_of(const struct build_tokens *builds, size_t count)
{
    struct first_tokens first = {
        .pairs = xcalloc(count * TOKEN_SETS * FIRST_TOKENS, sizeof *first.pairs)};
    for (size_t build = 0; build < count; build++)
        for (const struct token_list *set = builds[build].sets;
             set < builds[build].sets + TOKEN_SETS; set++)
            for (size_t i = 0; i < set->count && i < FIRST_TOKENS; i++)
                first.pairs[first.count++] = token_pair(set->tokens[i], (uint32_t)build);
    token_pairs_sort(first.pairs, first.count);
    first.first_of_build = xcalloc(count, sizeof *first.first_of_build);
    first.next = xcalloc(first.count, sizeof *first.next);
    for (size_t i = 0; i < first.count; i++) {
        uint32_t *link = &first.first_of_build[(uint32_t)first.pairs[i]];
        first.next[i] = *link;
        *link = (uint32_t)i + 1;
    }
    return first;
}

static void first_tokens_free(struct first_tokens *first)
{
    free(first->pairs);
    free(first->first_of_build);
    free(first->next);
}

void find_families_by_tokens(const struct build_tokens *builds, size_t count, size_t *founders)
{
    AUTO(first_tokens_free) struct first_tokens first = first_tokens_of(builds, count);
    AUTO_FREE struct token_filter *filter = xcalloc(1, sizeof *filter);
    /* Two builds are often neighbours at several tokens. */
    AUTO_FREE size_t *compared_with = xcalloc(count, sizeof *compared_with);
    for (size_t build = 0; build < count; build++)
        founders[build] = compared_with[build] = build;
    for (size_t a = 0; a < count; a++) {
        filter_mark(filter, &builds[a], true);
        for (size_t link = first.first_of_build[a]; link; link = first.next[link - 1]) {
            uint64_t token = first.pairs[link - 1] >> 32;
            for (size_t i = link;
                 i < first.count && i < link + NEIGHBOURS && first.pairs[i] >> 32 == token; i++) {
                size_t b = (uint32_t)first.pairs[i];
                size_t x = founder_of(founders, a), y = founder_of(founders, b);
                if (x != y && compared_with[b] != a &&
                    are_related(&builds[a], &builds[b], filter) &&
                    are_related(&builds[a], &builds[b], NULL))
                    founders[x > y ? x : y] = x > y ? y : x;
                compared_with[b] = a;
            }
        }
        filter_mark(filter, &builds[a], false);
    }
    for (size_t build = 0; build < count; build++)
        founders[build] = founder_of(founders, build);
}

void find_families(const struct fingerprint *builds, size_t count, size_t *founders)
{
    AUTO_FREE struct build_tokens *tokens = xcalloc(count, sizeof *tokens);
    for (size_t i = 0; i < count; i++)
        tokens[i] = tokens_of(&builds[i]);
    find_families_by_tokens(tokens, count, founders);
}

/* Allocations of many sizes would fragment the heap, which slows down the reading of records. */
static struct build_tokens copy_of_tokens(struct unknown_builds *builds,
                                          const struct fingerprint *fingerprint)
{
    if (builds->block_room < (size_t)TOKEN_SETS * SKETCH_SIZE) {
        *APPEND(builds->blocks, builds->block_count) = xcalloc(BLOCK_TOKENS, sizeof(uint32_t));
        builds->block_room = BLOCK_TOKENS;
    }
    struct build_tokens build = tokens_of(fingerprint);
    for (struct token_list *list = build.sets; list < build.sets + TOKEN_SETS; list++) {
        uint32_t *room =
            builds->blocks[builds->block_count - 1] + BLOCK_TOKENS - builds->block_room;
        list->tokens = memcpy(room, list->tokens, list->count * sizeof *room);
        builds->block_room -= list->count;
    }
    return build;
}

static bool is_unknown(const struct program *program)
{
    return strcmp(program->verdict.label, UNKNOWN) == 0;
}

bool unknown_builds_need_sketches(const struct unknown_builds *builds,
                                  const struct program *program)
{
    return program->sketches && is_unknown(program) &&
           (!program->sha256[0] || !text_map_find(&builds->index_by_sum, program->sha256));
}

void unknown_builds_add_tokens(struct unknown_builds *builds, struct program_id id,
                               struct build_tokens tokens)
{
    size_t index = builds->count;
    *TEXT_MAP_PUT(&builds->index_by_sum, id.text, long) = (long)index;
    *APPEND(builds->ids, index) = id;
    *APPEND(builds->tokens, builds->count) = tokens;
}

long unknown_builds_add(struct unknown_builds *builds, const struct program *program)
{
    if (!is_unknown(program))
        return -1;
    struct program_id id = program_id_of(program);
    if (!id.text[0])
        return -1;
    const long *known = text_map_find(&builds->index_by_sum, id.text);
    if (known)
        return *known;
    struct fingerprint fingerprint;
    if (!program_fingerprint(program, &fingerprint))
        return -1;
    unknown_builds_add_tokens(builds, id, copy_of_tokens(builds, &fingerprint));
    return (long)builds->count - 1;
}

void unknown_builds_free(struct unknown_builds *builds)
{
    for (size_t i = 0; i < builds->block_count; i++)
        free(builds->blocks[i]);
    free(builds->blocks);
    free(builds->tokens);
    free(builds->ids);
    text_map_free(&builds->index_by_sum);
}

struct family_name family_name(const struct program_id *founder)
{
    struct family_name name;
    snprintf(name.text, sizeof name.text, "family-%.*s", NAME_DIGITS, founder->text);
    return name;
}
