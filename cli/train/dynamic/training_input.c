#include "cli/train/dynamic/training_input.h"

#include <string.h>

#include "cli/train/dynamic/from_archive.h"
#include "cli/train/dynamic/from_index.h"
#include "cli/train/static/namesakes.h"
#include "common/base/text.h"
#include "common/os/install_paths.h"

static struct static_model open_or_empty(const char *path)
{
    struct static_model model;
    struct error ignored;
    if (static_model_open(&model, path, &ignored) == 0)
        return model;
    static_model_close(&model);
    return (struct static_model){0};
}

static int take_max_runs(struct training_set *set, const struct call *call)
{
    enum { MAX_DIGITS = 9, MIN_RUNS = 2 };
    const char *text = option_value(call, "max-runs");
    if (!text)
        return EXIT_OK;
    set->max_runs = strtoul(text, NULL, 10);
    if (text[strspn(text, "0123456789")] || strlen(text) > MAX_DIGITS || set->max_runs < MIN_RUNS)
        return wrong_call(call, "--max-runs needs a whole number from 2 to 999999999, not \"%s\"",
                          text);
    return EXIT_OK;
}

int training_set_prepare(struct training_set *set, struct call *call)
{
    if (!call->from_archive && (call->operands.count != 1 || call->archives.count))
        return wrong_call(call, "name one index, or use --from-archive");
    if (take_max_runs(set, call) != EXIT_OK)
        return EXIT_USAGE;
    struct error err;
    if (training_child_begin(&set->child, &call->settings, &err) < 0)
        return failure(&err);
    set->shipped_model = open_or_empty(installed_data("static.model").text);
    set->site_model = open_or_empty(call->settings.static_model.text);
    set->origin = call->from_archive ? "the archive" : call->operands.items[0];
    if (!call->from_archive)
        return index_allow_files(set, set->origin);
    set->archive_status = training_set_from_archive(set, call);
    return EXIT_OK;
}

static void take_given_categories(struct labelled_runs *runs, const struct call *call)
{
    for (size_t i = 0; i < runs->application_count; i++)
        for (size_t k = 0; k < call->category_count; k++)
            if (is_same_name(runs->applications[i].label, call->categories[k].label))
                SET_TEXT(runs->applications[i].category, call->categories[k].category);
}

static void limit_runs(struct training_set *set, uint64_t seed)
{
    print_stderr("left out %zu of the %zu runs, since --max-runs is %zu",
                 set->runs.count - set->max_runs, set->runs.count, set->max_runs);
    AUTO_FREE bool *chosen = runs_choose_fairly(&set->runs, NULL, set->max_runs, seed);
    AUTO(runs_free) struct labelled_runs all = set->runs;
    set->runs = runs_select(&all, chosen, NULL);
}

int training_set_read(struct training_set *set, const struct call *call)
{
    int status = call->from_archive
                     ? set->archive_status
                     : training_set_from_index(set, set->origin, call->settings.trim);
    if (set->max_runs && set->runs.count > set->max_runs)
        limit_runs(set, call->seed);
    take_given_categories(&set->runs, call);
    return status;
}
