/* Skipping the processes that sleep must change no result.
 *
 * Two watchers follow the same real processes by scanning /proc. One is made to read every process
 * in full each time. Only the time is made up, and so is the count of TCP traffic. */
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "agent/recover/checkpoint.h"
#include "agent/sample/schedule.h"
#include "agent/use/tcp_traffic.h"
#include "agent/watch/watcher.h"
#include "common/base/clock.h"
#include "common/os/procfs.h"

enum { WORKERS = 100, INTERVAL = 5, BLOCK = 1 << 20, BLOCKS = 64 };
enum { WRITTEN_BYTES = 11 }; /* The place of write_bytes_total among the counters. */
enum action { NOTHING, WRITE, ALLOCATE, COMPUTE, START_THREAD, EXECUTE, END, ACTIONS, WAIT_IN_D };

static struct side {
    struct job_list jobs;
    struct job *job;
    struct watcher watcher;
    size_t readings;
} fast, full;

static struct node node;
static double now;
static size_t listings;
static pid_t task;
static char memory[BLOCKS * BLOCK];
static volatile struct worker {
    pid_t pid;
    enum action action; /* The worker sets this back when it has begun. */
} * workers;

#define STAND_IN(name) __typeof__(name) stand_in_##name __asm__("__wrap_" #name)
#define REAL(name) __typeof__(name) real_##name __asm__("__real_" #name)
REAL(sampler_read);
REAL(opendir);
STAND_IN(sampler_read);
STAND_IN(opendir);
STAND_IN(tcp_traffic_of);

void stand_in_sampler_read(struct sampler *sampler, pid_t pid, struct process_readings *readings,
                           bool works)
{
    (sampler == &fast.job->sampler ? &fast : &full)->readings++;
    real_sampler_read(sampler, pid, readings, works);
}

DIR *stand_in_opendir(const char *path)
{
    listings += strcmp(path, "/proc") == 0;
    return real_opendir(path);
}

bool stand_in_tcp_traffic_of(uid_t user, bool with_loopback, double max_age, uint64_t *bytes)
{
    *bytes = 0;
    return true;
}

static void *sleep_for_ever(void *unused)
{
    for (;;)
        pause();
    return NULL;
}

static void act(enum action action)
{
    static size_t blocks;
    if (action == WRITE) {
        AUTO_CLOSE int sink = open("/dev/null", O_WRONLY);
        (void)!write(sink, memory, BLOCK);
    }
    if (action == ALLOCATE)
        memset(memory + ++blocks % BLOCKS * BLOCK, 1, BLOCK);
    for (clock_t end = clock() + CLOCKS_PER_SEC / 50; action == COMPUTE && clock() < end;)
        continue;
    if (action == START_THREAD)
        pthread_create(&(pthread_t){0}, NULL, sleep_for_ever, NULL);
    if (action == EXECUTE)
        execl("/bin/sleep", "sleep", "120", NULL);
    if (action == END)
        _exit(0);
    /* The parent of vfork() waits in the state D. */
    if (action == WAIT_IN_D && vfork() == 0) // NOLINT(clang-analyzer-security.insecureAPI.vfork)
        sleep_for_ever(NULL);                // NOLINT(clang-analyzer-unix.Vfork)
}

static void run_task(void)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigset_t call;
    sigemptyset(&call);
    sigaddset(&call, SIGUSR1);
    sigprocmask(SIG_BLOCK, &call, NULL);
    for (size_t i = 0; i < WORKERS; i++) {
        if (fork() != 0)
            continue;
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (workers[i].pid = getpid();;) {
            sigwaitinfo(&call, NULL);
            enum action action = workers[i].action;
            workers[i].action = NOTHING;
            act(action);
        }
    }
    while (wait(NULL) > 0)
        continue;
    _exit(0);
}

/* The file syscall also says "running" for a thread that is only about to sleep. */
static bool rests(pid_t pid, const char *states)
{
    AUTO(listing_free) struct listing threads = list_directory(path_of("/proc/%d/task", pid).text);
    for (size_t i = 0; i < threads.count; i++) {
        struct proc_text call, status;
        proc_read_of(pid, path_of("task/%s/status", threads.entries[i]->d_name).text, &status);
        proc_read_of(pid, path_of("task/%s/syscall", threads.entries[i]->d_name).text, &call);
        const char *state = strstr(status.text, "State:\t");
        if (strstr(call.text, "running") || (state && !strchr(states, state[strlen("State:\t")])))
            return false;
    }
    return true;
}

static void wait_for_state(pid_t pid, const char *states)
{
    while (!rests(pid, states))
        usleep(500);
}

static void wait_for_rest(pid_t pid)
{
    wait_for_state(pid, "ST");
}

static void have_worker(size_t i, enum action action)
{
    pid_t pid = workers[i].pid;
    workers[i].action = action;
    assert_int_equal(kill(pid, SIGUSR1), 0);
    while (workers[i].action != NOTHING || (action == END && kill(pid, 0) == 0))
        usleep(500);
    wait_for_state(pid, action == WAIT_IN_D ? "D" : "S");
    wait_for_rest(task);
    workers[i].pid = action == END || action == EXECUTE ? 0 : pid;
}

static void begin_side(struct side *side, const char *name)
{
    struct error err;
    assert_int_equal(make_directory(spool_path(&node, RUNNING, name).text, 0700, &err), 0);
    *side = (struct side){.job = job_create(&node, RUNNING, name), .watcher.jobs = &side->jobs};
    TAILQ_INIT(&side->jobs);
    TAILQ_INSERT_TAIL(&side->jobs, side->job, link);
    for (int kind = 0; kind < PROBE_KINDS; kind++)
        side->job->probes[kind].due = INFINITY;
    struct received_task announced = {.message.time = now, .pid = task, .reply = -1};
    watcher_add_task(&side->watcher, side->job, &announced);
}

/* A process that has ended is removed in the second round. */
static void take_samples(int count)
{
    for (int round = 0; round < 2 * count; round++) {
        now += round % 2 ? 0.125 : INTERVAL - 0.125;
        struct process *process;
        TAILQ_FOREACH (process, &full.job->processes, in_job)
            process_wake(process);
        struct side *sides[] = {&fast, &full};
        for (size_t i = 0; i < COUNT(sides); i++) {
            watcher_poll(&sides[i]->watcher, now);
            schedule_poll(sides[i]->job, &sides[i]->jobs, &(struct children){0}, &node, now);
        }
    }
}

static int set_up(void **state)
{
    workers = mmap(NULL, WORKERS * sizeof *workers, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    /* The kernel would otherwise change the sleepers' memory at a time of its own. */
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    task = fork();
    if (task == 0)
        run_task();
    for (size_t i = 0; i < WORKERS; i++) {
        while (!workers[i].pid)
            usleep(500);
        wait_for_rest(workers[i].pid);
    }
    wait_for_rest(task);
    node = (struct node){.name = "n1", .state_dir = scratch_directory()};
    node.settings.sample_interval = INTERVAL;
    node.settings.metric_source = SOURCE_SAMPLER;
    now = 1000.125;
    begin_side(&fast, "7");
    begin_side(&full, "8");
    take_samples(4);
    return 0;
}

static int tear_down(void **state)
{
    kill(-task, SIGKILL);
    waitpid(task, NULL, 0);
    struct side *sides[] = {&fast, &full};
    for (size_t i = 0; i < COUNT(sides); i++) {
        watcher_end_job(&sides[i]->watcher, sides[i]->job, now);
        assert_int_equal(sides[i]->job->sleepers.count + sides[i]->job->sleepers.parked, 0);
        job_destroy(sides[i]->job);
        free(sides[i]->watcher.scan.foreign);
    }
    munmap((void *)workers, WORKERS * sizeof *workers);
    remove_tree(node.state_dir.text);
    return 0;
}

static struct proc_text series_of(const struct side *side)
{
    struct proc_text series;
    assert_true(
        proc_read_file(path_of("%s/" SERIES_FILE, job_entry(side->job).text).text, &series));
    assert_true(strlen(series.text) < sizeof series.text - 1);
    return series;
}

static void assert_same_results(void)
{
    struct proc_text got = series_of(&fast), expected = series_of(&full);
    assert_string_equal(got.text, expected.text);
    const struct node_use *use = &fast.job->use.counted, *true_use = &full.job->use.counted;
    assert_near(use->cpu_seconds, true_use->cpu_seconds, 1e-9);
    assert_near(use->blocked_seconds, true_use->blocked_seconds, 1e-3);
    assert_near(use->start_up_seconds, true_use->start_up_seconds, 1e-3);
    assert_int_equal(use->io_bytes, true_use->io_bytes);
    assert_int_equal(use->peak_memory_bytes, true_use->peak_memory_bytes);
    const struct job_programs *programs = &fast.job->programs, *true_programs = &full.job->programs;
    assert_int_equal(programs->count, true_programs->count);
    for (size_t i = 0; i < programs->count; i++) {
        assert_near(programs->all[i]->cpu_seconds, true_programs->all[i]->cpu_seconds, 1e-6);
        assert_int_equal(programs->all[i]->executions, true_programs->all[i]->executions);
    }
}

/* The dynamic model's features are computed from the series alone. */
static void whatever_sleepers_do_the_results_are_those_of_a_full_reading(void **state)
{
    struct random random = {5};
    bool is_done[ACTIONS] = {0};
    for (int sample = 0; sample < 30; sample++) {
        for (size_t count = random_below(&random, 4); count > 0; count--) {
            size_t i = random_below(&random, WORKERS);
            enum action action = WRITE + (int)random_below(&random, ACTIONS - WRITE);
            is_done[action] |= workers[i].pid != 0;
            if (workers[i].pid)
                have_worker(i, action);
        }
        take_samples(1);
        assert_same_results();
    }
    for (enum action action = WRITE; action < ACTIONS; action++)
        assert_true(is_done[action]);
    assert_true(fast.job->use.counted.cpu_seconds > 0);
    assert_true(fast.readings < full.readings / 2);
}

/* Its end is found in the very round in which its parent's counters take in its own. */
static void what_an_old_sleeper_did_counts_once_when_it_ends(void **state)
{
    uint64_t before = fast.job->sampler.totals[WRITTEN_BYTES];
    have_worker(0, WRITE);
    take_samples(12);
    assert_int_equal(fast.job->sampler.totals[WRITTEN_BYTES], before + BLOCK);
    have_worker(0, END);
    take_samples(2);
    assert_int_equal(fast.job->sampler.totals[WRITTEN_BYTES], before + BLOCK);
}

static void sleepers_leave_the_rounds_and_close_their_files(void **state)
{
    struct process *process;
    TAILQ_FOREACH (process, &fast.job->processes, in_job) {
        /* The resolver has nothing to ask. */
        process->interpreter.has_news = false;
        assert_false(process->readings.opened);
    }
    take_samples(1);
    assert_true(TAILQ_EMPTY(&fast.job->active));
    assert_int_equal(fast.job->sleepers.parked, 1 + WORKERS);
    assert_true(TAILQ_FIRST(&full.job->processes)->readings.opened);

    have_worker(3, COMPUTE);
    take_samples(1);
    assert_int_equal(fast.job->sleepers.parked, WORKERS);
    assert_same_results();
}

static void a_sleeper_that_is_blocked_later_is_found_at_the_next_look(void **state)
{
    assert_false(fast.job->use.is_blocked);
    have_worker(WORKERS - 1, WAIT_IN_D);
    take_samples(1);
    assert_true(fast.job->use.is_blocked);
    take_samples(3);
    assert_true(fast.job->use.is_blocked);
    assert_near(fast.job->use.counted.start_up_seconds, full.job->use.counted.start_up_seconds,
                1e-3);
}

static void sleepers_that_are_stopped_are_a_suspension_until_they_go_on(void **state)
{
    for (int stops = 1; stops >= 0; stops--) {
        assert_int_equal(kill(-task, stops ? SIGSTOP : SIGCONT), 0);
        waitpid(task, NULL, stops ? WUNTRACED : WCONTINUED);
        for (size_t i = 0; i < WORKERS; i++)
            wait_for_rest(workers[i].pid);
        wait_for_rest(task);
        for (int sample = 0; sample < 3; sample++) {
            take_samples(1);
            assert_int_equal(fast.job->suspension.is_suspended, stops);
        }
    }
    assert_same_results();
}

/* As swapping does, this changes the memory of processes that do not run. */
static void memory_that_is_changed_from_outside_is_right_at_the_next_sample(void **state)
{
    uint64_t before = fast.job->use.counted.peak_memory_bytes;
    for (size_t i = 0; i < WORKERS; i++)
        if (process_vm_writev(workers[i].pid, &(struct iovec){memory, BLOCK}, 1,
                              &(struct iovec){memory, BLOCK}, 1, 0) != BLOCK)
            skip();
    take_samples(2);
    assert_true(fast.job->use.counted.peak_memory_bytes > before + WORKERS * BLOCK / 2);
    assert_int_equal(fast.job->use.counted.peak_memory_bytes,
                     full.job->use.counted.peak_memory_bytes);
}

static void scan_after(double seconds)
{
    now += seconds;
    watcher_poll(&fast.watcher, now);
}

static void a_scan_finds_new_processes_and_no_threads_without_listing_proc(void **state)
{
    scan_after(0.1);
    long pid_before = fast.watcher.scan.newest_pid;
    uint64_t added = fast.watcher.processes.added;
    listings = 0;
    have_worker(0, START_THREAD);
    scan_after(0.1);
    assert_int_equal(fast.watcher.processes.added, added);
    have_worker(1, WAIT_IN_D);
    scan_after(0.1);
    assert_int_equal(fast.watcher.processes.added, added + 1);
    assert_int_equal(TAILQ_LAST(&fast.job->processes, process_list)->parent, workers[1].pid);
    long new_pids = fast.watcher.scan.newest_pid - pid_before;
    /* The pids may have wrapped around, or a busy machine may have used very many. */
    if (fast.watcher.scan.is_exact && new_pids > 0 && new_pids < 2000)
        assert_int_equal(listings, 0);

    listings = 0;
    have_worker(2, WAIT_IN_D);
    scan_after(10);
    assert_int_equal(fast.watcher.processes.added, added + 2);
    assert_int_equal(listings, 1);
}

static void among_many_jobs_only_one_that_has_not_changed_waits_for_its_checkpoint(void **state)
{
    struct job *job = fast.job;
    job->opened_at = now;
    job->programs.files.unexamined = 0;
    checkpoint_write(&node, job, now);
    take_samples(1);
    job->jobs_on_node = 100;
    double saved_at = job->saved.at;
    assert_true(checkpoint_poll(&node, job, now) > now + 200);
    assert_near(job->saved.at, saved_at, 0);

    have_worker(0, WRITE);
    take_samples(1);
    job->jobs_on_node = 100;
    checkpoint_poll(&node, job, now);
    assert_near(job->saved.at, now, 0);

    /* An alert asks for one at once. */
    job->checkpoint_at = ++now;
    checkpoint_poll(&node, job, now);
    assert_near(job->saved.at, now, 0);

    job->jobs_on_node = FEW_JOBS;
    now += INTERVAL;
    checkpoint_poll(&node, job, now);
    assert_near(job->saved.at, now, 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(whatever_sleepers_do_the_results_are_those_of_a_full_reading),
        TEST(what_an_old_sleeper_did_counts_once_when_it_ends),
        TEST(sleepers_leave_the_rounds_and_close_their_files),
        TEST(a_sleeper_that_is_blocked_later_is_found_at_the_next_look),
        TEST(sleepers_that_are_stopped_are_a_suspension_until_they_go_on),
        TEST(memory_that_is_changed_from_outside_is_right_at_the_next_sample),
        TEST(a_scan_finds_new_processes_and_no_threads_without_listing_proc),
        TEST(among_many_jobs_only_one_that_has_not_changed_waits_for_its_checkpoint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
