#include "cli/examples.h"

#include <math.h>
#include <string.h>

#include "cli/archives.h"
#include "common/base/alloc.h"
#include "common/base/table.h"
#include "common/base/text.h"
#include "common/classify/job_labels.h"

static const double LEAST_CONFIDENCE = 0.8, LEAST_SHARE = 0.8;
/* Of the busiest node's CPU time. A node with less only waited for the others. */
static const double LEAST_NODE_SHARE = 0.1;

static const char *cell(const struct table *index, size_t row, const char *column)
{
    return table_cell(index, row, table_column(index, column));
}

static int take_row(struct examples *examples, const struct table *index, size_t row, double trim,
                    struct error *err)
{
    const char *file = cell(index, row, "file"), *job = cell(index, row, "job");
    char label[LABEL_SIZE];
    if (!file[0] || !cell(index, row, "label")[0])
        return fail(err, "the row needs both a file and a label");
    if (label_from_name(label, cell(index, row, "label"), err) < 0)
        return -1;
    int directory = file[0] == '/' ? 0 : (int)(base_name(index->path) - index->path);
    struct path path = path_of("%.*s%s", directory, index->path, file);
    AUTO(series_free) struct series series;
    if (series_read(&series, path.text, err) < 0)
        return -1;
    if (series.samples < MIN_SAMPLES)
        return fail(err, "%s: has %zu samples, but needs %d", path.text, series.samples,
                    MIN_SAMPLES);
    examples_add(examples, label, cell(index, row, "input"), job[0] ? job : file,
                 features_of_series(&series, trim));
    return 0;
}

int examples_from_index(struct examples *examples, const char *path, double trim)
{
    struct error err;
    AUTO(table_free) struct table index;
    if (table_read(&index, path, "file", &err) < 0)
        return failure(&err);
    if (table_column(&index, "label") < 0) {
        say("%s: no \"label\" column; an index has the columns file, label, input and job", path);
        return EXIT_FAILED;
    }
    int status = EXIT_OK;
    for (size_t row = 0; row < index.rows; row++) {
        if (take_row(examples, &index, row, trim, &err) < 0) {
            say("%s:%zu: %s", path, index.lines[row], err.text);
            status = EXIT_FAILED;
        }
    }
    return status;
}

struct harvest {
    struct examples *examples;
    size_t jobs, unlabelled, unmeasured;
};

static bool is_example_of(json_object *record, struct verdict *verdict)
{
    struct static_label label = static_label_of(json_member(record, "programs"), false);
    const struct listed_program *busiest = &label.listed[0];
    *verdict = busiest->verdict;
    return verdict_is_named(verdict) && verdict->confidence >= LEAST_CONFIDENCE &&
           !is_bystander(busiest) &&
           busiest->cpu_seconds >= LEAST_SHARE * json_number(record, "cpu_seconds");
}

static void take_record(void *context, json_object *record)
{
    struct harvest *harvest = context;
    struct examples *examples = harvest->examples;
    struct verdict verdict;
    harvest->jobs++;
    if (!is_example_of(record, &verdict)) {
        harvest->unlabelled++;
        return;
    }
    json_object *nodes = json_member(record, "nodes");
    double busiest = 0;
    FOR_JSON_ARRAY (node, nodes)
        busiest = fmax(busiest, json_number(node.value, "cpu_seconds"));
    AUTO_FREE char *job =
        xprintf("%s %.0f", json_text(record, "cluster"), json_number(record, "job"));
    size_t before = examples->count;
    FOR_JSON_ARRAY (node, nodes) {
        if (json_number(node.value, "cpu_seconds") < LEAST_NODE_SHARE * busiest)
            continue;
        struct features features = features_from_json(json_member(node.value, "features"));
        if (!features.count)
            continue;
        examples_add(examples, verdict.label, "", job, features);
        uint32_t application = examples->items[examples->count - 1].sample.application;
        SET_TEXT(examples->applications[application].category, verdict.category);
    }
    harvest->unmeasured += examples->count == before;
}

int examples_from_archive(struct examples *examples, struct call *call)
{
    struct harvest harvest = {.examples = examples};
    int status = read_archives(call, take_record, &harvest);
    if (harvest.jobs || status == EXIT_OK)
        say("%zu jobs in the archive; left out %zu without one clear static label and %zu too "
            "short",
            harvest.jobs, harvest.unlabelled, harvest.unmeasured);
    return status;
}
