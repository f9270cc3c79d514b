/* Following a job's processes, and charging their CPU time to programs.
 *
 * The perf events are made up, and so are the CPU clocks of the pids from FIRST_PID on, which no
 * real process can have. That makes the times exact. tests/cluster/jobs has the real kernel. The
 * test of lost events uses real processes, since the watcher must then find them in /proc.
 */
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>

#include "agent/watch/watcher.h"
#include "common/base/clock.h"
#include "common/os/procfs.h"

enum { FIRST_PID = 5000000, PIDS = 12, FILES = 6, MAX_EVENTS = 16 };
enum { TASK = FIRST_PID, CHILD, STRANGER = FIRST_PID + PIDS - 1 };
enum { SHELL = 1, SOLVER, TOOL, LIBRARY }; /* These are inodes. */

static struct made_up_process {
    double rate, used;
    int file;       /* This is the inode of its executable, or 0. */
    bool exists;    /* It has not been reaped yet. */
    bool is_in_job; /* It is a task, or descends from one. */
} kernel[PIDS];

static struct process_event events[MAX_EVENTS];
static size_t event_count;
static bool events_were_lost;
static double now, true_seconds[FILES];
static int true_executions[FILES];

static struct node node;
static struct job_list jobs;
static struct job *job;
static struct watcher watcher;

#define STAND_IN(name) __typeof__(name) stand_in_##name __asm__("__wrap_" #name)
#define REAL(name) __typeof__(name) real_##name __asm__("__real_" #name)
REAL(clock_getcpuclockid);
REAL(clock_gettime);
STAND_IN(clock_getcpuclockid);
STAND_IN(clock_gettime);
STAND_IN(perf_drain);
STAND_IN(perf_follow_cpus);

int stand_in_clock_getcpuclockid(pid_t pid, clockid_t *clock)
{
    if (pid < FIRST_PID)
        return real_clock_getcpuclockid(pid, clock);
    *clock = pid;
    return kernel[pid - FIRST_PID].exists ? 0 : ESRCH;
}

int stand_in_clock_gettime(clockid_t clock, struct timespec *time)
{
    if (clock < FIRST_PID)
        return real_clock_gettime(clock, time);
    double used = kernel[clock - FIRST_PID].used;
    *time = (struct timespec){(time_t)used, (long)(1e9 * (used - floor(used)))};
    return kernel[clock - FIRST_PID].exists ? 0 : -1;
}

bool stand_in_perf_drain(struct perf *perf, double until,
                         void (*take)(void *context, const struct process_event *event),
                         void *context)
{
    for (size_t i = 0; i < event_count && !events_were_lost; i++)
        take(context, &events[i]);
    bool is_complete = !events_were_lost;
    event_count = 0;
    events_were_lost = false;
    return is_complete;
}

bool stand_in_perf_follow_cpus(struct perf *perf)
{
    return false;
}

static int set_up(void **state)
{
    node = (struct node){.name = "n1", .state_dir = scratch_directory()};
    struct error err;
    assert_int_equal(make_directory(spool_path(&node, RUNNING, "7").text, 0700, &err), 0);
    job = job_create(&node, RUNNING, "7");
    TAILQ_INIT(&jobs);
    TAILQ_INSERT_TAIL(&jobs, job, link);
    now = 1000;
    /* The stand-ins never look at the struct perf. */
    watcher = (struct watcher){.jobs = &jobs, .perf = (struct perf *)events, .enabled_at = 1};
    memset(kernel, 0, sizeof kernel);
    memset(true_seconds, 0, sizeof true_seconds);
    memset(true_executions, 0, sizeof true_executions);
    return 0;
}

static int tear_down(void **state)
{
    watcher_end_job(&watcher, job, now);
    job_destroy(job);
    free(watcher.scan.foreign);
    remove_tree(node.state_dir.text);
    return 0;
}

static struct made_up_process *kernels(pid_t pid)
{
    return &kernel[pid - FIRST_PID];
}

static void let_time_pass(double seconds)
{
    now += seconds;
    for (struct made_up_process *process = kernel; process < kernel + PIDS; process++) {
        process->used += process->rate * seconds;
        true_seconds[process->file] += process->is_in_job ? process->rate * seconds : 0;
    }
}

static void run_round_after(double seconds)
{
    let_time_pass(seconds);
    watcher_poll(&watcher, now);
}

static void report(struct process_event event)
{
    assert_true(event_count < MAX_EVENTS);
    event.seen.time = now;
    events[event_count++] = event;
}

static void announce_task(pid_t pid)
{
    struct received_task task = {.message = {.job = 7, .time = now}, .pid = pid, .reply = -1};
    watcher_add_task(&watcher, job, &task);
}

static void maps(pid_t pid, int file)
{
    report((struct process_event){
        .kind = EVENT_MAP, .pid = pid, .seen = {.id.inode = (uint64_t)file, .path = "/file"}});
}

static void execs(pid_t pid, int file)
{
    kernels(pid)->file = file;
    true_executions[file] += kernels(pid)->is_in_job;
    report((struct process_event){.kind = EVENT_EXEC, .pid = pid});
    maps(pid, file);
}

static void starts_task(int file, double rate)
{
    *kernels(TASK) = (struct made_up_process){.exists = true, .rate = rate, .is_in_job = true};
    announce_task(TASK);
    execs(TASK, file);
}

static void forks(pid_t parent, pid_t pid, double rate)
{
    *kernels(pid) =
        (struct made_up_process){rate, 0, kernels(parent)->file, true, kernels(parent)->is_in_job};
    report((struct process_event){.kind = EVENT_FORK, .pid = pid, .parent = parent});
}

static void exits(pid_t pid, bool is_reaped)
{
    kernels(pid)->rate = 0;
    kernels(pid)->exists = !is_reaped;
    report((struct process_event){.kind = EVENT_EXIT, .pid = pid});
}

static struct process *followed(pid_t pid)
{
    return processes_find(&watcher.processes, pid);
}

static const struct job_file *executable(int file)
{
    return job_files_find(&job->programs.files, &(struct file_id){.inode = (uint64_t)file}, false);
}

#define assert_charged(file, seconds) assert_near(executable(file)->cpu_seconds, seconds, 1e-6)

static void a_child_runs_its_parents_program_until_it_execs(void **state)
{
    starts_task(SHELL, 0);
    forks(TASK, CHILD, 0.5);
    run_round_after(1);
    assert_ptr_equal(followed(CHILD)->program, followed(TASK)->program);
    assert_int_equal(followed(CHILD)->parent, TASK);

    let_time_pass(1);
    execs(CHILD, SOLVER);
    run_round_after(6);
    assert_charged(SHELL, 1);
    assert_charged(SOLVER, 3);
    assert_int_equal(executable(SHELL)->base_program->executions, 1);
    assert_int_equal(executable(SOLVER)->base_program->executions, 1);
    assert_false(job->may_have_missed);
}

static void a_library_takes_over_the_time_of_its_process_alone(void **state)
{
    starts_task(SOLVER, 1);
    forks(TASK, CHILD, 0.25);
    run_round_after(2);
    maps(TASK, LIBRARY);
    maps(TASK, LIBRARY);
    run_round_after(2);
    const struct job_program *with = followed(TASK)->program, *without = followed(CHILD)->program;
    assert_true(with->file->is_library && with->parent == without);
    assert_near(with->cpu_seconds, 4, 1e-6);
    assert_near(without->cpu_seconds, 1, 1e-6);
    assert_int_equal(with->executions, 1);
    assert_int_equal(without->executions, 0);
    assert_charged(SOLVER, 5);
}

static void the_last_stretch_is_read_from_a_zombie_and_else_estimated(void **state)
{
    for (int is_reaped = 0; is_reaped <= 1; is_reaped++) {
        int file = is_reaped ? SOLVER : TOOL;
        starts_task(file, 0.5);
        run_round_after(2);
        kernels(TASK)->rate = 1;
        let_time_pass(1);
        exits(TASK, is_reaped);
        run_round_after(0.5);
        assert_charged(file, is_reaped ? 1.5 : 2);
        assert_near(executable(file)->base_program->estimated_seconds, is_reaped ? 0.5 : 0, 1e-6);
        kernels(TASK)->exists = false;
        run_round_after(5);
        run_round_after(5);
        assert_null(followed(TASK));
    }
}

static void a_process_that_was_never_read_counts_as_busy_unless_it_started_others(void **state)
{
    starts_task(SHELL, 0);
    forks(TASK, CHILD, 0);
    execs(CHILD, TOOL);
    let_time_pass(0.004);
    exits(CHILD, true);
    exits(TASK, true);
    run_round_after(0.001);
    assert_true(TAILQ_EMPTY(&job->processes));
    assert_charged(TOOL, 0.004);
    assert_charged(SHELL, 0);
}

static void a_stranger_that_gets_a_used_pid_is_not_charged(void **state)
{
    starts_task(SHELL, 0);
    forks(TASK, CHILD, 0.5);
    execs(CHILD, SOLVER);
    run_round_after(2);
    exits(CHILD, true);
    forks(STRANGER, CHILD, 1);
    execs(CHILD, TOOL);
    run_round_after(10);
    assert_null(followed(CHILD));
    assert_null(executable(TOOL));
    assert_charged(SOLVER, 1);
}

static void events_from_before_a_task_belong_to_the_pids_earlier_owner(void **state)
{
    execs(TASK, TOOL);
    forks(TASK, CHILD, 1);
    exits(TASK, true);
    let_time_pass(0.001);
    starts_task(SOLVER, 1);
    run_round_after(1);
    assert_null(executable(TOOL));
    assert_null(followed(CHILD));
    assert_charged(SOLVER, 1);
}

/* The job has no sample due, and thousands of other sleepers. The task is given a parent, since a
 * task is never read less often. */
static struct process *parked_task(void)
{
    starts_task(SOLVER, 0);
    followed(TASK)->parent = STRANGER;
    job->suspension.due = INFINITY;
    job->sleepers.count += 4000;
    run_round_after(1);
    followed(TASK)->interpreter.has_news = false;
    run_round_after(1);
    assert_true(followed(TASK)->is_parked);
    return followed(TASK);
}

static void a_sleeper_that_wakes_is_charged_at_a_tick_or_else_within_six_seconds(void **state)
{
    struct process *task = parked_task();
    kernels(TASK)->rate = 1;
    run_round_after(1);
    assert_charged(SOLVER, 0);
    report((struct process_event){.kind = EVENT_SAMPLE, .pid = TASK});
    run_round_after(0.25);
    assert_charged(SOLVER, 1.25);

    kernels(TASK)->rate = 0;
    run_round_after(1);
    assert_true(task->is_parked);
    kernels(TASK)->rate = 0.5;
    run_round_after(6);
    assert_charged(SOLVER, 4.25);
}

static void a_task_is_read_as_often_among_thousands_of_sleepers(void **state)
{
    struct process *task = parked_task();
    assert_true(process_due_at(task) > now + 4);
    task->parent = 0;
    assert_true(process_due_at(task) < now + 0.25);
    task->parent = STRANGER;
    job->sleepers.count -= 4000; /* They are now another job's. */
    assert_true(process_due_at(task) < now + 0.25);
}

static void only_the_events_of_a_job_call_for_a_round(void **state)
{
    struct process *task = parked_task();
    forks(STRANGER, CHILD, 1);
    execs(CHILD, TOOL);
    exits(CHILD, true);
    assert_false(watcher_take_events(&watcher, now));
    assert_true(task->is_parked);
    forks(TASK, CHILD, 1);
    assert_true(watcher_take_events(&watcher, now));
    assert_false(task->is_parked);
    run_round_after(1);
    events_were_lost = true;
    assert_true(watcher_take_events(&watcher, now));
}

/* Returns a real child of this process that has become /bin/sleep. */
static pid_t start_sleeper(void)
{
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    pid_t pid = fork();
    if (pid == 0) {
        execl("/bin/sleep", "sleep", "120", NULL);
        _exit(1);
    }
    close(ends[1]);
    assert_int_equal(read(ends[0], &(char){0}, 1), 0);
    close(ends[0]);
    return pid;
}

static void after_lost_events_the_processes_are_found_in_proc(void **state)
{
    announce_task(getpid());
    pid_t sleeper = start_sleeper();
    run_round_after(1);
    bool was_followed_before = followed(sleeper), had_missed_before = job->may_have_missed;
    events_were_lost = true;
    run_round_after(1);
    kill(sleeper, SIGKILL);
    waitpid(sleeper, NULL, 0);

    assert_false(was_followed_before || had_missed_before);
    assert_true(job->may_have_missed);
    assert_int_equal(watcher.losses, 1);
    assert_non_null(followed(sleeper));
    assert_int_equal(followed(sleeper)->parent, getpid());
    struct stat status;
    assert_int_equal(stat("/bin/sleep", &status), 0);
    assert_int_equal(followed(sleeper)->program->executable->id.inode, status.st_ino);

    /* No event tells of its end either. */
    run_round_after(5);
    run_round_after(5);
    assert_null(followed(sleeper));
}

static void
an_exec_is_found_even_if_its_loss_is_reported_after_the_process_fell_asleep(void **state)
{
    pid_t sleeper = start_sleeper();
    announce_task(sleeper);
    report((struct process_event){.kind = EVENT_EXEC, .pid = sleeper});
    maps(sleeper, SHELL);
    for (uint64_t fields[PROC_FIELDS] = {0};
         fields[PROC_STATE] != 'S' || !followed(sleeper)->is_asleep; usleep(10000)) {
        assert_true(proc_stat_of(sleeper, fields));
        run_round_after(5);
    }
    uint64_t before = followed(sleeper)->program->executable->id.inode;
    events_were_lost = true;
    run_round_after(1);
    uint64_t after = followed(sleeper)->program->executable->id.inode;
    kill(sleeper, SIGKILL);
    waitpid(sleeper, NULL, 0);

    struct stat status;
    assert_int_equal(stat("/bin/sleep", &status), 0);
    assert_int_equal(before, SHELL);
    assert_int_equal(after, status.st_ino);
}

static void take_random_step(struct random *random)
{
    pid_t pid = FIRST_PID + (pid_t)random_below(random, PIDS),
          parent = FIRST_PID + (pid_t)random_below(random, PIDS);
    parent = kernels(parent)->exists ? parent : TASK;
    if (!kernels(pid)->exists)
        forks(parent, pid, (double)random_below(random, 5) / 4);
    else if (pid == TASK || pid == STRANGER || random_below(random, 2))
        execs(pid, 1 + (int)random_below(random, FILES - 1));
    else
        exits(pid, true);
}

/* Each process works at a steady rate and lives until a round has seen it, so every estimate must
 * be exact. There are few pids, so that they are used again and again, by the job and by strangers.
 */
static void any_history_is_followed_and_charged_exactly(void **state)
{
    for (uint64_t seed = 1; seed <= 50; seed++) {
        tear_down(NULL);
        set_up(NULL);
        struct random random = {seed};
        *kernels(STRANGER) = (struct made_up_process){.exists = true, .rate = 1};
        starts_task(SHELL, 0.25);
        for (int step = 0; step < 300; step++) {
            run_round_after(0.011);
            for (pid_t pid = FIRST_PID; pid < FIRST_PID + PIDS; pid++) {
                bool is_wanted = kernels(pid)->exists && kernels(pid)->is_in_job;
                assert_int_equal(followed(pid) != NULL, is_wanted);
                if (is_wanted)
                    assert_ptr_equal(followed(pid)->program->executable,
                                     executable(kernels(pid)->file));
            }
            let_time_pass(0.001 * (double)random_below(&random, 200));
            take_random_step(&random);
        }
        run_round_after(0.011);
        watcher_end_job(&watcher, job, now);
        for (int file = 1; file < FILES; file++) {
            assert_true(true_executions[file] > 0);
            assert_int_equal(executable(file)->base_program->executions, true_executions[file]);
            assert_near(executable(file)->cpu_seconds, true_seconds[file], 1e-4);
        }
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_child_runs_its_parents_program_until_it_execs),
        TEST(a_library_takes_over_the_time_of_its_process_alone),
        TEST(the_last_stretch_is_read_from_a_zombie_and_else_estimated),
        TEST(a_process_that_was_never_read_counts_as_busy_unless_it_started_others),
        TEST(a_stranger_that_gets_a_used_pid_is_not_charged),
        TEST(events_from_before_a_task_belong_to_the_pids_earlier_owner),
        TEST(a_sleeper_that_wakes_is_charged_at_a_tick_or_else_within_six_seconds),
        TEST(a_task_is_read_as_often_among_thousands_of_sleepers),
        TEST(only_the_events_of_a_job_call_for_a_round),
        TEST(after_lost_events_the_processes_are_found_in_proc),
        TEST(an_exec_is_found_even_if_its_loss_is_reported_after_the_process_fell_asleep),
        TEST(any_history_is_followed_and_charged_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
