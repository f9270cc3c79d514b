#include "common/fingerprint/sketch.h"

#include <stdlib.h>
#include <string.h>

size_t token_list_position(struct token_list list, uint32_t token)
{
    size_t low = 0, high = list.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (list.tokens[middle] < token)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool token_list_has(struct token_list list, uint32_t token)
{
    size_t at = token_list_position(list, token);
    return at < list.count && list.tokens[at] == token;
}

void sketch_add(struct sketch *sketch, uint32_t token)
{
    size_t at = token_list_position((struct token_list){sketch->tokens, sketch->count}, token);
    if (token > sketch->ceiling || (at < sketch->count && sketch->tokens[at] == token))
        return;
    if (sketch->count < SKETCH_SIZE)
        sketch->count++;
    memmove(sketch->tokens + at + 1, sketch->tokens + at, (sketch->count - at - 1) * sizeof token);
    sketch->tokens[at] = token;
    if (sketch->count == SKETCH_SIZE)
        sketch->ceiling = sketch->tokens[SKETCH_SIZE - 1];
}

static int ascending(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

size_t tokens_make_unique(uint32_t *tokens, size_t count)
{
    if (!count)
        return 0;
    qsort(tokens, count, sizeof *tokens, ascending);
    size_t kept = 1;
    for (size_t i = 1; i < count; i++)
        if (tokens[i] != tokens[kept - 1])
            tokens[kept++] = tokens[i];
    return kept;
}

void sketch_remove(struct sketch *sketch, struct token_list unwanted)
{
    uint32_t kept = 0;
    for (size_t i = 0; i < sketch->count; i++)
        if (!token_list_has(unwanted, sketch->tokens[i]))
            sketch->tokens[kept++] = sketch->tokens[i];
    memset(sketch->tokens + kept, 0, (sketch->count - kept) * sizeof *sketch->tokens);
    sketch->count = kept;
}

static int pairs_ascending(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

void token_pairs_sort(uint64_t *pairs, size_t count)
{
    if (count)
        qsort(pairs, count, sizeof *pairs, pairs_ascending);
}
