#include "common/learn/fair_sample.h"

#include <stdlib.h>

#include "common/base/random.h"

enum { SUBGROUP_LEVELS = 2 };

static int compare(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static int compare_groups(const struct fair_row *a, const struct fair_row *b, size_t levels)
{
    int order = 0;
    for (size_t level = 0; !order && level < levels; level++)
        order = compare(a->groups[level], b->groups[level]);
    return order;
}

static int by_group_and_turn(const void *a, const void *b, void *context)
{
    const struct fair_row *p = a, *q = b;
    size_t levels = *(size_t *)context;
    int order = compare_groups(p, q, levels) ?: compare(p->turn, q->turn);
    if (!order && levels >= SUBGROUP_LEVELS)
        order = compare(q->time, p->time);
    return order ?: compare(p->lot, q->lot) ?: compare(p->id, q->id);
}

/* The rows have their turns within the groups one level down, and get those of this level. */
static void take_turns(struct fair_row *rows, size_t count, size_t levels)
{
    if (count)
        qsort_r(rows, count, sizeof *rows, by_group_and_turn, &levels);
    for (size_t i = 0; i < count; i++)
        rows[i].turn =
            i && compare_groups(&rows[i - 1], &rows[i], levels) == 0 ? rows[i - 1].turn + 1 : 0;
}

size_t fair_sample(struct fair_row *rows, size_t count, const struct fair_limits *limits)
{
    for (struct fair_row *row = rows; row < rows + count; row++) {
        row->turn = 0;
        row->lot = (uint32_t)random_stream(limits->seed, row->groups[FAIR_LEVELS - 1]).state;
    }
    for (size_t levels = FAIR_LEVELS; levels >= SUBGROUP_LEVELS; levels--)
        take_turns(rows, count, levels);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (rows[i].turn < limits->of_subgroup)
            rows[kept++] = rows[i];
    for (size_t levels = SUBGROUP_LEVELS; levels-- > 0;)
        take_turns(rows, kept, levels);
    return kept < limits->in_all ? kept : limits->in_all;
}
