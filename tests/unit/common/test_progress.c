/* The lines that show how far long work has come. The tests move its beginning into the past. */
#include "tests/unit/unit.h"

#include <unistd.h>

#include "common/progress/progress.h"

static struct path printed_by_adding(struct progress *progress, uint64_t amount, double seconds)
{
    struct path text = {""};
    AUTO_FCLOSE FILE *file = tmpfile();
    AUTO_CLOSE int real = dup(STDERR_FILENO);
    assert_int_equal(dup2(fileno(file), STDERR_FILENO), STDERR_FILENO);
    progress->began -= seconds;
    progress_add(progress, amount);
    assert_int_equal(dup2(real, STDERR_FILENO), STDERR_FILENO);
    assert_true(pread(fileno(file), text.text, sizeof text.text - 1, 0) >= 0);
    return text;
}

static void lines_come_only_for_long_work_and_not_too_often(void **state)
{
    struct progress progress = progress_begin("reading", "files", 100);
    assert_string_equal(printed_by_adding(&progress, 10, 0).text, "");
    assert_string_equal(printed_by_adding(&progress, 15, 600).text,
                        "jobident: reading: 25 of 100 files, about 30 minutes left\n");
    assert_string_equal(printed_by_adding(&progress, 1, 100).text, "");
    assert_string_equal(printed_by_adding(&progress, 80, 100).text,
                        "jobident: reading: 106 of 106 files\n");
}

static void the_total_and_the_unit_may_be_missing(void **state)
{
    struct progress open_ended = progress_begin("reading", "records", 0);
    assert_string_equal(printed_by_adding(&open_ended, 7, 6).text,
                        "jobident: reading: 7 records\n");
    struct progress of_bytes = progress_begin("reading", NULL, 4096);
    assert_mentions(printed_by_adding(&of_bytes, 3072, 30).text, "reading: 75%, about 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_come_only_for_long_work_and_not_too_often),
        cmocka_unit_test(the_total_and_the_unit_may_be_missing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
