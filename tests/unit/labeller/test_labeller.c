#include "tests/unit/unit.h"

#include "common/base/clock.h"
#include "epilog/labeller/write/match_run.h"
#include "epilog/labeller/write/slurmdbd_pacing.h"

enum { RUN_COUNT = 4 };

static struct summary_head summary_of(double began, double ended, uint32_t restarts)
{
    return (struct summary_head){.job = 7,
                                 .node = "n2",
                                 .boot = "",
                                 .first_task = began,
                                 .ended = ended,
                                 .restarts = restarts};
}

static struct job_row row_of(double start, double end, char *nodes)
{
    return (struct job_row){.job = 7,
                            .start = (time_t)start,
                            .end = (time_t)end,
                            .is_final = true,
                            .is_whole = true,
                            .nodes = nodes};
}

static void a_summary_goes_to_its_own_run_or_waits_for_it(void **state)
{
    struct random random = {1};
    for (int round = 0; round < 2000; round++) {
        struct job_row runs[RUN_COUNT];
        double time = floor(wall_now()) - 5000, began[RUN_COUNT], ended[RUN_COUNT];
        for (int i = 0; i < RUN_COUNT; i++) {
            double start = time + 1.01 + (double)random_below(&random, 3000) / 1e3;
            time = start + 0.1 + (double)random_below(&random, round % 2 ? 3000 : 900000) / 1e3;
            runs[i] = row_of(start, time, "n[1-2]");
            began[i] = start + 0.05;
            ended[i] = time + (double)random_below(&random, 900) / 1e3;
        }
        size_t own = random_below(&random, RUN_COUNT),
               arrived = 1 + random_below(&random, RUN_COUNT);
        struct summary_head summary = summary_of(began[own], ended[own], (uint32_t)own);
        assert_ptr_equal(match_run(&(struct job_rows){runs, arrived}, &summary, false),
                         own < arrived ? &runs[own] : NULL);
    }
}

static void a_late_epilog_or_another_nodes_run_misleads_nobody(void **state)
{
    double now = floor(wall_now());
    struct job_row runs[] = {row_of(now - 900, now - 600, "n2"), row_of(now - 500, now, "n2")};
    struct summary_head late = summary_of(now - 899, now - 10, 0);
    assert_ptr_equal(match_run(&(struct job_rows){runs, 2}, &late, false), &runs[0]);
    runs[0].nodes = runs[1].nodes = "n[1,3]";
    assert_null(match_run(&(struct job_rows){runs, 2}, &late, true));
}

static void a_rerun_waits_for_its_row_however_long_that_takes(void **state)
{
    double now = floor(wall_now());
    struct job_row first = row_of(now - 900, now - 300, "n2");
    struct summary_head summary = summary_of(now - 170, now - 100, 1);
    assert_null(match_run(&(struct job_rows){&first, 1}, &summary, true));
}

static void an_old_job_with_the_same_id_is_never_taken(void **state)
{
    double now = floor(wall_now());
    struct job_row old = row_of(now - 9000, now - 8000, "n2");
    struct summary_head summary = summary_of(now - 100, now, 0);
    assert_null(match_run(&(struct job_rows){&old, 1}, &summary, true));
}

static void a_node_keeps_to_its_rate_and_yields_to_a_slow_database(void **state)
{
    struct random random = {2};
    for (int i = 0; i < 2000; i++) {
        struct accounting round = {.calls = 1 + (double)random_below(&random, 300),
                                   .seconds = (double)random_below(&random, 15000) / 1e3};
        double rate = 0.1 + (double)random_below(&random, 100),
               chance = (double)random_below(&random, 100) / 100.0;
        double pause = slurmdbd_pause_for(&round, 0, rate, chance);
        assert_true(round.calls / (round.seconds + pause) <= rate * (1 + 1e-9));
        assert_true(pause >= fmin(60, 4 * (round.seconds - 0.02 * round.calls)) - 1e-9);
    }
    assert_near(slurmdbd_pause_for(&(struct accounting){.calls = 60, .seconds = 1}, 0, 200, 0), 0,
                0);
    assert_near(slurmdbd_pause_for(&(struct accounting){.calls = 1}, 86400, 20, 0), 60, 0);
}

static void a_path_is_trusted_only_if_every_step_to_it_is(void **state)
{
    AUTO_REMOVE struct path top = scratch_directory();
    struct error err;
    assert_int_equal(chdir(top.text), 0);
    assert_int_equal(make_directory("safe", 0755, &err) | make_directory("open", 0777, &err), 0);
    assert_int_equal(replace_file("safe/file", "", 0, 0644, &err), 0);
    assert_int_equal(symlink("../safe/file", "open/link") | symlink("../safe/file", "safe/link") |
                         symlink("../open/link", "safe/detour") | symlink("loop", "safe/loop"),
                     0);
    assert_int_equal(check_trusted("safe/link", &err), 0);
    static const char *const BAD[] = {"open", "open/link", "safe/detour", "open/../safe/file"};
    for (size_t i = 0; i < COUNT(BAD); i++) {
        assert_int_equal(check_trusted(BAD[i], &err), -1);
        assert_mentions(err.text, "/open: other users can write");
    }
    assert_int_equal(check_trusted("safe/loop", &err), -1);
    assert_int_equal(check_trusted("safe/missing", &err), -1);
    assert_int_equal(check_trusted_if_squashed("safe/missing", &err), 0);
    assert_int_equal(check_trusted_if_squashed("open/missing", &err), -1);
    assert_int_equal(chdir("/"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_summary_goes_to_its_own_run_or_waits_for_it),
        cmocka_unit_test(a_late_epilog_or_another_nodes_run_misleads_nobody),
        cmocka_unit_test(a_rerun_waits_for_its_row_however_long_that_takes),
        cmocka_unit_test(an_old_job_with_the_same_id_is_never_taken),
        cmocka_unit_test(a_node_keeps_to_its_rate_and_yields_to_a_slow_database),
        cmocka_unit_test(a_path_is_trusted_only_if_every_step_to_it_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
