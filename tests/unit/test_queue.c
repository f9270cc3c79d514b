#include "tests/unit/unit.h"

#include <sys/mman.h>
#include <sys/wait.h>

#include "common/node/queue.h"

enum { ENTRIES = 20, READERS = 3 };

static _Atomic int *times_handled;

static enum outcome count_entry(struct node *node, json_object *entry, struct error *err)
{
    times_handled[json_integer(entry, "number", 0, ENTRIES - 1)]++;
    usleep(2000);
    return DONE;
}

static void readers_at_the_same_time_handle_each_entry_once(void **state)
{
    AUTO_REMOVE struct path directory = scratch_directory();
    static struct node node = {.name = "n1"};
    node.state_dir = directory;
    struct error err;
    assert_int_equal(spool_prepare(&node, &err), 0);
    for (int i = 0; i < ENTRIES; i++) {
        AUTO_JSON json_object *entry = json_object_new_object();
        json_set_integer(entry, "number", i);
        assert_int_equal(queue_add(&node, ALERTS, entry, &err), 0);
    }
    times_handled = mmap(NULL, ENTRIES * sizeof *times_handled, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < READERS; i++)
        if (fork() == 0)
            _exit(!queue_work(&node, ALERTS, count_entry));
    int failures = 0;
    for (int status; wait(&status) > 0;)
        failures += status != 0;
    assert_int_equal(failures, 0);
    for (int i = 0; i < ENTRIES; i++)
        assert_int_equal(times_handled[i], 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readers_at_the_same_time_handle_each_entry_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
