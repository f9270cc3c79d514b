#include "common/archive_index/run_set.h"

#include <stdlib.h>

#include "common/base/alloc.h"

enum { MIN_SLOTS = 1024 };

/* Returns the run's slot, or the empty one where it belongs. */
static uint64_t *slot_for(const struct run_set *set, uint64_t run)
{
    size_t mask = set->slot_count - 1, slot = run & mask;
    while (set->slots[slot] && set->slots[slot] != run)
        slot = (slot + 1) & mask;
    return &set->slots[slot];
}

struct run_set run_set_create(size_t room)
{
    size_t slot_count = MIN_SLOTS;
    while (slot_count / 2 <= room)
        slot_count *= 2;
    return (struct run_set){xcalloc(slot_count, sizeof(uint64_t)), slot_count, 0};
}

static void grow(struct run_set *set)
{
    struct run_set old = *set;
    *set = run_set_create(old.count);
    set->count = old.count;
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i])
            *slot_for(set, old.slots[i]) = old.slots[i];
    free(old.slots);
}

void run_set_add(struct run_set *set, uint64_t run)
{
    if (set->count >= set->slot_count / 2)
        grow(set);
    uint64_t *slot = slot_for(set, run);
    set->count += *slot != run;
    *slot = run;
}

bool run_set_has(const struct run_set *set, uint64_t run)
{
    return set->count && *slot_for(set, run);
}

void run_set_free(struct run_set *set)
{
    free(set->slots);
    *set = (struct run_set){0};
}
