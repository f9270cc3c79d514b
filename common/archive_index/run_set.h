/* A set of runs, by the hashes in struct line_place. A search puts a million into one within a few
 * milliseconds, for which a text_map would need a second. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Start from {0}. */
struct run_set {
    uint64_t *slots;
    size_t slot_count, count;
};

/* Returns an empty set that need not grow for so many runs. */
struct run_set run_set_create(size_t room);

/* DAMAGED_RUN is never in a set. */
void run_set_add(struct run_set *set, uint64_t run);
bool run_set_has(const struct run_set *set, uint64_t run);
void run_set_free(struct run_set *set);
