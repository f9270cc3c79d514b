#include "common/classify/dynamic/dynamic_default.h"

#include <math.h>

#include "common/base/alloc.h"
#include "common/classify/dynamic/dynamic_metrics.h"

static const double METRICS_WEIGHT = 1.5, MAX_FOR_METRICS = 2, EXCUSED = 0.6;
/* At the first distance a mix says nothing. Each step from there changes the odds by a factor of e.
 */
static const double MIX_REACH = 0.22, MIX_STEP = 0.05, MAX_FOR_MIX = 2, MAX_AGAINST_MIX = 5;
/* The first counts against every name. The second counts too once the run has many samples of its
 * own code, and half of it at the third number of samples. */
static const double UNCONFIRMED = 1, NEW_CODE = 1, NEW_CODE_SAMPLES = 10;
static const double SHAPES_WEIGHT = 2.8, MAX_SHAPES = 8, MAX_FOR_SHARE = 3, FOREIGN_WEIGHT = 3;

enum { MAX_PROBES = 512 };
static const double PROBES_REFUSED = 0.9, MAX_CAUTION = 3, SAME_PROGRAM = 0.6;

enum { MIN_ACCUSING_SHAPES = 3, MIN_ACCUSING_PLAIN_SHAPES = 4 };
static const double MAX_ACCUSING_DISTANCE = 0.3, MIN_ACCUSING_SHARE = 0.8;

/* Known code with other metrics is most likely a new input or more threads, and so is excused. */
static double for_metrics(double log_odds, const struct code_match *match)
{
    double size = METRICS_WEIGHT * log1p(fabs(log_odds));
    return log_odds > 0 ? fmin(size, MAX_FOR_METRICS)
                        : -size * (1 - EXCUSED * fmin(match->shapes, 1));
}

static double own_samples(const struct run_code *code)
{
    return (double)code->samples * code->own_share;
}

/* Returns how far the run's own code can be trusted to have been seen, from 0 to 1. */
static double own_code_seen(const struct run_code *code)
{
    return own_samples(code) / (own_samples(code) + NEW_CODE_SAMPLES);
}

static double for_mix(const struct code_match *match, const struct run_code *code)
{
    if (isnan(match->mix_distance))
        return 0;
    double steps = (MIX_REACH - match->mix_distance) / MIX_STEP;
    /* The mix of a general library is the same whoever calls it. */
    if (steps > 0)
        return fmin(steps, MAX_FOR_MIX) * code->own_share * own_code_seen(code);
    /* Known shapes in a very different mix are a library that both have linked in. */
    return fmax(steps, -MAX_AGAINST_MIX - match->shapes);
}

static double against_foreign_code(const struct code_match *match, const struct run_code *code)
{
    return FOREIGN_WEIGHT * match->foreign_share * own_code_seen(code);
}

/* One shape can be a simple loop that anybody might write, however much time is spent in it. */
static double for_hot_code(const struct code_match *match, const struct run_code *code)
{
    return SHAPES_WEIGHT * log2(1 + fmin(match->shapes, MAX_SHAPES)) +
           match->share * fmin(fmax(match->shapes - 1, 0), MAX_FOR_SHARE) - UNCONFIRMED -
           NEW_CODE * own_code_seen(code) - against_foreign_code(match, code);
}

static double for_code(const struct code_match *match, const struct run_code *code)
{
    return for_mix(match, code) + for_hot_code(match, code);
}

/* An honest tool can have a cracker's very hash function. It does not have the code around that,
 * and nor does it have the same metrics while it runs hardly anything else. */
static bool may_accuse(const struct code_match *match, double metrics_log_odds)
{
    bool is_all_alike = match->exclusive_shapes >= MIN_ACCUSING_SHAPES &&
                        match->exclusive_share >= MIN_ACCUSING_SHARE && metrics_log_odds >= 0;
    return match->mix_distance <= MAX_ACCUSING_DISTANCE &&
           (match->plain_shapes >= MIN_ACCUSING_PLAIN_SHAPES || is_all_alike);
}

static struct guess best_of(const double *log_odds, size_t count)
{
    uint32_t best = 0;
    for (uint32_t a = 0; a < count; a++)
        best = log_odds[a] > log_odds[best] ? a : best;
    double sum = exp(-log_odds[best]);
    for (size_t a = 0; a < count; a++)
        sum += exp(log_odds[a] - log_odds[best]);
    return (struct guess){.label = best,
                          .confidence = sum >= 1 ? fmin(MAX_CONFIDENCE, 1 / sum) : 0};
}

struct default_guess default_guess(const struct dynamic_model *model, const float *run,
                                   const struct run_code *code)
{
    const struct labelled_runs *runs = &model->runs;
    size_t count = runs->application_count;
    AUTO_FREE double *of_metrics = xcalloc(count, sizeof *of_metrics);
    struct guess guess = by_metrics_guess(model, run, of_metrics);
    AUTO_FREE struct code_match *matches = match_code(runs, &model->shapes, code, (uint32_t)count);
    if (runs->codes && code->is_sampled) {
        AUTO_FREE double *log_odds = xcalloc(count, sizeof *log_odds);
        for (size_t a = 0; a < count; a++)
            log_odds[a] = matches[a].is_known
                              ? for_metrics(of_metrics[a], &matches[a]) +
                                    for_code(&matches[a], code) - model->caution
                              : of_metrics[a] - against_foreign_code(&matches[a], code);
        guess = best_of(log_odds, count);
    }
    const struct code_match *match = &matches[guess.label];
    bool has_only_metrics = !runs->codes || (!match->is_known && !run_code_is_telling(code));
    return (struct default_guess){guess,
                                  has_only_metrics || may_accuse(match, of_metrics[guess.label])};
}

/* Returns the application that the code speaks for most. Its match is not known if none is. */
static struct code_match best_match(const struct dynamic_model *model, const struct run_code *code,
                                    uint32_t left_out)
{
    AUTO_FREE struct code_match *matches = match_code(&model->runs, &model->shapes, code, left_out);
    struct code_match best = {0};
    for (size_t a = 0; a < model->runs.application_count; a++)
        if (matches[a].is_known &&
            (!best.is_known || for_code(&matches[a], code) > for_code(&best, code)))
            best = matches[a];
    return best;
}

/* A disguised copy of a known application is statically unknown too, and as a stranger it would
 * make the model blind to that application. But a user can also load other users' honest code into
 * a cracker, so that the model accuses them. So a run of an unwanted program speaks only for
 * strangers of its own user. */
static bool is_false_stranger(const struct dynamic_model *model, const struct stranger *stranger)
{
    const struct labelled_runs *runs = &model->runs;
    struct code_match match = best_match(model, &stranger->code, STRANGER);
    if (!match.is_known ||
        share_in_common(runs_code(runs, match.nearest_run), &stranger->code) < SAME_PROGRAM)
        return false;
    struct labelled_run run = runs->all[match.nearest_run];
    return run.input == stranger->user ||
           !category_is_unwanted(runs->applications[run.application].category);
}

static void drop_false_strangers(struct dynamic_model *model)
{
    struct labelled_runs *runs = &model->runs;
    size_t kept = 0;
    for (size_t i = 0; i < runs->stranger_count; i++)
        if (!is_false_stranger(model, &runs->strangers[i]))
            runs->strangers[kept++] = runs->strangers[i];
    runs->stranger_count = kept;
}

static void probe(const struct dynamic_model *model, const struct run_code *code, uint32_t owner,
                  double **results, size_t *count)
{
    struct code_match match = best_match(model, code, owner);
    if (run_code_is_telling(code) && match.is_known)
        *APPEND(*results, *count) = for_code(&match, code);
}

/* The more applications a model knows, the more often a program resembles one of them by chance.
 * So strangers, and runs whose application is left out, show how much evidence chance gives. Few of
 * them may get a name even with the best of metrics. */
static double caution_of(const struct dynamic_model *model)
{
    const struct labelled_runs *runs = &model->runs;
    AUTO_FREE double *results = NULL;
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i += 1 + runs->count / MAX_PROBES)
        probe(model, runs_code(runs, i), runs->all[i].application, &results, &count);
    for (size_t i = 0; i < runs->stranger_count; i += 1 + runs->stranger_count / MAX_PROBES)
        probe(model, &runs->strangers[i].code, STRANGER, &results, &count);
    if (!count)
        return 0;
    sort_values(results, count);
    return fmin(MAX_CAUTION, fmax(0, percentile(results, count, PROBES_REFUSED) + MAX_FOR_METRICS));
}

void default_train(struct dynamic_model *model, const struct dynamic_options *options)
{
    by_metrics_train(model, options);
    if (!runs_have_code(&model->runs)) {
        runs_drop_code(&model->runs);
        return;
    }
    model->shapes = known_shapes_of(&model->runs);
    drop_false_strangers(model);
    free(model->shapes.owners);
    model->shapes = known_shapes_of(&model->runs);
    model->caution = caution_of(model);
}
