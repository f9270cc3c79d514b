#include "cli/train/dynamic/model_comparison.h"

#include <string.h>

#include "common/base/alloc.h"
#include "common/learn/folds.h"
#include "common/progress/progress.h"

static int by_job_and_user(const void *a, const void *b)
{
    const struct labelled_run *p = a, *q = b;
    uint64_t x = (uint64_t)p->job << 32 | p->input, y = (uint64_t)q->job << 32 | q->input;
    return (x > y) - (x < y);
}

size_t count_outdated(const struct training_set *set, const struct labelled_runs *known)
{
    if (!known->count)
        return 0;
    /* Here a run's `application` is the hash of its label, as in the set's jobs. */
    AUTO_FREE struct labelled_run *learnt = xcopy(known->all, known->count, sizeof *learnt);
    for (size_t i = 0; i < known->count; i++)
        learnt[i].application = run_name_hash(known->applications[learnt[i].application].label);
    qsort(learnt, known->count, sizeof *learnt, by_job_and_user);
    AUTO_FREE bool *is_outdated = xcalloc(known->count, sizeof *is_outdated);
    for (const struct labelled_run *job = set->jobs; job < set->jobs + set->job_count; job++) {
        const struct labelled_run *run =
            bsearch(job, learnt, known->count, sizeof *learnt, by_job_and_user);
        while (run && run > learnt && by_job_and_user(run - 1, job) == 0)
            run--;
        for (; run && run < learnt + known->count && by_job_and_user(run, job) == 0; run++)
            is_outdated[run - learnt] |= run->application != job->application;
    }
    size_t count = 0;
    for (size_t i = 0; i < known->count; i++)
        count += is_outdated[i];
    return count;
}

static uint32_t *deal(const struct labelled_runs *runs, const struct labelled_runs *known,
                      uint64_t seed)
{
    AUTO(text_map_free) struct text_map known_jobs = {0}, known_users = {0};
    for (size_t i = 0; i < known->count; i++) {
        text_map_add(&known_jobs, path_of("%x", known->all[i].job).text);
        text_map_add(&known_users, path_of("%x", known->all[i].input).text);
    }
    uint32_t *folds = runs_folds(runs, seed);
    AUTO_FREE uint32_t *by_user = runs_input_folds(runs);
    for (size_t i = 0; i < runs->count; i++) {
        if (text_map_find(&known_jobs, path_of("%x", runs->all[i].job).text))
            folds[i] = NO_FOLD;
        else if (by_user[i] != NO_FOLD &&
                 !text_map_find(&known_users, path_of("%x", runs->all[i].input).text))
            folds[i] = by_user[i];
    }
    return folds;
}

/* An answer's confidence says whether the model names it. Returns their number. */
static size_t fill_answers(const struct dynamic_model *model, const struct labelled_runs *runs,
                           const bool *tested, struct guess *answers)
{
    size_t count = dynamic_guess_for_runs(model, runs, tested, answers);
    for (size_t i = 0; i < count; i++)
        answers[i].confidence = answers[i].confidence >= model->rules.threshold;
    return count;
}

struct model_comparison compare_models(const struct training_set *set,
                                       const struct dynamic_options *method_options,
                                       const struct dynamic_model *trained,
                                       const struct dynamic_model *live)
{
    const struct labelled_runs *runs = &set->runs;
    bool is_usable =
        strcmp(live->rules.source, set->source) == 0 || strcmp(live->rules.source, "index") == 0;
    const struct dynamic_model *rival = is_usable ? live : &(struct dynamic_model){0};
    AUTO_FREE uint32_t *folds = deal(runs, &rival->runs, method_options->seed);
    AUTO_FREE struct guess *theirs = xcalloc(runs->count, sizeof *theirs);
    AUTO_FREE struct guess *ours = xcalloc(runs->count, sizeof *ours);
    AUTO_FREE bool *scored = runs_choose_tested(runs, folds, method_options->seed);
    AUTO_FREE bool *chosen = xcalloc(runs->count, sizeof *chosen);
    AUTO_FREE bool *tested = xcalloc(runs->count, sizeof *tested);
    struct dynamic_options options = *method_options;
    options.calibrated = runs->count > MAX_SMALL_TRAINING ? trained : NULL;
    options.watcher = (struct forest_watcher){0};
    struct progress progress = progress_begin("scoring the new model", "folds", FOLDS);
    size_t count = 0;
    for (uint32_t fold = 0; fold < FOLDS; fold++, progress_add(&progress, 1)) {
        for (size_t i = 0; i < runs->count; i++) {
            chosen[i] = folds[i] != fold;
            tested[i] = !chosen[i] && scored[i];
        }
        if (!memchr(tested, true, runs->count))
            continue;
        /* With too few applications left, it is empty and names nothing. */
        struct error ignored;
        AUTO(dynamic_model_close) struct dynamic_model model;
        dynamic_train(&model, runs, chosen, &options, &ignored);
        fill_answers(rival, runs, tested, theirs + count);
        count += fill_answers(&model, runs, tested, ours + count);
    }
    uint32_t unknown = (uint32_t)runs->application_count;
    return (struct model_comparison){count, threshold_scores_at(theirs, count, unknown, 1).macro_f1,
                                     threshold_scores_at(ours, count, unknown, 1).macro_f1};
}
