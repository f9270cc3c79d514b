/* The perf events of a node with many CPUs, which are simulated. Most tests need root. */
#include "tests/unit/unit.h"

#include <cap-ng.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>

#include "agent/watch/perf_events.h"
#include "common/os/children.h"
#include "common/os/procfs.h"
#include "tests/unit/agent/simulated_cpus.h"

/* The header's stand-ins must be named here for the linker: "__wrap_syscall"
 * and "__wrap_cpu_number_limit". */
STAND_IN(cpu_changes_poll);
bool real_cpu_changes_poll(struct cpu_changes *changes) __asm__("__real_cpu_changes_poll");

static bool has_cpu_changed;
static struct rlimit files;

bool stand_in_cpu_changes_poll(struct cpu_changes *changes)
{
    return has_cpu_changed;
}

static struct perf *open_cpus(int count, int first, int step)
{
    struct error err;
    simulate_cpus(1, 0, 1);
    struct perf *perf = perf_open(&err);
    if (!perf || files.rlim_max < 2048)
        skip();
    perf_close(perf);
    simulate_cpus(count, first, step);
    perf = perf_open(&err);
    if (!perf && strstr(err.text, "locked memory"))
        skip();
    assert_non_null(perf);
    return perf;
}

static void find_fork(void *pid, const struct process_event *event)
{
    if (event->kind == EVENT_FORK && event->pid == *(pid_t *)pid)
        *(pid_t *)pid = 0;
}

static void add_ring(void *bytes, const struct mapping *mapping)
{
    *(uint64_t *)bytes += strstr(mapping->path, "perf_event") ? mapping->end - mapping->start : 0;
}

static uint64_t ring_bytes(void)
{
    uint64_t bytes = 0;
    proc_visit_mappings(getpid(), add_ring, &bytes);
    return bytes;
}

/* The child also checks that it has inherited neither a descriptor nor a ring. */
static bool sees_a_fork(struct perf *perf)
{
    pid_t child = child_fork(NULL, 0);
    if (child == 0)
        _exit(count_directory("/proc/self/fd") > 4 || ring_bytes() > 0);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    perf_drain(perf, INFINITY, find_fork, &child);
    return child == 0;
}

static void all_of_512_cpus_are_watched_though_their_numbers_have_gaps(void **state)
{
    size_t before = count_directory("/proc/self/fd");
    struct perf *perf = open_cpus(512, 1, 2);
    assert_int_equal(perf_cpus(perf), 512);
    assert_in_range(count_directory("/proc/self/fd") - before, 1024, 1027);
    assert_true(ring_bytes() > 0);
    assert_false(sees_a_fork(perf));
    perf_enable(perf, true);
    assert_true(sees_a_fork(perf));
    perf_close(perf);
    assert_int_equal(count_directory("/proc/self/fd"), before);
}

static void a_cpu_that_comes_online_is_watched_after_its_uevent(void **state)
{
    struct perf *perf = open_cpus(4, 0, 1);
    simulated.is_online[1000] = true;
    perf_enable(perf, true);
    assert_false(perf_follow_cpus(perf));
    assert_int_equal(perf_cpus(perf), 4);
    has_cpu_changed = true;
    assert_true(perf_follow_cpus(perf));
    assert_false(perf_follow_cpus(perf));
    has_cpu_changed = false;
    assert_int_equal(perf_cpus(perf), 5);

    /* One whose events cannot be opened at first is a loss, and is not forgotten. */
    simulated.is_online[1001] = has_cpu_changed = true;
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){200, files.rlim_max});
    assert_true(perf_follow_cpus(perf));
    setrlimit(RLIMIT_NOFILE, &files);
    has_cpu_changed = false;
    assert_int_equal(perf_cpus(perf), 5);
    usleep(1100000);
    assert_true(perf_follow_cpus(perf));
    assert_int_equal(perf_cpus(perf), 6);
    perf_close(perf);
}

/* A file and a pair of sockets stand in for the kernel's. */
static void only_a_cpus_uevent_or_a_missed_one_is_a_change(void **state)
{
    static const struct {
        const char *count, *message;
        bool is_change;
    } STEPS[] = {{"0", NULL, false},
                 {"1", "add@/devices/virtual/block/loop0", false},
                 {"2", "online@/devices/system/cpu/cpu300", true},
                 {"2", NULL, false},
                 {"4", "add@/devices/virtual/net/veth0", true},
                 {"5", "remove@/devices/virtual/net/veth0", false}};
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends), 0);
    AUTO_CLOSE int kernel = ends[1];
    AUTO(cpu_changes_close) struct cpu_changes changes = {memfd_create("count", 0), ends[0], 0};
    for (size_t i = 0; i < COUNT(STEPS); i++) {
        assert_int_equal(pwrite(changes.counter, STEPS[i].count, 1, 0), 1);
        if (STEPS[i].message)
            assert_true(send(kernel, STEPS[i].message, strlen(STEPS[i].message) + 1, 0) > 0);
        assert_int_equal(real_cpu_changes_poll(&changes), STEPS[i].is_change);
    }
}

static void too_few_descriptors_are_named_as_the_cause(void **state)
{
    perf_close(open_cpus(64, 0, 1));
    /* The rings alone would fit. */
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){200, files.rlim_max});
    struct error err;
    struct perf *perf = perf_open(&err);
    setrlimit(RLIMIT_NOFILE, &files);
    assert_null(perf);
    assert_mentions(err.text, "RLIMIT_NOFILE");
    assert_int_equal(ring_bytes(), 0);
}

static long number_in(const char *path)
{
    struct proc_text text;
    proc_read_file(path, &text);
    return strtol(text.text, NULL, 10);
}

/* This gives up CAP_IPC_LOCK for good, and so comes last. */
static void the_rings_shrink_to_fit_the_limit_on_locked_memory(void **state)
{
    enum { CPUS = 128, LIMIT = 7 << 20 };
    perf_close(open_cpus(CPUS, 0, 1));
    uint64_t allowed =
        (uint64_t)(1024 * number_in("/proc/sys/kernel/perf_event_mlock_kb") * get_nprocs());
    if (allowed > LIMIT / 2 || getpagesize() > 4096 ||
        number_in("/proc/sys/kernel/perf_event_paranoid") < 0 ||
        setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){LIMIT, LIMIT}) < 0)
        skip();
    capng_get_caps_process();
    capng_update(CAPNG_DROP, CAPNG_EFFECTIVE | CAPNG_PERMITTED, CAP_IPC_LOCK);
    assert_int_equal(capng_apply(CAPNG_SELECT_CAPS), 0);
    struct error err;
    struct perf *perf = perf_open(&err);
    assert_non_null(perf);
    assert_int_equal(perf_cpus(perf), CPUS);
    assert_in_range(ring_bytes(), LIMIT / 2, LIMIT + allowed);
    perf_enable(perf, true);
    assert_true(sees_a_fork(perf));
    perf_close(perf);

    setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0});
    assert_null(perf_open(&err));
    assert_mentions(err.text, "RLIMIT_MEMLOCK");
}

int main(void)
{
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_of_512_cpus_are_watched_though_their_numbers_have_gaps),
        cmocka_unit_test(a_cpu_that_comes_online_is_watched_after_its_uevent),
        cmocka_unit_test(only_a_cpus_uevent_or_a_missed_one_is_a_change),
        cmocka_unit_test(too_few_descriptors_are_named_as_the_cause),
        cmocka_unit_test(the_rings_shrink_to_fit_the_limit_on_locked_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
