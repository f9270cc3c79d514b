/* What the enforcer does to the tasks and processes of a program that must be stopped. */
#include "tests/unit/enforce/enforced_job.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

static struct task_reply reply_to_task(unsigned content, struct verdict verdict)
{
    int ends[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends), 0);
    AUTO_CLOSE int own = ends[0];
    last_pid++;
    struct process *task = start_process(last_pid, 0, (uint64_t)last_pid);
    task->executed = false;
    task->reply = ends[1];
    struct task_reply reply;
    enforce();
    assert_int_equal(read(own, &reply, sizeof reply), -1);
    examine(task->program->executable, content, verdict);
    enforce();
    assert_int_equal(read(own, &reply, sizeof reply), sizeof reply);
    return reply;
}

static void a_task_waits_for_its_verdict_and_one_refused_task_shows_the_notice(void **state)
{
    configure("on_miner = stop");
    assert_false(reply_to_task(1, HONEST).refused);
    struct task_reply first = reply_to_task(2, MINER), second = reply_to_task(2, MINER);
    assert_true(first.refused && second.refused);
    assert_mentions(first.notice, "job 7 is cancelled");
    assert_string_equal(second.notice, "");
    AUTO_JSON json_object *alert = take_one(ALERTS);
    assert_mentions(json_text(alert, "message"), "tried to start a miner");
}

/* The child runs this test's own executable. `wrong_inode` makes the agent believe otherwise. */
static pid_t run_child(unsigned content, struct verdict verdict, bool wrong_inode)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        pause();
    }
    struct stat status;
    assert_int_equal(stat("/proc/self/exe", &status), 0);
    struct process *task = start_process(child, content, status.st_ino + wrong_inode);
    examine(task->program->executable, content, verdict);
    return child;
}

/* A SIGKILL that was sent earlier wins. */
static int signal_that_ends(pid_t child)
{
    int status;
    kill(child, SIGTERM);
    assert_int_equal(waitpid(child, &status, 0), child);
    return WTERMSIG(status);
}

static void only_a_stopped_program_is_killed_and_only_after_slurm_has_had_its_turn(void **state)
{
    configure("on_miner = stop");
    pid_t early = run_child(1, MINER, false), miner = run_child(2, MINER, false),
          honest = run_child(3, HONEST, false), reused_pid = run_child(4, MINER, true);
    enforce_at(100);
    enforce_at(102);
    assert_int_equal(signal_that_ends(early), SIGTERM);
    processes_remove(&processes, processes_find(&processes, early));
    enforce_at(103);
    assert_int_equal(signal_that_ends(miner), SIGKILL);
    assert_int_equal(signal_that_ends(honest), SIGTERM);
    assert_int_equal(signal_that_ends(reused_pid), SIGTERM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        with_job(a_task_waits_for_its_verdict_and_one_refused_task_shows_the_notice),
        with_job(only_a_stopped_program_is_killed_and_only_after_slurm_has_had_its_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
