#include <string.h>

#include "cli/train/dynamic/categories.h"
#include "cli/train/dynamic/model_comparison.h"
#include "cli/train/dynamic/training_input.h"
#include "cli/train/model_output.h"
#include "cli/train/static/namesakes.h"
#include "common/base/scope.h"
#include "common/base/text.h"

/* A model that root has tried to open for the child. */
struct older_model {
    struct dynamic_model model; /* all zeros if it could not be opened */
    struct error problem;       /* why it could not, or "" */
};

struct dynamic_work {
    const struct call *call;
    const char *path; /* of the new model */
    struct dynamic_options method_options;
    struct older_model base; /* the one to extend */
    struct older_model live; /* the one at `path`, which the new model has to beat */
    struct training_set set;
    struct dynamic_model model;
};

static void dynamic_work_free(struct dynamic_work *work)
{
    dynamic_model_close(&work->model);
    training_set_free(&work->set);
    dynamic_model_close(&work->live.model);
    dynamic_model_close(&work->base.model);
}

static void open_older_model(struct older_model *older, const char *path)
{
    if (dynamic_model_open(&older->model, path, &older->problem) < 0)
        dynamic_model_close(&older->model);
}

/* One series that lacks a column would otherwise cost the model that metric without a word. */
static void name_lost_metrics(const struct labelled_runs *runs)
{
    for (size_t m = 0; m < runs->metric_count; m++) {
        const char *name = runs->metrics[m].text;
        if (runs_count_having(runs, NULL, m) < runs->count && !metric_is_of_node(name) &&
            !metric_is_of_gpu(name))
            print_stderr("left out the metric %s, which some runs lack", name);
    }
}

static int train(struct dynamic_work *work, struct error *err)
{
    const struct call *call = work->call;
    struct progress progress = progress_begin("training", "trees", 0);
    struct dynamic_options options = work->method_options;
    options.watcher = watcher_for_progress(&progress);
    const struct dynamic_model *base = &work->base.model;
    struct training_set *set = &work->set;
    struct dynamic_model *model = &work->model;
    if (work->base.problem.text[0])
        return fail(err, "%s", work->base.problem.text);
    if (call->extend && call->paper && base->rules.method != DYNAMIC_PAPER)
        return fail(err, "the base model was not trained with --method paper");
    if (call->extend && call->metrics_only && base->rules.method == DYNAMIC_PAPER)
        return fail(err, "the base model was trained with --method paper");
    settle_applications(set, call, &base->runs);
    if ((call->extend
             ? dynamic_extend(model, base, &set->runs, set->max_runs ?: SIZE_MAX, &options, err)
             : dynamic_train(model, &set->runs, NULL, &options, err)) < 0)
        return fail_in(err, set->origin);
    if (!call->extend)
        SET_TEXT(model->rules.source, set->source);
    if (call->starter || base->rules.is_starter)
        dynamic_make_starter(model);
    return 0;
}

static void print_application(const struct labelled_runs *runs, uint32_t application,
                              bool inputs_are_users)
{
    AUTO(text_map_free) struct text_map inputs = {0};
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i++) {
        if (runs->all[i].application != application)
            continue;
        text_map_add(&inputs, path_of("%u", runs->all[i].input).text);
        count++;
    }
    size_t distinct = text_map_count(&inputs);
    print_stderr("learnt %s from %zu run%s of %zu %s%s",
                 application_as_text(&runs->applications[application]).text, count,
                 count == 1 ? "" : "s", distinct, inputs_are_users ? "user" : "input",
                 distinct == 1 ? "" : "s");
}

static void print_code(const struct labelled_runs *runs)
{
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i++)
        count += run_code_is_telling(runs_code(runs, i));
    if (count)
        print_stderr("learnt the code of %zu run%s, and of %zu stranger%s", count,
                     count == 1 ? "" : "s", runs->stranger_count,
                     runs->stranger_count == 1 ? "" : "s");
}

static int print_summary(struct training_child *child, void *context, FILE *answer)
{
    const struct dynamic_work *work = context;
    const struct training_set *set = &work->set;
    const struct dynamic_model *model = &work->model;
    const struct labelled_runs *added = &set->runs;
    for (uint32_t i = 0; i < added->application_count; i++)
        print_application(added, i, work->call->from_archive);
    if (model->runs.application_count > added->application_count)
        print_stderr("kept %zu other applications of the base model",
                     model->runs.application_count - added->application_count);
    size_t offered = work->base.model.runs.count + added->count;
    if (model->runs.count < offered)
        print_stderr("left out %zu of the %zu old and new runs, since --max-runs is %zu",
                     offered - model->runs.count, offered, set->max_runs);
    if (!set->max_runs && model->runs.count > DEFAULT_MAX_RUNS)
        print_stderr("each node compares each job with all %zu runs of this model; --max-runs "
                     "limits their number",
                     model->runs.count);
    if (set->bad_rows)
        print_stderr("skipped %zu of the index's rows, for the reasons above", set->bad_rows);
    name_lost_metrics(added);
    print_code(&model->runs);
    training_summary_say(&set->summary, true);
    print_stderr("%s: %zu applications, from %zu runs with %zu metrics; its threshold is %.2f",
                 work->path, model->runs.application_count, model->runs.count,
                 model->runs.metric_count, model->rules.threshold);
    return EXIT_OK;
}

/* Prints both scores. A starter was recorded on another machine, and so gives way to any model.
 * Code makes a model refuse strangers, which the scores do not show, and so wins a tie. */
static bool beats_live_model(const struct dynamic_work *work)
{
    const struct training_set *set = &work->set;
    const struct dynamic_model *live = &work->live.model;
    if (work->live.problem.text[0])
        print_stderr("no live model to beat: %s", work->live.problem.text);
    size_t outdated = count_outdated(set, &live->runs);
    if (outdated) {
        print_stderr("the live model has learnt from %zu runs whose labels have changed since",
                     outdated);
        return true;
    }
    struct model_comparison comparison =
        compare_models(set, &work->method_options, &work->model, live);
    if (!comparison.runs)
        print_stderr("the live model has learnt from all these jobs");
    else if (live->runs.count)
        print_stderr("macro F1 on %zu held-out runs: new model %.3f, live model %.3f",
                     comparison.runs, comparison.trained, comparison.live);
    else
        print_stderr("macro F1 on %zu held-out runs: new model %.3f", comparison.runs,
                     comparison.trained);
    if (live->rules.is_starter && comparison.trained <= comparison.live)
        print_stderr("the live model is only a starter, so the site's own model replaces it");
    bool wins_tie = comparison.runs && work->model.runs.codes && !live->runs.codes;
    return !live->runs.count || live->rules.is_starter || comparison.trained > comparison.live ||
           (wins_tie && comparison.trained == comparison.live);
}

static bool must_beat_live_model(const struct call *call)
{
    return call->from_archive && !call->force;
}

static int learn(struct training_child *child, void *context, FILE *answer)
{
    struct dynamic_work *work = context;
    int status = training_set_read(&work->set, work->call);
    if (status != EXIT_OK && !work->set.runs.count)
        return status;
    struct error err;
    if (train(work, &err) < 0)
        return failure(&err);
    if (must_beat_live_model(work->call) && !beats_live_model(work)) {
        name_lost_metrics(&work->set.runs);
        print_stderr("%s: kept, since the new model is no better; --force replaces it", work->path);
    } else {
        dynamic_model_write(&work->model, answer);
    }
    return status;
}

static int run(struct call *call)
{
    if (call->extend ? call->from_archive || call->classifier : call->base != NULL)
        return wrong_call(call, "--extend needs an index and takes its classifier from the base "
                                "model, which only it uses");
    AUTO(dynamic_work_free) struct dynamic_work work = {.call = call};
    const struct path *setting = call->from_archive ? &call->settings.dynamic_model : NULL;
    int status = dynamic_options_of_call(call, &work.method_options);
    status = status ?: choose_model_output(call, "dynamic", setting, &work.path);
    status = status ?: training_set_prepare(&work.set, call);
    if (status != EXIT_OK)
        return status;
    if (call->extend)
        open_older_model(&work.base, call->base ?: call->settings.dynamic_model.text);
    if (must_beat_live_model(call))
        open_older_model(&work.live, work.path);
    return training_child_save(&work.set.child, learn, print_summary, &work, work.path);
}

const struct command TRAIN_DYNAMIC_COMMAND = {
    .name = "train dynamic",
    .summary = "learn how applications behave, from series or from the site's own jobs",
    .help =
        "Usage: jobident train dynamic INDEX.csv -o MODEL\n"
        "       jobident train dynamic --from-archive [--archive DIR...] [-o MODEL]\n"
        "An index has the columns file, label, input and job; its paths are relative to it.\n"
        "A series NAME.csv may have its code profile beside it, as NAME.code.json.\n\n"
        "  -o, --output MODEL     the file to write; the next job's epilog uses a replaced model\n"
        "  --from-archive         learn from past jobs, labelled by their static labels. MODEL, "
        "by\n"
        "                         default dynamic_model, is replaced if it is a starter\n"
        "                         or the new one scores better\n"
        "  --force                replace it whatever the scores\n"
        "  --archive DIR...       in place of the setting archive_dir\n"
        "  --max-runs N           learn from at most N runs, shared fairly among applications\n"
        "                         and users. For the archive the default is 10000\n"
        "  --extend [--base M]    add the index's runs to M, or to dynamic_model. With the "
        "paper's\n"
        "                         method, other applications' classifiers stay as they are\n"
        "  --method metrics       the default method, but without the runs' code profiles\n"
        "  --method paper         Taxonomist, as published\n"
        "  --classifier KIND      for that: random-forest (the default), extra-trees, "
        "decision-tree\n"
        "  --category APP=CAT     such as our-miner=miner\n"
        "  --starter              for other machines: more cautious, and raises no flag or alert\n"
        "  --seed N               the same seed and runs give the same model\n\n"
        "Example: jobident train dynamic --from-archive -o /shared/jobident/dynamic.model\n",
    .options = {"output=/o", "seed=", "category==", "from-archive", "archive=", "starter",
                "method=", "classifier=", "extend", "base=", "force", "max-runs="},
    .run = run,
};
