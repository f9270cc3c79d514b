#include "cli/software/selection.h"

static int run(struct call *call)
{
    if (!call->operands.count || !call->output)
        return wrong_call(call, "name at least one software tree, and the model to write with -o");
    struct error err;
    AUTO(survey_free) struct survey survey = {0};
    if (check_output(call->output, &err) < 0 || survey_begin(&survey, call, &err) < 0)
        return failure(&err);
    int status = survey_read(&survey, call);

    AUTO_FREE bool *chosen = choose_all(&survey);
    if (call->paper)
        require_versions(&survey, PAPER_VERSIONS, chosen);
    drop_copies(&survey, chosen);
    if (!call->paper)
        drop_bundled(&survey, chosen);
    AUTO(training_free) struct static_training training = training_of(&survey, chosen, call);
    if (!training.sample_count) {
        if (survey.count && call->paper)
            say("%s: the paper's method needs applications with three versions",
                call->operands.items[0]);
        else if (status == EXIT_OK)
            say("%s: no ELF executable lies in APPLICATION/VERSION/ there",
                call->operands.items[0]);
        return EXIT_FAILED;
    }
    AUTO(static_trained_free) struct static_model model;
    if (static_train(&model, &training, &(struct static_insight){0}, &err) < 0 ||
        static_model_save(&model, call->output, &err) < 0)
        return failure(&err);
    say("%s: %zu applications, from %zu files", call->output, model.application_count,
        model.sample_count);
    return status;
}

const struct command TRAIN_STATIC_COMMAND = {
    .name = "train static",
    .summary = "learn to recognise the executables of a software tree",
    .help =
        "Usage: jobident train static TREE|FINGERPRINTS... -o MODEL\n"
        "Learns from the ELF files in TREE/APPLICATION/VERSION/, in EasyBuild's and Spack's\n"
        "trees, or from what jobident fingerprint saved.\n\n"
        "  -o, --output MODEL   the file to write; running agents pick up a replaced model\n"
        "  --extend             keep all that the base model knows\n"
        "  --category APP=CAT   miner and cracker are flagged; interpreter and module are joined\n"
        "  --toolchain PATH     compilers' and libraries' files, whose strings prove nothing\n"
        "  --base MODEL|none    gives toolchain, spellings and categories (the shipped model)\n"
        "  --method paper       ssdeep alone, exactly as published\n"
        "  --seed N             the same seed and files give the same model\n\n"
        "Example: jobident train static /apps --extend -o /shared/jobident/static.model\n",
    .options = {"output=/o", "seed=", "category=", "toolchain=", "base=", "method=", "extend"},
    .run = run,
};
