#include "cli/explain/long_lists/print_rest.h"

#include <string.h>

#include "cli/explain/long_lists/important.h"
#include "cli/lib/output.h"
#include "common/base/alloc.h"
#include "common/base/text_map.h"

enum { MAX_ROWS = 8 };

struct rest_row {
    const char *label;
    unsigned flags;
    size_t count;
    double cpu_seconds;
};

struct rest {
    struct text_map rows; /* Its values are of the type struct rest_row. */
    size_t count;
};

static void rest_free(struct rest *rest)
{
    text_map_free(&rest->rows);
}

static void add_to_rest(struct rest *rest, const char *label, unsigned flags, double cpu_seconds)
{
    struct rest_row *row =
        TEXT_MAP_PUT(&rest->rows, path_of("%u %s", flags, label).text, struct rest_row);
    *row = (struct rest_row){label, flags, row->count + 1, row->cpu_seconds + cpu_seconds};
    rest->count++;
}

static int flagged_and_busy_first(const void *a, const void *b)
{
    const struct rest_row *p = a, *q = b;
    if (!p->flags != !q->flags)
        return p->flags ? -1 : 1;
    if (p->cpu_seconds != q->cpu_seconds)
        return p->cpu_seconds > q->cpu_seconds ? -1 : 1;
    return strcmp(p->label, q->label) ?: p->flags < q->flags ? -1 : 1;
}

static void print_row(const struct rest_row *row, const char *indent)
{
    print_line("%s%7zu  %s; %.2f s of CPU time%s%s", indent, row->count,
               row->label[0] ? row->label : "-", row->cpu_seconds, row->flags ? "; flags: " : "",
               flags_as_text(row->flags).text);
}

static void print_rest(const struct rest *rest, const char *noun, const char *indent)
{
    if (!rest->count)
        return;
    print_line("%s%zu more %s%s, which --all shows:", indent, rest->count, noun,
               rest->count == 1 ? "" : "s");
    AUTO_FREE struct rest_row *rows = xcalloc(text_map_count(&rest->rows), sizeof *rows);
    size_t count = 0;
    FOR_TEXT_MAP (entry, &rest->rows)
        rows[count++] = *(struct rest_row *)entry->value;
    qsort(rows, count, sizeof *rows, flagged_and_busy_first);
    struct rest_row others = {.label = "with other labels"};
    for (size_t i = 0; i < count; i++) {
        if (i < MAX_ROWS) {
            print_row(&rows[i], indent);
            continue;
        }
        others.flags |= rows[i].flags;
        others.count += rows[i].count;
        others.cpu_seconds += rows[i].cpu_seconds;
    }
    if (others.count)
        print_row(&others, indent);
}

void print_other_programs(const struct job_record *record, const bool *shown)
{
    AUTO(rest_free) struct rest rest = {0};
    for (size_t i = 0; i < record->program_count; i++) {
        const struct program *program = &record->programs[i];
        if (!shown[i])
            add_to_rest(&rest, program->verdict.label, program->verdict.flags,
                        program->cpu_seconds);
    }
    print_rest(&rest, "program", "  ");
}

void print_other_nodes(const struct job_record *record, const bool *shown)
{
    AUTO(rest_free) struct rest rest = {0};
    size_t incomplete = 0;
    for (size_t i = 0; i < record->node_count; i++) {
        const struct record_node *node = &record->nodes[i];
        if (shown[i])
            continue;
        add_to_rest(&rest, node->behaviour.dynamic.label, node->behaviour.dynamic.flags,
                    node->cpu_seconds.value);
        incomplete += node_is_incomplete(node);
    }
    print_rest(&rest, "node", "  ");
    if (incomplete)
        print_line("  Of these, %zu may have missed programs or metrics.", incomplete);
}

void print_other_runs(const struct job_record *records, size_t count, const bool *shown)
{
    AUTO(rest_free) struct rest rest = {0};
    for (size_t i = 0; i < count; i++) {
        const struct job_record *record = &records[i];
        if (!shown[i])
            add_to_rest(&rest,
                        record->application_count ? record->applications[0].verdict.label : "",
                        record->flags, record->cpu_seconds);
    }
    if (rest.count)
        putchar('\n');
    print_rest(&rest, "run", "");
}
