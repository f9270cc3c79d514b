#include <string.h>

#include "cli/software_tree.h"
#include "common/base/install.h"

static void training_free(struct static_training *training)
{
    free(training->applications);
    free(training->samples);
    free((void *)training->toolchain.tokens);
}

static int open_base(const struct call *call, struct static_model *base, struct error *err)
{
    if (call->base && strcmp(call->base, "none") == 0)
        return 0;
    return static_model_open(base, call->base ? call->base : installed_data("static.model").text,
                             err);
}

static int run(struct call *call)
{
    if (!call->operands.count || !call->output)
        return wrong_call(call, "name at least one software tree, and the model to write with -o");
    struct error err;
    AUTO(static_model_close) struct static_model base = {0};
    AUTO(training_free) struct static_training training = {.seed = call->seed};
    if (open_base(call, &base, &err) < 0 ||
        read_toolchains(&call->toolchains, base.toolchain, &training.toolchain, &err) < 0)
        return failure(&err);
    training.spare_judge = base.file.map ? &base.judge : NULL;

    int status = read_software_trees(&call->operands, &training);
    if (!training.sample_count) {
        if (status == EXIT_OK)
            say("%s: no ELF executable lies in APPLICATION/VERSION/ there",
                call->operands.items[0]);
        return EXIT_FAILED;
    }
    copy_categories(training.applications, training.application_count, base.applications,
                    base.application_count);
    copy_categories(training.applications, training.application_count, call->categories,
                    call->category_count);

    AUTO(static_trained_free) struct static_model model;
    if (static_train(&model, &training, &err) < 0 ||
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
        "Usage: jobident train static TREE... -o MODEL\n"
        "Learns from the ELF files in TREE/APPLICATION/VERSION/, at any depth.\n\n"
        "  -o, --output MODEL     the file to write; running agents pick up a replaced model\n"
        "  --category APP=CAT     such as xmrig=miner; miner and cracker are flagged in comments\n"
        "  --toolchain PATH       compilers' and libraries' files, whose strings prove nothing\n"
        "  --base MODEL|none      where toolchain, categories and calibration start from;\n"
        "                         by default the shipped model\n"
        "  --seed N               the same seed and files give the same model\n\n"
        "Example: jobident train static /apps/software -o /etc/jobident/static.model\n",
    .options = OPTION_OUTPUT | OPTION_SEED | OPTION_CATEGORY | OPTION_TOOLCHAIN | OPTION_BASE,
    .run = run,
};
