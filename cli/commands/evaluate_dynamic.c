#include <string.h>

#include "cli/train/dynamic/categories.h"
#include "cli/train/dynamic/training_input.h"
#include "cli/train/evaluate/dynamic_evaluation_json.h"
#include "cli/train/evaluate/dynamic_table.h"
#include "common/classify/dynamic/dynamic_metrics.h"
#include "common/learn/folds.h"

static int choose_protocols(const struct call *call, bool chosen[PROTOCOLS])
{
    for (enum protocol protocol = 0; protocol < PROTOCOLS; protocol++)
        chosen[protocol] = !call->protocols.count;
    for (size_t i = 0; i < call->protocols.count; i++) {
        enum protocol protocol = 0;
        while (protocol < PROTOCOLS &&
               strcmp(call->protocols.items[i], PROTOCOL_NAMES[protocol]) != 0)
            protocol++;
        if (protocol == PROTOCOLS)
            return wrong_call(call, "there is no protocol \"%s\"", call->protocols.items[i]);
        chosen[protocol] = true;
    }
    return EXIT_OK;
}

struct evaluation_work {
    const struct call *call;
    struct dynamic_options method_options;
    struct training_set *set;
    struct dynamic_evaluation evaluation;
};

/* Returns whether any could be run. */
static bool run_protocols(struct evaluation_work *work)
{
    struct dynamic_evaluation *evaluation = &work->evaluation;
    double unseen[THRESHOLDS] = {0};
    int unseen_count = 0;
    bool any = false;
    for (enum protocol protocol = 0; protocol < PROTOCOLS; protocol++) {
        if (!evaluation->was_asked_for[protocol])
            continue;
        if (work->set->child.has_terminal)
            print_stderr("testing %s", PROTOCOL_NAMES[protocol]);
        struct protocol_result *result = &evaluation->results[protocol];
        *result = run_protocol(protocol, &work->set->runs, &work->method_options);
        any |= !result->obstacle;
        if (result->obstacle || (protocol != UNSEEN_INPUT && protocol != UNSEEN_APPLICATION))
            continue;
        unseen_count++;
        for (int step = 0; step < THRESHOLDS; step++)
            unseen[step] += result->curve[step].f_score;
    }
    if (unseen_count == 2)
        evaluation->best_threshold = SOME_NUMBER(threshold_at(best_step(unseen)));
    if (work->method_options.method == DYNAMIC_DEFAULT)
        evaluation->threshold = SOME_NUMBER(DEFAULT_THRESHOLD);
    return any;
}

static void print_evaluation(const struct evaluation_work *work)
{
    const struct call *call = work->call;
    const struct labelled_runs *runs = &work->set->runs;
    AUTO(importance_free)
    struct importance importance = importance_of(runs, work->method_options.seed);
    AUTO_FREE uint32_t *folds = runs_folds(runs, work->method_options.seed);
    AUTO_FREE uint32_t *input_folds = runs_input_folds(runs);
    struct dynamic_evaluation evaluation = work->evaluation;
    evaluation.method = call->paper ? "paper" : call->metrics_only ? "metrics" : "default";
    evaluation.classifier = call->classifier ?: call->paper ? "random-forest" : "extra-trees";
    evaluation.runs = runs->count;
    evaluation.applications = runs->application_count;
    evaluation.importance = &importance;
    evaluation.folds = folds;
    evaluation.input_folds = input_folds;
    if (call->json)
        dynamic_evaluation_print_json(&evaluation);
    else
        dynamic_evaluation_print_table(&evaluation);
}

static int evaluate(struct training_child *child, void *context, FILE *answer)
{
    struct evaluation_work *work = context;
    struct training_set *set = work->set;
    int status = training_set_read(set, work->call);
    take_static_categories(set);
    if (status != EXIT_OK && !set->runs.count)
        return status;
    /* The whole set shows most plainly why no part of it could be learnt. */
    struct error err;
    struct progress progress = progress_begin("training", "trees", 0);
    struct dynamic_options options = work->method_options;
    options.watcher = watcher_for_progress(&progress);
    AUTO(dynamic_model_close) struct dynamic_model whole;
    if (dynamic_train(&whole, &set->runs, NULL, &options, &err) < 0) {
        print_stderr("%s: %s", set->origin, err.text);
        return EXIT_FAILED;
    }
    work->evaluation.metrics = whole.runs.metric_count;
    dynamic_model_close(&whole);
    if (set->runs.count > MAX_SMALL_TRAINING)
        print_stderr("with more than %d runs, the applications are left out in %d groups, and each "
                     "model is tested on at most %d runs",
                     MAX_SMALL_TRAINING, FOLDS, MAX_TESTED_RUNS);
    if (!run_protocols(work)) {
        print_stderr("%s: has too few runs for any protocol that was asked for", set->origin);
        status = EXIT_FAILED;
    }
    print_evaluation(work);
    return status;
}

static int run(struct call *call)
{
    AUTO(training_set_free) struct training_set set = {0};
    struct evaluation_work work = {.call = call, .set = &set};
    if (dynamic_options_of_call(call, &work.method_options) != EXIT_OK ||
        choose_protocols(call, work.evaluation.was_asked_for) != EXIT_OK)
        return EXIT_USAGE;
    work.method_options.skips_threshold = true;
    return training_set_prepare(&set, call)
               ?: training_child_run(&set.child, evaluate, &work, NULL);
}

const struct command EVALUATE_DYNAMIC_COMMAND = {
    .name = "evaluate dynamic",
    .summary = "measure how well behaviour tells applications apart",
    .help =
        "Usage: jobident evaluate dynamic INDEX.csv | --from-archive [--archive DIR...]\n"
        "Trains and tests by each protocol, and prints the scores at each threshold. The F-score "
        "is\n"
        "the harmonic mean of mean precision and mean recall. Threshold 0 is the best guess.\n\n"
        "  --protocol NAME      only this one; may be repeated\n"
        "      full-data                5-fold cross-validation, with each job's nodes in one "
        "fold\n"
        "      unseen-input             the same, with one input of each application not trained "
        "on\n"
        "      unseen-application       the same, with one application, which must be unknown\n"
        "      unwanted                 miners and crackers are left out, and must be unknown\n"
        "      only-unseen-input        tests on nothing but the runs that were left out,\n"
        "      only-unseen-application  and so is harder\n"
        "  --method metrics     the default method, but without the runs' code profiles\n"
        "  --method paper       Taxonomist, as published\n"
        "  --classifier KIND    for that: random-forest (the default), extra-trees, decision-tree\n"
        "  --category APP=CAT   such as our-miner=miner\n"
        "  --max-runs N         take at most N runs; for the archive the default is 10000\n"
        "  --seed N             chooses the folds and the trees\n"
        "  --json               the whole report, with each run's folds\n\n"
        "Example: jobident evaluate dynamic runs/index.csv --method paper\n",
    .options = {"json", "seed=", "category==", "from-archive",
                "archive=", "method=", "classifier=", "protocol=", "max-runs="},
    .run = run,
};
