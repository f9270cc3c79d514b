#include "cli/explain/long_lists/important.h"

#include <string.h>

#include "common/base/alloc.h"
#include "common/base/files.h"
#include "common/base/text_map.h"
#include "common/record/labels.h"

enum { MAX_BUSIEST = 5, MAX_FLAGGED = 6, MAX_NODE_LABELS = 4, MAX_INCOMPLETE = 3, MAX_RUNS = 4 };

struct item {
    size_t index;
    const char *label;
    unsigned flags;
    bool is_urgent; /* It names a miner or cracker. */
    double cpu_seconds;
};

struct items {
    struct item *all;
    size_t count;
};

static void items_free(struct items *items)
{
    free(items->all);
}

static int urgent_and_busy_first(const void *a, const void *b)
{
    const struct item *p = a, *q = b;
    if (p->is_urgent != q->is_urgent)
        return p->is_urgent ? -1 : 1;
    if (p->cpu_seconds != q->cpu_seconds)
        return p->cpu_seconds > q->cpu_seconds ? -1 : 1;
    return p->index < q->index ? -1 : 1;
}

/* Takes the first item of each kind, and then further ones until it has `least`. A kind is a label
 * with a set of flags. Returns how many it took. */
static size_t show_first(struct items *items, size_t least, size_t most, bool *shown)
{
    if (items->count)
        qsort(items->all, items->count, sizeof *items->all, urgent_and_busy_first);
    AUTO(text_map_free) struct text_map kinds = {0};
    size_t taken = 0;
    for (struct item *item = items->all; item < items->all + items->count && taken < most; item++) {
        if (text_map_add(&kinds, path_of("%u %s", item->flags, item->label).text)) {
            shown[item->index] = true;
            taken++;
        }
    }
    for (size_t i = 0; i < items->count && taken < least; i++) {
        taken += !shown[items->all[i].index];
        shown[items->all[i].index] = true;
    }
    return taken;
}

static bool *all_if(bool condition, size_t count)
{
    return memset(xcalloc(count, sizeof(bool)), condition, count * sizeof(bool));
}

static bool is_listed(const struct static_label *label, const char *name)
{
    for (size_t i = 0; i < label->count; i++)
        if (strcmp(label->listed[i].verdict.label, name) == 0)
            return true;
    return false;
}

bool *important_programs(const struct job_record *record, bool shows_all)
{
    size_t count = record->program_count;
    bool is_whole = shows_all || count <= MAX_SHOWN_WHOLE, *shown = all_if(is_whole, count);
    if (is_whole)
        return shown;
    struct static_label label = static_label_of_programs(record->programs, count, false);
    AUTO(items_free) struct items every = {0}, listed = {0}, flagged = {0};
    for (size_t i = 0; i < count; i++) {
        const struct stored_verdict *verdict = &record->programs[i].verdict;
        double seconds = record->programs[i].cpu_seconds;
        *APPEND(every.all, every.count) = (struct item){i, "", .cpu_seconds = seconds};
        if (is_listed(&label, verdict->label))
            *APPEND(listed.all, listed.count) =
                (struct item){i, verdict->label, .cpu_seconds = seconds};
        if (verdict->flags)
            *APPEND(flagged.all, flagged.count) = (struct item){
                i, verdict->label, verdict->flags, verdict->flags & RECOGNISED_FLAGS, seconds};
    }
    show_first(&every, MAX_BUSIEST, MAX_BUSIEST, shown);
    show_first(&flagged, MAX_FLAGGED, MAX_FLAGGED, shown);
    show_first(&listed, 0, MAX_LISTED, shown);
    return shown;
}

bool node_is_incomplete(const struct record_node *node)
{
    return node->behaviour.dynamic.problem[0] || node->skipped.value ||
           strcmp(node->watch, "proc") == 0;
}

bool *important_nodes(const struct job_record *record, bool shows_all)
{
    size_t count = record->node_count;
    bool is_whole = shows_all || count <= MAX_SHOWN_WHOLE, *shown = all_if(is_whole, count);
    if (is_whole)
        return shown;
    AUTO(items_free) struct items every = {0}, incomplete = {0};
    for (size_t i = 0; i < count; i++) {
        const struct record_node *node = &record->nodes[i];
        const struct stored_verdict *verdict = &node->behaviour.dynamic;
        struct item item = {i, verdict->label, 0, category_is_unwanted(verdict->category),
                            node->cpu_seconds.value};
        *APPEND(every.all, every.count) = item;
        if (node_is_incomplete(node))
            *APPEND(incomplete.all, incomplete.count) = item;
    }
    show_first(&every, 0, MAX_NODE_LABELS, shown);
    show_first(&incomplete, 0, MAX_INCOMPLETE, shown);
    return shown;
}

bool *important_runs(const struct job_record *records, size_t count, bool shows_all)
{
    bool is_whole = shows_all || count <= MAX_SHOWN_WHOLE, *shown = all_if(is_whole, count);
    if (is_whole)
        return shown;
    AUTO(items_free) struct items flagged = {0}, others = {0};
    for (size_t i = 0; i < count; i++) {
        const struct job_record *record = &records[i];
        struct items *items = record->flags ? &flagged : &others;
        *APPEND(items->all, items->count) =
            (struct item){i, record->application_count ? record->applications[0].verdict.label : "",
                          record->flags, .is_urgent = record->flags & RECOGNISED_FLAGS};
    }
    size_t left = MAX_RUNS - show_first(&flagged, MAX_RUNS, MAX_RUNS, shown);
    show_first(&others, left, left, shown);
    return shown;
}
