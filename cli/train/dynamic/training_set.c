#include "cli/train/dynamic/training_set.h"

#include <string.h>

#include "common/base/scope.h"

int dynamic_options_of_call(const struct call *call, struct dynamic_options *method_options)
{
    static const char *const KINDS[] = {[DECISION_TREE] = "decision-tree",
                                        [RANDOM_FOREST] = "random-forest",
                                        [EXTRA_TREES] = "extra-trees"};
    *method_options =
        (struct dynamic_options){call->paper ? DYNAMIC_PAPER : DYNAMIC_DEFAULT, RANDOM_FOREST,
                                 .seed = call->seed, .ignores_code = call->metrics_only};
    if (!call->classifier)
        return EXIT_OK;
    if (!call->paper)
        return wrong_call(call, "--classifier needs --method paper");
    for (method_options->kind = 0; method_options->kind < COUNT(KINDS); method_options->kind++)
        if (strcmp(call->classifier, KINDS[method_options->kind]) == 0)
            return EXIT_OK;
    return wrong_call(call,
                      "--classifier needs random-forest, extra-trees or decision-tree, not \"%s\"",
                      call->classifier);
}

static void count_tree(void *progress)
{
    progress_add(progress, 1);
}

struct forest_watcher watcher_for_progress(struct progress *progress)
{
    return (struct forest_watcher){count_tree, progress};
}

void training_set_free(struct training_set *set)
{
    runs_free(&set->runs);
    free(set->jobs);
    static_model_close(&set->shipped_model);
    static_model_close(&set->site_model);
    training_summary_free(&set->summary);
    training_child_end(&set->child);
}
