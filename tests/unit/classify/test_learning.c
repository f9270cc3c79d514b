#include "tests/unit/unit.h"

#include "common/classify/dynamic/dynamic_metrics.h"
#include "common/classify/train/dynamic_train.h"
#include "common/learn/distance.h"
#include "common/learn/fair_sample.h"
#include "common/learn/folds.h"
#include "common/learn/scores.h"
#include "common/learn/sort.h"

static void folds_keep_groups_whole_and_classes_even(void **state)
{
    enum { ROWS = 300, CLASSES = 4, GROUPS = 90 };
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct random random = {seed};
        uint32_t labels[ROWS], groups[ROWS], folds[ROWS], fold_of[GROUPS];
        for (size_t i = 0; i < ROWS; i++) {
            groups[i] = i < GROUPS ? (uint32_t)i : (uint32_t)random_below(&random, GROUPS);
            labels[i] = groups[i] % 7 % CLASSES;
        }
        deal_folds(labels, groups, ROWS, seed, folds);
        int dealt[CLASSES][FOLDS] = {{0}};
        for (size_t i = 0; i < ROWS; i++) {
            assert_in_range(folds[i], 0, FOLDS - 1);
            if (i < GROUPS)
                dealt[labels[i]][fold_of[i] = folds[i]]++;
            assert_int_equal(folds[i], fold_of[groups[i]]);
        }
        for (size_t label = 0; label < CLASSES; label++)
            for (size_t fold = 1; fold < FOLDS; fold++)
                assert_near(dealt[label][fold], dealt[label][0], 1);
    }
}

static void the_papers_f_score_is_not_the_macro_f1(void **state)
{
    /* Class 0 has precision 1 and recall 1/3, and class 1 has 1/3 and 1. */
    const struct guess guesses[] = {{0, 0, 0.9}, {0, 1, 0.4}, {0, 1, 0.4}, {1, 1, 0.9}};
    struct threshold_scores all = threshold_scores_at(guesses, COUNT(guesses), 2, 0);
    assert_near(all.f_score, 2.0 / 3, 1e-9);
    assert_near(all.macro_f1, 0.5, 1e-9);
    struct threshold_scores sure = threshold_scores_at(guesses, COUNT(guesses), 2, 0.5);
    assert_near(sure.f_score, 0.8, 1e-9);
    assert_near(sure.named, 0.5, 0);
    assert_near(sure.right_of_named, 1, 0);
    assert_near(
        threshold_scores_at((struct guess[]){{2, 0, 0.2}, {2, 1, 0.6}}, 2, 2, 0.5).unknown_recall,
        0.5, 0);
}

static void a_distance_trusts_what_stays_the_same_across_groups(void **state)
{
    enum { ROWS = 60, CLASSES = 3, STEADY = 0, WITH_THE_GROUP = 1, COLUMNS = 11 };
    struct random random = {3};
    float values[ROWS][COLUMNS];
    uint32_t labels[ROWS], groups[ROWS];
    double weights[ROWS];
    for (uint32_t i = 0; i < ROWS; i++) {
        labels[i] = i % CLASSES;
        groups[i] = i % (4 * CLASSES);
        weights[i] = 1;
        for (size_t c = 0; c < COLUMNS; c++)
            values[i][c] = (float)(5 * random_unit(&random));
        values[i][STEADY] = 0.2F * (float)labels[i];
        values[i][WITH_THE_GROUP] = (float)groups[i];
    }
    struct points points = {ROWS, COLUMNS, CLASSES, *values, labels, groups, groups, weights};
    struct column_weight gauges[CLASSES * COLUMNS];
    assert_true(distance_learn(&points, 0, gauges) < 0.05);
    assert_true(gauges[STEADY].weight > 100 * gauges[WITH_THE_GROUP].weight);

    float row[COLUMNS] = {[STEADY] = 0.2F, [WITH_THE_GROUP] = 40, NAN};
    double distances[CLASSES];
    distance_to_classes(&points, gauges, row, distances);
    assert_true(distances[1] < 0.05 && distances[0] > 0.5 && distances[2] > 0.5);
}

static void distances_from_a_nearby_row_are_those_of_a_full_search(void **state)
{
    enum { ROWS = 200, CLASSES = 5, COLUMNS = 19, EMPTY_CLASS = 3 };
    struct random random = {11};
    float values[ROWS][COLUMNS], origin_row[COLUMNS], row[COLUMNS];
    uint32_t labels[ROWS];
    struct column_weight weights[CLASSES * COLUMNS];
    for (size_t i = 0; i < ROWS; i++) {
        labels[i] = i % CLASSES == EMPTY_CLASS ? 0 : i % CLASSES;
        for (size_t c = 0; c < COLUMNS; c++)
            values[i][c] = origin_row[c] = (float)(labels[i] + 3 * random_unit(&random));
    }
    for (size_t i = 0; i < COUNT(weights); i++)
        weights[i] = (struct column_weight){(float)random_below(&random, 9), 2};
    origin_row[1] = NAN;
    struct points points = {ROWS, COLUMNS, CLASSES, *values, .labels = labels};
    AUTO(distance_origin_destroy)
    struct distance_origin *origin = distance_origin_create(&points, weights, origin_row);
    for (size_t trial = 0; trial < 500; trial++) {
        memcpy(row, origin_row, sizeof row);
        const float *donor = values[random_below(&random, ROWS)];
        for (size_t changes = trial % 8; changes; changes--) {
            size_t c = random_below(&random, COLUMNS);
            row[c] = donor[c];
        }
        double quick[CLASSES], full[CLASSES], limits[CLASSES];
        for (size_t label = 0; label < CLASSES; label++)
            limits[label] = trial % 3 ? 4 * random_unit(&random) : INFINITY;
        distance_to_classes_nearby(origin, row, limits, quick);
        distance_to_classes(&points, weights, row, full);
        for (size_t label = 0; label < CLASSES; label++)
            assert_true(full[label] < limits[label] ? fabs(quick[label] - full[label]) < 1e-5
                                                    : isinf(quick[label]));
    }
}

static void guesses_at_nearby_runs_are_those_of_the_model(void **state)
{
    enum { RUNS = 80, APPLICATIONS = 8, METRICS = 4 };
    struct random random = {7};
    AUTO(runs_free) struct labelled_runs runs = {0};
    for (uint32_t i = 0; i < RUNS; i++) {
        struct metric_features metrics[METRICS] = {
            {.name = "a"}, {.name = "b"}, {.name = "c"}, {.name = "d"}};
        for (size_t m = 0; m < METRICS; m++)
            for (size_t s = 0; s < STATISTICS; s++)
                metrics[m].statistics[s] = (i % APPLICATIONS >> m & 1) + 1.2 * random_unit(&random);
        runs_add(&runs, &(struct application){.label = {(char)('a' + i % APPLICATIONS)}},
                 (struct labelled_run){0, i % 3, i}, &(struct features){METRICS, metrics},
                 &NO_RUN_CODE);
    }
    struct error err;
    AUTO(dynamic_model_close) struct dynamic_model model;
    assert_int_equal(dynamic_train(&model, &runs, NULL, &(struct dynamic_options){0}, &err), 0);
    size_t changed_labels = 0;
    for (size_t i = 0; i < RUNS; i++) {
        float run[METRICS][STATISTICS];
        memcpy(run, runs_statistics(&runs, i), sizeof run);
        AUTO(nearby_guesser_destroy)
        struct nearby_guesser *guesser = nearby_guesser_create(&model, (float *)run);
        for (size_t m = 0; m < METRICS; m++) {
            memcpy(run[m], runs_statistics(&runs, random_below(&random, RUNS)) + m * STATISTICS,
                   sizeof run[m]);
            double log_odds[APPLICATIONS];
            struct guess quick = nearby_guess(guesser, (float *)run),
                         full = by_metrics_guess(&model, (float *)run, log_odds);
            assert_int_equal(quick.label, full.label);
            assert_near(quick.confidence, full.confidence, 1e-4);
            changed_labels += full.label != i % APPLICATIONS;
        }
    }
    assert_true(changed_labels > RUNS);
}

enum { SAMPLE_ROWS = 2000, SAMPLE_CLASSES = 4, SAMPLE_USERS = 6 };

/* Low numbers are far more common than high ones. */
static uint32_t skewed_below(struct random *random, size_t bound)
{
    return (uint32_t)(pow(random_unit(random), 6) * (double)bound);
}

/* No group may have two more than one that still has rows left. */
static void assert_took_turns(const size_t *taken, const size_t *offered, size_t groups)
{
    for (size_t a = 0; a < groups; a++)
        for (size_t b = 0; b < groups; b++)
            assert_true(taken[b] == offered[b] || taken[a] <= taken[b] + 1);
}

static void groups_take_turns_whatever_the_order_of_the_rows(void **state)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct random random = {seed};
        struct fair_row rows[SAMPLE_ROWS], reversed[SAMPLE_ROWS];
        size_t offered[SAMPLE_CLASSES][SAMPLE_USERS] = {{0}},
               taken[SAMPLE_CLASSES][SAMPLE_USERS] = {{0}};
        size_t class_offered[SAMPLE_CLASSES] = {0}, class_taken[SAMPLE_CLASSES] = {0};
        for (uint32_t i = 0; i < SAMPLE_ROWS; i++) {
            uint32_t label = skewed_below(&random, SAMPLE_CLASSES),
                     user = skewed_below(&random, SAMPLE_USERS);
            rows[i] = reversed[SAMPLE_ROWS - 1 - i] =
                (struct fair_row){{label, user, i / 300, i / 3}, i / 7, .id = i};
            offered[label][user]++;
            class_offered[label]++;
        }
        struct fair_limits limits = {1 + random_below(&random, SAMPLE_ROWS), SIZE_MAX, seed};
        assert_int_equal(fair_sample(rows, SAMPLE_ROWS, &limits), limits.in_all);
        fair_sample(reversed, SAMPLE_ROWS, &limits);
        for (size_t i = 0; i < limits.in_all; i++) {
            assert_int_equal(rows[i].id, reversed[i].id);
            taken[rows[i].groups[0]][rows[i].groups[1]]++;
            class_taken[rows[i].groups[0]]++;
        }
        assert_took_turns(class_taken, class_offered, SAMPLE_CLASSES);
        for (size_t label = 0; label < SAMPLE_CLASSES; label++)
            assert_took_turns(taken[label], offered[label], SAMPLE_USERS);
    }
}

static void neither_an_array_nor_a_large_job_crowds_out_its_users_other_jobs(void **state)
{
    enum { OLD_JOB, LARGE_JOB, FIRST_TASK, ROWS = 300 };
    struct fair_row rows[ROWS] = {{{0, 0, OLD_JOB, OLD_JOB}, .id = OLD_JOB}};
    for (uint32_t i = 1; i < ROWS; i++) {
        uint32_t job = i < 100 ? LARGE_JOB : i;
        rows[i] = (struct fair_row){{0, 0, i < 100 ? LARGE_JOB : FIRST_TASK, job}, job, .id = job};
    }
    assert_int_equal(fair_sample(rows, ROWS, &(struct fair_limits){ROWS, .of_subgroup = 4}), 4);
    const uint32_t expected[] = {ROWS - 1, LARGE_JOB, OLD_JOB, ROWS - 2};
    for (size_t i = 0; i < COUNT(expected); i++)
        assert_int_equal(rows[i].id, expected[i]);
}

static void points_are_sorted_at_any_size(void **state)
{
    struct random random = {5};
    for (size_t count = 0; count < 200; count++) {
        struct point points[400];
        float values[200];
        for (uint32_t i = 0; i < count; i++) {
            values[i] = (float)(((double)random_below(&random, 41) - 20) *
                                pow(10, (double)random_below(&random, 5)));
            points[i] = (struct point){values[i], i};
        }
        sort_points(points, count, points + count);
        for (size_t i = 0; i < count; i++) {
            assert_near(points[i].value, values[points[i].index], 0);
            assert_true(
                !i || points[i - 1].value < points[i].value ||
                (points[i - 1].value == points[i].value && points[i - 1].index < points[i].index));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folds_keep_groups_whole_and_classes_even),
        cmocka_unit_test(the_papers_f_score_is_not_the_macro_f1),
        cmocka_unit_test(a_distance_trusts_what_stays_the_same_across_groups),
        cmocka_unit_test(distances_from_a_nearby_row_are_those_of_a_full_search),
        cmocka_unit_test(guesses_at_nearby_runs_are_those_of_the_model),
        cmocka_unit_test(groups_take_turns_whatever_the_order_of_the_rows),
        cmocka_unit_test(neither_an_array_nor_a_large_job_crowds_out_its_users_other_jobs),
        cmocka_unit_test(points_are_sorted_at_any_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
