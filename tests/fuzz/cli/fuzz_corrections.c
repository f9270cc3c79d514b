/* The input's first line is a record of the archive, and the others are corrections_file. */
#include "cli/annotator/relabelling.h"
#include "cli/correct/print_correction.h"
#include "cli/explain/explanation_json.h"
#include "cli/explain/long_lists/important.h"
#include "cli/explain/print_run.h"
#include "cli/purge/archive_line_json.h"
#include "cli/train/static/corrected.h"
#include "tests/fuzz/record.h"

MUTATE_AS_JSON

static void explain_without_models(const struct job_record *record)
{
    AUTO_FREE struct program_explanation *programs =
        xcalloc(record->program_count, sizeof *programs);
    AUTO_FREE struct node_explanation *nodes = xcalloc(record->node_count, sizeof *nodes);
    AUTO_FREE bool *is_program_shown = important_programs(record, false);
    AUTO_FREE bool *is_node_shown = important_nodes(record, false);
    struct run_explanation explanation = {.record = record,
                                          .static_model = "",
                                          .dynamic_model = "",
                                          .programs = programs,
                                          .nodes = nodes,
                                          .is_program_shown = is_program_shown,
                                          .is_node_shown = is_node_shown};
    print_run_explanation(&explanation);
    print_run_explanation_json(&explanation);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct static_model programs;
    static struct dynamic_model behaviours;
    static struct call call;
    struct error err;
    if (!programs.file.map)
        REQUIRE(static_model_open(&programs, FROZEN "static.model", &err) == 0 &&
                dynamic_model_open(&behaviours, FROZEN "dynamic.model", &err) == 0);
    AUTO_FREE char *text = fuzz_text(data, size);
    char *rest = strchrnul(text, '\n');
    call.settings.corrections_file = fuzz_file("corrections.jsonl", rest, strlen(rest));
    *rest = '\0';
    AUTO(record_free) struct job_record record = record_from_archive_line(text, true);
    AUTO(relabeller_close) struct relabeller relabeller;
    if (relabeller_open(&relabeller, &call.settings, &err) < 0 ||
        json_check_format(record.original, 1, &err) < 0)
        return 0;

    AUTO(training_free) struct static_training training = {0};
    AUTO(corpus_free) struct corpus corpus = {0};
    training_correct(&training, &corpus, &relabeller.corrections, &call);
    for (size_t i = 0; i < training.application_count; i++)
        REQUIRE(application_is_sound(&training.applications[i]));
    for (size_t i = 0; i < relabeller.corrections.count; i++)
        print_correction(&relabeller.corrections.items[i], "");

    relabeller.static_model = &programs;
    relabeller.dynamic_model = &behaviours;
    AUTO(record_free) struct job_record revised = {0}, again = {0};
    bool is_revised = relabel_record(&relabeller, &record, "", &revised);
    /* The commands see a record only after it has been written to the archive and read again. */
    AUTO(record_free) struct job_record stored = record_copy(is_revised ? &revised : &record);
    explain_without_models(&stored);
    if (!is_revised)
        return 0;
    AUTO_JSON json_object *written = record_to_json(&revised);
    fuzz_read_record(NULL, written);
    REQUIRE(!relabel_record(&relabeller, &stored, "", &again));
    return 0;
}
