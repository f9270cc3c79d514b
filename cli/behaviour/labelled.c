#include "cli/behaviour/labelled.h"

#include <string.h>

#include "common/base/text.h"
#include "common/classify/static_model.h"

int recipe_of_call(const struct call *call, struct recipe *recipe)
{
    static const char *const KINDS[] = {[DECISION_TREE] = "decision-tree",
                                        [RANDOM_FOREST] = "random-forest",
                                        [EXTRA_TREES] = "extra-trees"};
    *recipe = (struct recipe){call->paper ? DYNAMIC_PAPER : DYNAMIC_DEFAULT, RANDOM_FOREST,
                              .seed = call->seed};
    if (!call->classifier)
        return EXIT_OK;
    if (!call->paper)
        return wrong_call(call, "--classifier needs --method paper");
    for (recipe->kind = 0; recipe->kind < COUNT(KINDS); recipe->kind++)
        if (strcmp(call->classifier, KINDS[recipe->kind]) == 0)
            return EXIT_OK;
    return wrong_call(call,
                      "--classifier needs random-forest, extra-trees or decision-tree, not \"%s\"",
                      call->classifier);
}

static void take_categories(struct runs *runs, const struct application *known, size_t count,
                            bool overrides)
{
    for (struct application *own = runs->applications;
         own < runs->applications + runs->application_count; own++)
        for (size_t k = 0; k < count; k++)
            if (strcmp(own->label, known[k].label) == 0 && (overrides || !own->category[0]))
                *own = known[k];
}

int labelled_read(struct labelled *labelled, struct call *call)
{
    if (!call->from_archive && (call->operands.count != 1 || call->archives.count))
        return wrong_call(call, "name one index, or use --from-archive");
    labelled->origin = call->from_archive ? "the archive" : call->operands.items[0];
    int status = call->from_archive
                     ? labelled_from_archive(labelled, call)
                     : labelled_from_index(labelled, labelled->origin, call->settings.trim);
    struct error ignored;
    AUTO(static_model_close) struct static_model programs;
    if (static_model_open(&programs, call->settings.static_model.text, &ignored) == 0)
        take_categories(&labelled->runs, programs.applications, programs.application_count, false);
    take_categories(&labelled->runs, call->categories, call->category_count, true);
    return status;
}

void labelled_free(struct labelled *labelled)
{
    runs_free(&labelled->runs);
    free(labelled->unlabelled);
}
