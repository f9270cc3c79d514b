#include "cli/train/evaluate/protocols.h"

#include <string.h>

#include "common/base/alloc.h"
#include "common/learn/folds.h"
#include "common/progress/progress.h"

const char *const PROTOCOL_NAMES[PROTOCOLS] = {"full-data",          "unseen-input",
                                               "unseen-application", "unwanted",
                                               "only-unseen-input",  "only-unseen-application"};

static const char *const OBSTACLES[PROTOCOLS] = {
    [FULL_DATA] = "it needs several jobs of two applications",
    [UNSEEN_INPUT] = "it needs an application with two inputs",
    [UNSEEN_APPLICATION] = "it needs three applications",
    [UNWANTED] = "it needs a miner or cracker, and two other applications; see --category",
    [ONLY_UNSEEN_INPUT] = "it needs an application with two inputs",
    [ONLY_UNSEEN_APPLICATION] = "it needs three applications",
};

struct experiment {
    const struct labelled_runs *runs;
    const struct dynamic_options *method_options;
    bool kept_are_unknown;
    uint32_t *kept_in; /* for each run, the round in which it is kept from training, or NO_FOLD */
    uint32_t *folds;
    struct guess *guesses;
    size_t count, trainings;
};

static void experiment_free(struct experiment *experiment)
{
    free(experiment->kept_in);
    free(experiment->folds);
    free(experiment->guesses);
}

static uint32_t *plan_rounds(enum protocol protocol, const struct labelled_runs *runs)
{
    if (protocol == UNSEEN_INPUT || protocol == ONLY_UNSEEN_INPUT)
        return runs_input_folds(runs);
    uint32_t *rounds = xcalloc(runs->count, sizeof *rounds);
    for (size_t i = 0; i < runs->count; i++) {
        uint32_t application = runs->all[i].application;
        bool is_unwanted = category_is_unwanted(runs->applications[application].category);
        uint32_t group = runs->count > MAX_SMALL_TRAINING ? application % FOLDS : application;
        rounds[i] = protocol == FULL_DATA  ? NO_FOLD
                    : protocol != UNWANTED ? group
                    : is_unwanted          ? 0
                                           : NO_FOLD;
    }
    return rounds;
}

/* Tests on a fold, or with NO_FOLD on the runs that the round keeps from training. */
static void train_and_test(struct experiment *experiment, uint32_t round, uint32_t fold)
{
    const struct labelled_runs *runs = experiment->runs;
    AUTO_FREE bool *trained = xcalloc(runs->count, sizeof *trained);
    AUTO_FREE uint32_t *held_out = xcalloc(runs->count, sizeof *held_out);
    for (size_t i = 0; i < runs->count; i++) {
        bool is_kept = experiment->kept_in[i] == round;
        bool is_held_out = fold == NO_FOLD ? is_kept : experiment->folds[i] == fold;
        held_out[i] = is_held_out ? 0 : NO_FOLD;
        trained[i] = !is_held_out && !is_kept;
    }
    AUTO_FREE bool *tested = runs_choose_tested(runs, held_out, experiment->method_options->seed);
    struct error ignored;
    AUTO(dynamic_model_close) struct dynamic_model model = {0};
    if (!memchr(tested, true, runs->count) ||
        dynamic_train(&model, runs, trained, experiment->method_options, &ignored) < 0)
        return;
    experiment->trainings++;
    AUTO_FREE struct guess *guesses = xcalloc(runs->count, sizeof *guesses);
    dynamic_guess_for_runs(&model, runs, tested, guesses);
    for (size_t i = 0, next = 0; i < runs->count; i++) {
        if (!tested[i])
            continue;
        struct guess *guess = APPEND(experiment->guesses, experiment->count);
        *guess = guesses[next++];
        if (experiment->kept_are_unknown && experiment->kept_in[i] == round)
            guess->truth = (uint32_t)runs->application_count;
    }
}

static bool has_round(const struct experiment *experiment, uint32_t round)
{
    for (size_t i = 0; i < experiment->runs->count; i++)
        if (experiment->kept_in[i] == round)
            return true;
    return false;
}

static void add_to_mean(struct threshold_scores *mean, struct threshold_scores one, size_t before)
{
    double weight = 1 / ((double)before + 1);
    mean->f_score += weight * (one.f_score - mean->f_score);
    mean->macro_f1 += weight * (one.macro_f1 - mean->macro_f1);
    mean->named += weight * (one.named - mean->named);
    mean->right_of_named += weight * (one.right_of_named - mean->right_of_named);
    mean->unknown_recall += weight * (one.unknown_recall - mean->unknown_recall);
}

/* Uses up the guesses. */
static void score(struct experiment *experiment, struct protocol_result *result, size_t *scored)
{
    for (int step = 0; experiment->count && step < THRESHOLDS; step++)
        add_to_mean(&result->curve[step],
                    threshold_scores_at(experiment->guesses, experiment->count,
                                        (uint32_t)experiment->runs->application_count,
                                        threshold_at(step)),
                    *scored);
    *scored += experiment->count > 0;
    experiment->count = 0;
}

struct protocol_result run_protocol(enum protocol protocol, const struct labelled_runs *runs,
                                    const struct dynamic_options *method_options)
{
    AUTO(experiment_free)
    struct experiment experiment = {
        .runs = runs,
        .method_options = method_options,
        .kept_are_unknown = protocol != UNSEEN_INPUT && protocol != ONLY_UNSEEN_INPUT,
        .kept_in = plan_rounds(protocol, runs),
        .folds = runs_folds(runs, method_options->seed),
    };
    struct protocol_result result = {0};
    bool is_in_folds = protocol <= UNSEEN_APPLICATION;
    AUTO_FREE uint32_t *rounds = NULL;
    size_t round_count = 0, scored = 0, folds = is_in_folds ? FOLDS : 1;
    for (uint32_t round = 0; round < FOLDS || round < runs->application_count; round++)
        if (protocol == FULL_DATA ? round == 0 : has_round(&experiment, round))
            *APPEND(rounds, round_count) = round;
    struct progress progress =
        progress_begin(PROTOCOL_NAMES[protocol], "trainings", round_count * folds);
    for (size_t i = 0; i < round_count; i++) {
        for (uint32_t fold = 0; fold < folds; fold++, progress_add(&progress, 1))
            train_and_test(&experiment, rounds[i], is_in_folds ? fold : NO_FOLD);
        if (is_in_folds)
            score(&experiment, &result, &scored);
    }
    score(&experiment, &result, &scored);
    result.trainings = experiment.trainings;
    result.obstacle = scored ? NULL : OBSTACLES[protocol];
    return result;
}
