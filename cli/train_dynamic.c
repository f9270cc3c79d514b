#include <string.h>

#include "cli/examples.h"

static void describe(const struct dynamic_model *model, const char *path)
{
    say("%s: %zu applications, from %zu runs with %zu metrics", path, model->application_count,
        model->sample_count, model->metric_count);
}

/* One series that lacks a column would otherwise cost the model that metric without a word. */
static void name_unused_metrics(const struct dynamic_model *model, const struct examples *examples)
{
    AUTO_JSON json_object *named = json_object_new_object();
    for (size_t m = 0; m < model->metric_count; m++)
        json_add_object(named, model->metrics[m].name);
    for (size_t i = 0; i < examples->count; i++) {
        const struct features *features = &examples->items[i].features;
        for (size_t m = 0; m < features->count; m++) {
            if (json_member(named, features->metrics[m].name))
                continue;
            json_add_object(named, features->metrics[m].name);
            say("left out the metric %s, which some runs lack", features->metrics[m].name);
        }
    }
}

static int run(struct call *call)
{
    if (!call->output)
        return wrong_call(call, "name the model to write with -o");
    if (!call->from_archive && (call->operands.count != 1 || call->archives.count))
        return wrong_call(call, "name one index, or use --from-archive");
    AUTO(examples_free) struct examples examples = {0};
    int status = call->from_archive
                     ? examples_from_archive(&examples, call)
                     : examples_from_index(&examples, call->operands.items[0], call->settings.trim);
    if (status != EXIT_OK && !examples.count)
        return status;
    for (size_t i = 0; i < examples.application_count; i++)
        for (size_t k = 0; k < call->category_count; k++)
            if (strcmp(examples.applications[i].label, call->categories[k].label) == 0)
                examples.applications[i] = call->categories[k];

    struct error err;
    AUTO(dynamic_trained_free) struct dynamic_model model;
    if (dynamic_train(&model, &examples, call->from_archive ? "sampler" : "index", call->seed,
                      &err) < 0) {
        say("%s: %s", call->from_archive ? "the archive" : call->operands.items[0], err.text);
        return EXIT_FAILED;
    }
    if (call->starter)
        dynamic_make_starter(&model);
    name_unused_metrics(&model, &examples);
    if (dynamic_model_save(&model, call->output, &err) < 0)
        return failure(&err);
    describe(&model, call->output);
    return status;
}

const struct command TRAIN_DYNAMIC_COMMAND = {
    .name = "train dynamic",
    .summary = "learn how applications behave, from series or from the site's own jobs",
    .help =
        "Usage: jobident train dynamic INDEX.csv -o MODEL\n"
        "       jobident train dynamic --from-archive [--archive DIR...] -o MODEL\n"
        "An index has the columns file, label, input and job; its paths are relative to it.\n\n"
        "  -o, --output MODEL     the file to write; the next job's epilog uses a replaced model\n"
        "  --from-archive         learn from past jobs, labelled by their static labels\n"
        "  --archive DIR...       in place of the setting archive_dir\n"
        "  --category APP=CAT     such as john=cracker\n"
        "  --starter              for other machines: more cautious, and never names the unwanted\n"
        "  --seed N               the same seed and runs give the same model\n\n"
        "Example: jobident train dynamic --from-archive -o /etc/jobident/dynamic.model\n",
    .options = OPTION_OUTPUT | OPTION_SEED | OPTION_CATEGORY | OPTION_FROM_ARCHIVE |
               OPTION_ARCHIVE | OPTION_STARTER,
    .run = run,
};
