#include "tests/unit/unit.h"

#include <signal.h>
#include <sys/wait.h>

#include "common/node/timely.h"

static void double_it(void *number)
{
    *(int *)number *= 2;
}

static void hang(void *number)
{
    double_it(number);
    pause();
}

static void die(void *number)
{
    raise(SIGKILL);
}

static void each_forked_process_gets_the_result_and_no_child_is_left(void **state)
{
    int number = 21;
    struct timely work = timely_begin(double_it, &number, sizeof number, 60);
    pid_t tasks[3];
    for (size_t i = 0; i < COUNT(tasks); i++)
        if ((tasks[i] = fork()) == 0)
            _exit(timely_await(&work) ? number : 0);
    assert_true(timely_end(&work));
    assert_int_equal(number, 42);
    for (size_t i = 0; i < COUNT(tasks); i++) {
        int status;
        assert_int_equal(waitpid(tasks[i], &status, 0), tasks[i]);
        assert_int_equal(WEXITSTATUS(status), 42);
    }
    assert_int_equal(wait(NULL), -1);
}

static void work_that_hangs_or_dies_changes_nothing(void **state)
{
    void (*const FAULTS[])(void *) = {hang, die};
    for (size_t i = 0; i < COUNT(FAULTS); i++) {
        int number = 21, status;
        assert_false(do_in_time(FAULTS[i], &number, sizeof number, 1));
        assert_int_equal(number, 21);
        assert_true(wait(&status) > 0);
        assert_int_equal(WTERMSIG(status), SIGKILL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_forked_process_gets_the_result_and_no_child_is_left),
        cmocka_unit_test(work_that_hangs_or_dies_changes_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
