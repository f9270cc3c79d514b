#include "common/classify/train/static_train.h"

#include <string.h>

#include "common/base/alloc.h"
#include "common/base/random.h"
#include "common/classify/train/static_paper_train.h"
#include "common/os/parallel.h"

static const double THRESHOLD = 0.5;

enum {
    PRETENCES = NEW_APPLICATION + 1,
    TRIALS_PER_APPLICATION =
        24, /* known files, so that a toolbox of hundreds doesn't rule the judge */
    MAX_TRIED_FILES = 5000,
    MIN_OUTCOMES = 200, /* of right matches, and of wrong ones */
    JUDGE_TREES = 200,
    JUDGE_LEAF = 5,
    MAX_PAPER_SAMPLES = 10000,
};

/* Counts the applications that have each token, for the model and for each of its known files. */
static void find_spreads(struct static_model *model, struct known_file *known_files)
{
    const uint64_t *pairs = model->index;
    /* Where the token ends that each application was last counted for. */
    AUTO_FREE size_t *counted_until = xcalloc(model->application_count, sizeof *counted_until);
    /* Each sketch's tokens come in their order, so it is enough to count them. */
    AUTO_FREE size_t *filled = xcalloc(model->known_file_count * TOKEN_SETS, sizeof *filled);
    uint32_t *tokens = NULL;
    uint8_t *spreads = NULL;
    size_t token_count = 0, spread_count = 0;
    for (size_t start = 0, end = 0; start < model->index_count; start = end) {
        while (end < model->index_count && pairs[end] >> 32 == pairs[start] >> 32)
            end++;
        uint8_t spread = 0;
        for (size_t i = start; i < end; i++) {
            uint32_t application = known_files[(uint32_t)pairs[i] / TOKEN_SETS].application;
            if (counted_until[application] != end && spread < UINT8_MAX)
                spread++;
            counted_until[application] = end;
        }
        for (size_t i = start; i < end; i++) {
            uint32_t holder = (uint32_t)pairs[i];
            known_files[holder / TOKEN_SETS].spread[holder % TOKEN_SETS][filled[holder]++] = spread;
        }
        if (spread > 1) {
            *APPEND(tokens, token_count) = (uint32_t)(pairs[start] >> 32);
            *APPEND(spreads, spread_count) = spread;
        }
    }
    model->shared = (struct token_list){tokens, token_count};
    model->shared_spread = spreads;
}

/* The judge learns from what the model would have said of its own known files, had each been a new
 * version, a new program of a known application, or of an unknown application. */
struct trials {
    const struct static_model *model;
    size_t *known_files;
    float (*inputs)[JUDGE_INPUTS];
    enum outcome { NO_MATCH, WRONG, RIGHT } * outcomes;
};

static void run_trial(void *context, size_t index)
{
    struct trials *trials = context;
    const struct known_file *query =
        &trials->model->known_files[trials->known_files[index / PRETENCES]];
    struct holdout holdout = {query, index % PRETENCES};
    AUTO_FREE struct match *matches = static_match(trials->model, &query->fingerprint, &holdout);
    if (!matches[0].known_file)
        return;
    static_judge_inputs(&query->fingerprint, matches, trials->inputs[index]);
    bool right = matches[0].known_file->application == query->application;
    /* A wrong match is mostly the one that NEW_APPLICATION finds too, and counts once. */
    if (right || holdout.kind == NEW_APPLICATION)
        trials->outcomes[index] = right ? RIGHT : WRONG;
}

static size_t choose_samples(const struct static_model *model, uint64_t seed, size_t *chosen)
{
    AUTO_FREE size_t *taken = xcalloc(model->application_count, sizeof *taken);
    struct random random = {seed};
    for (size_t i = 0; i < model->known_file_count; i++) {
        size_t place = random_below(&random, i + 1);
        chosen[i] = chosen[place];
        chosen[place] = i;
    }
    size_t count = 0;
    for (size_t i = 0; i < model->known_file_count && count < MAX_TRIED_FILES; i++)
        if (taken[model->known_files[chosen[i]].application]++ < TRIALS_PER_APPLICATION)
            chosen[count++] = chosen[i];
    return count;
}

static bool train_judge(struct static_model *model, uint64_t seed, struct training_details *details)
{
    AUTO_FREE size_t *known_files = xcalloc(model->known_file_count, sizeof *known_files);
    size_t count = choose_samples(model, seed, known_files) * PRETENCES;
    AUTO_FREE float(*inputs)[JUDGE_INPUTS] = xcalloc(count, sizeof *inputs);
    AUTO_FREE enum outcome *outcomes = xcalloc(count, sizeof *outcomes);
    parallel_for(count, 0, run_trial, &(struct trials){model, known_files, inputs, outcomes});

    AUTO_FREE uint32_t *labels = xcalloc(count, sizeof *labels);
    size_t rows = 0, right = 0;
    for (size_t i = 0; i < count; i++) {
        if (outcomes[i] == NO_MATCH)
            continue;
        memmove(inputs[rows], inputs[i], sizeof *inputs);
        labels[rows] = outcomes[i] == RIGHT;
        right += labels[rows++];
    }
    if (right < MIN_OUTCOMES || rows - right < MIN_OUTCOMES)
        return false;
    struct dataset data = {rows, JUDGE_INPUTS, 2, *inputs, labels};
    details->options = (struct forest_options){.kind = EXTRA_TREES,
                                               .trees = JUDGE_TREES,
                                               .min_leaf = JUDGE_LEAF,
                                               .balanced = true,
                                               .seed = seed};
    model->forest = forest_train(&data, &details->options, details->importances);
    return true;
}

int static_train(struct static_model *model, const struct static_training *training,
                 struct training_details *details, struct error *err)
{
    *model = (struct static_model){
        .rules = {METHOD_DEFAULT, THRESHOLD},
        .applications = training->applications,
        .application_count = training->application_count,
        .known_files = training->known_files,
        .known_file_count = training->known_file_count,
        .toolchain = training->toolchain,
    };
    static_model_make_index(model);
    find_spreads(model, training->known_files);
    if (training->method == METHOD_PAPER) {
        if (model->known_file_count > MAX_PAPER_SAMPLES)
            return fail(
                err, "the paper's method compares every pair of executables, and takes %d at most",
                MAX_PAPER_SAMPLES);
        paper_train(model, training->seed, details);
        return 0;
    }
    if (!training->borrows_judge && model->application_count >= MIN_JUDGE_APPLICATIONS &&
        train_judge(model, training->seed, details))
        return 0;
    if (!training->spare_judge)
        return fail(err,
                    "without a base model, training needs %d applications, most of them in "
                    "several versions",
                    MIN_JUDGE_APPLICATIONS);
    model->forest = forest_copy(training->spare_judge);
    return 0;
}

void static_trained_free(struct static_model *model)
{
    free((void *)model->index);
    free((void *)model->shared.tokens);
    free((void *)model->shared_spread);
    forest_free(&model->forest);
}
