/* The parts of code sampling that need no perf event: the code map, the rates, the draw, and the
 * reading of a window. tests/cluster/metrics/sample_code.bats has the whole. */
#include "tests/unit/unit.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/uio.h>

#include "agent/code/sample_draw.h"
#include "agent/code/sample_rate.h"
#include "helpers/code_reader/process_code.h"

static void test_the_latest_mapping_of_an_address_counts(void **state)
{
    enum { ADDRESSES = 64 };
    static struct job_file files[200];
    struct random random = {1};
    struct code_map map = {0};
    const struct job_file *expected[ADDRESSES] = {0};
    assert_int_equal(code_map_find(&map, 1).mapping, MAPPING_UNKNOWN);
    code_map_add(&map, (struct code_range){1000, 2000, MAPPING_EXECUTABLE, NULL});
    for (size_t i = 0; i < COUNT(files); i++) {
        uint64_t start = random_below(&random, ADDRESSES - 16);
        uint64_t end = start + 1 + random_below(&random, 16);
        const struct job_file *file = random_below(&random, 3) ? &files[i] : NULL;
        code_map_add(&map, (struct code_range){start, end,
                                               file ? MAPPING_LIBRARY : MAPPING_ANONYMOUS, file});
        struct code_map copy = code_map_copy(&map);
        for (uint64_t address = 0; address < ADDRESSES; address++) {
            expected[address] = start <= address && address < end ? file : expected[address];
            struct code_range found = code_map_find(&copy, address);
            assert_ptr_equal(found.library, expected[address]);
            assert_int_equal(found.mapping, found.library ? MAPPING_LIBRARY : MAPPING_ANONYMOUS);
        }
        code_map_free(&copy);
    }
    code_map_free(&map);
}

static void test_a_flood_of_mappings_has_a_limit(void **state)
{
    struct code_map map = {0};
    for (uint64_t i = 0; i < 2 * (uint64_t)MAX_CODE_RANGES; i++)
        code_map_add(&map, (struct code_range){i, i + 1, MAPPING_ANONYMOUS, NULL});
    assert_int_equal(map.count, 0);
    for (uint64_t i = 0; i <= MAX_CODE_RANGES; i++)
        code_map_add(&map, (struct code_range){i, i + 1, MAPPING_LIBRARY, NULL});
    assert_int_equal(code_map_find(&map, 0).mapping, MAPPING_LIBRARY);
    assert_int_equal(code_map_find(&map, MAX_CODE_RANGES).mapping, MAPPING_UNKNOWN);
    assert_false(map.is_64_bit);
    code_map_add(&map, (struct code_range){1UL << 40, 2UL << 40, MAPPING_KERNEL, NULL});
    assert_true(map.is_64_bit);
    code_map_free(&map);
}

static void test_forks_cannot_multiply_a_large_map(void **state)
{
    static struct processes processes;
    static struct job job;
    TAILQ_INIT(&job.processes);
    TAILQ_INIT(&job.active);
    struct process *parent = processes_add_task(&processes, &job, 1, 0), *child = NULL;
    for (uint64_t i = 0; i < MAX_CODE_RANGES - 1; i++)
        process_maps_code(parent, &(struct seen_file){.path = "/lib"}, i, i + 1);
    for (pid_t pid = 2; pid < 400; pid++)
        child = processes_add_child(&processes, parent, pid, 0);
    assert_in_range(job.code.ranges, MAX_CODE_RANGES_OF_JOB / 2, MAX_CODE_RANGES_OF_JOB);
    assert_int_equal(code_map_find(&processes_find(&processes, 2)->code_map, 1).mapping,
                     MAPPING_LIBRARY);
    process_maps_code(child, &(struct seen_file){.path = "/lib"}, 5, 6);
    assert_int_equal(code_map_find(&child->code_map, 1).mapping, MAPPING_UNKNOWN);
    while (!TAILQ_EMPTY(&job.processes))
        processes_remove(&processes, TAILQ_FIRST(&job.processes));
    assert_int_equal(job.code.ranges, 0);
}

static void test_the_kernels_names_for_mappings(void **state)
{
    const char *anonymous[] = {NULL,
                               "",
                               "//anon",
                               "[heap]",
                               "/memfd:jit (deleted)",
                               "/dev/zero (deleted)",
                               "/anon_hugepage (deleted)"};
    for (size_t i = 0; i < COUNT(anonymous); i++)
        assert_int_equal(code_mapping_of_path(anonymous[i]), MAPPING_ANONYMOUS);
    assert_int_equal(code_mapping_of_path("[vdso]"), MAPPING_KERNEL);
    assert_int_equal(code_mapping_of_path("/tmp/libx.so (deleted)"), MAPPING_LIBRARY);
}

static void test_the_rates_are_those_of_the_manual(void **state)
{
    assert_near(sample_rate_of_job(5, 25, false), 5, 1e-9);
    assert_near(sample_rate_of_job(5, 50, false), 2.5, 1e-9);
    assert_near(sample_rate_of_job(5, 7 * 86400, false), 1, 1e-9);
    assert_near(sample_rate_of_job(5, 7 * 86400, true), 5, 1e-9);
    assert_near(sample_rate_of_job(50, 500, false), 0.25, 1e-9);
    assert_near(sample_rate_of_job(0.01, 0, true), 200, 1e-9);
    assert_near(sample_rate_of_ticks(5, 1, 0.2), 4, 1e-9);
    assert_near(sample_rate_of_ticks(5, 5, 0.2), 10, 1e-9);
    assert_near(sample_rate_of_ticks(5, 1, 0), 1, 1e-9);
    for (int cpus = 1; cpus <= 4096; cpus *= 2) {
        assert_near(sample_rate_of_clock(5, 5, cpus) * cpus, fmin(5 * cpus, 1000), 1e-6);
        assert_near(sample_rate_granted_share(5, cpus) * cpus, fmin(cpus, 20), 1e-6);
    }
}

/* One thread works alone for nine ticks, and then 128 work for one. */
static void test_the_weights_follow_the_cpu_time(void **state)
{
    static struct job job;
    struct process process = {.job = &job};
    double seconds[2] = {0}, period = 0.5;
    int ticks = 40000, taken = 0;
    for (int tick = 0; tick < ticks; tick++) {
        int threads = tick % 10 ? 1 : 128;
        for (int thread = 0; thread < threads; thread++)
            sample_draw_enter(&process,
                              &(struct process_event){.thread = thread, .seconds = period});
        struct sampled_thread winner;
        if (sample_draw_take(&job.code.draw, 0.5, &winner)) {
            seconds[winner.thread >= 32] += winner.seconds / (period * ticks / 10);
            taken++;
        }
    }
    assert_near(taken, ticks / 2.0, 500);
    assert_near(seconds[0], 9 + 32, 4);
    assert_near(seconds[1], 96, 6);
    assert_false(sample_draw_take(&job.code.draw, 1, &(struct sampled_thread){0}));
}

static struct code_window window_at(const uint8_t *address)
{
    struct code_window window = {0};
    process_code_read(getpid(), (uintptr_t)address, &window);
    assert_memory_equal(window.bytes + CODE_BEFORE - window.before, address - window.before,
                        window.before + window.after);
    return window;
}

static void test_a_window_stops_at_a_page_that_is_not_in_memory(void **state)
{
    if (process_vm_readv(getpid(), NULL, 0, NULL, 0, 0) < 0 && errno == ENOSYS)
        skip(); /* as under qemu-user */
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *pages =
        mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t i = 0; i < 3 * page; i++)
        pages[i] = (uint8_t)(i * 7 + 1);
    uint8_t *first = pages + page + 10, *last = pages + 2 * page - 10;
    assert_int_equal(window_at(first).before, CODE_BEFORE);
    assert_int_equal(window_at(last).after, CODE_AFTER);

    madvise(pages, page, MADV_DONTNEED);
    assert_int_equal(window_at(first).before, 10);
    assert_int_equal(window_at(first).after, CODE_AFTER);
    assert_int_equal(window_at(pages + page / 2).after, 0);
    mprotect(pages + 2 * page, page, PROT_NONE);
    assert_int_equal(window_at(last).before, CODE_BEFORE);
    assert_int_equal(window_at(last).after, 10);

    munmap(pages, 3 * page);
    struct code_window gone = {.before = 1, .after = 1};
    process_code_read(getpid(), (uintptr_t)first, &gone);
    assert_int_equal(gone.before + gone.after, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_latest_mapping_of_an_address_counts),
        cmocka_unit_test(test_a_flood_of_mappings_has_a_limit),
        cmocka_unit_test(test_forks_cannot_multiply_a_large_map),
        cmocka_unit_test(test_the_kernels_names_for_mappings),
        cmocka_unit_test(test_the_rates_are_those_of_the_manual),
        cmocka_unit_test(test_the_weights_follow_the_cpu_time),
        cmocka_unit_test(test_a_window_stops_at_a_page_that_is_not_in_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
