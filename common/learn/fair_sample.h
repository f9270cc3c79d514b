/* Chooses a limited number of rows, so that no large group crowds out the others.
 *
 * Rows lie in nested groups. The largest groups take turns to give a row. Within each of them its
 * subgroups take turns, and so on. A group that has run out leaves its turns to the others, so a
 * small group is taken whole.
 *
 * Within the groups of the second level, later rows go first. Above that the seed decides who goes
 * first in a turn. The order in which the rows are given does not matter.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { FAIR_LEVELS = 4 };

struct fair_row {
    /* The largest group comes first, as in application, user, job array and job. */
    uint32_t groups[FAIR_LEVELS];
    uint32_t time;
    uint32_t id;        /* the caller's own; it decides between rows that are otherwise equal */
    uint32_t turn, lot; /* These are for fair_sample(). */
};

struct fair_limits {
    size_t in_all;
    size_t of_subgroup; /* from one group of the second level */
    uint64_t seed;
};

/* Moves the chosen rows to the front, and returns their number. The other rows are lost. */
size_t fair_sample(struct fair_row *rows, size_t count, const struct fair_limits *limits);
