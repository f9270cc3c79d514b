#include "common/node/job_hooks.h"

#include <ctype.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <syslog.h>

#include "common/base/scope.h"
#include "common/node/launch.h"
#include "common/node/notes.h"
#include "common/node/spool.h"

enum { HOOK_WAIT = 5 };

/* Users choose some values, and a line break in one would forge the origin's next line. */
#define COPY_VARIABLE(array, value)                                                                \
    snprintf(array, sizeof(array), "%.*s", (int)strcspn(value, "\n"), value)

struct hook {
    enum job_event event;
    uint32_t job;
    int count;
    char *const *arguments;
};

struct hook_result {
    bool is_marked;
    struct error err; /* "" where all went well */
};

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static struct origin origin_of_environment(void)
{
    struct origin origin = {.restarts = -1, .boot = this_boot()};
    COPY_VARIABLE(origin.cluster, variable("SLURM_CLUSTER_NAME"));
    COPY_VARIABLE(origin.user, variable("SLURM_JOB_USER"));
    COPY_VARIABLE(origin.account, variable("SLURM_JOB_ACCOUNT"));
    COPY_VARIABLE(origin.partition, variable("SLURM_JOB_PARTITION"));
    if (isdigit((unsigned char)variable("SLURM_JOB_RESTART_COUNT")[0]))
        origin.restarts = (int)strtol(variable("SLURM_JOB_RESTART_COUNT"), NULL, 10);
    /* Slurm's own numbers count MIG instances as GPUs, so UUIDs are better where it gives them. */
    const char *visible = variable("CUDA_VISIBLE_DEVICES");
    COPY_VARIABLE(origin.gpus, strchr(visible, '-') ? visible : variable("SLURM_JOB_GPUS"));
    return origin;
}

/* Not every release tells the epilog the partition, so the prolog leaves a mark. */
static bool is_ignored(const struct node *node, const struct hook *hook, const char *partition)
{
    struct path mark = spool_path(node, IGNORED, path_of("%u", hook->job).text);
    bool was_marked = unlink(mark.text) == 0;
    bool is_outside = partition[0] && !partition_is_watched(&node->settings, partition);
    if (hook->event == JOB_STARTS && is_outside)
        mknod(mark.text, S_IFREG | 0600, 0);
    return is_outside || (hook->event == JOB_ENDS && was_marked);
}

static void mark_spool(const struct hook *hook, struct hook_result *result)
{
    struct node node;
    struct error *err = &result->err;
    if (node_take_name(&node, getenv("SLURMD_NODENAME"), err) < 0 ||
        node_find_state(&node, hook->count, hook->arguments, err) < 0)
        return;
    bool must_end = hook->event == JOB_ENDS && spool_has_job(&node, hook->job);
    struct origin origin = origin_of_environment();
    result->is_marked = true;
    if (!must_end && is_turned_off(&node.settings))
        return;
    result->is_marked = false;
    if (spool_prepare(&node, err) < 0 ||
        (hook->arguments && node_save_arguments(&node, hook->count, hook->arguments, err) < 0))
        return;
    result->is_marked = true;
    if (!must_end && is_ignored(&node, hook, origin.partition))
        return;

    const char *nodes = getenv("SLURM_JOB_NODELIST") ?: variable("SLURM_NODELIST");
    result->is_marked = (hook->event == JOB_STARTS
                             ? spool_open_job(&node, hook->job, &origin, err)
                             : spool_end_job(&node, hook->job, origin.cluster, nodes, err)) == 0;
    struct error cause;
    if (agent_ensure(&node, &cause) < 0 && result->is_marked)
        *err = cause;
}

/* In a child that can be left behind, since a file system that hangs must not hold the node. */
static struct hook_result mark_in_time(const struct hook *hook)
{
    struct hook_result result = {0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0) {
        error_set(&result.err, "cannot make a pipe: %m");
        return result;
    }
    pid_t child = fork();
    if (child == 0) {
        /* slurmd may wait for the end of our output. */
        int nothing = open("/dev/null", O_RDWR);
        for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
            if (fd != ends[1])
                dup2(nothing, fd);
        mark_spool(hook, &result);
        _exit(write_all(ends[1], &result, sizeof result) < 0);
    }
    close(ends[1]);
    AUTO_CLOSE int answer = ends[0];
    if (poll(&(struct pollfd){.fd = answer, .events = POLLIN}, 1, 1000 * HOOK_WAIT) == 1 &&
        read(answer, &result, sizeof result) == sizeof result) {
        waitpid(child, NULL, 0);
        return result;
    }
    if (child > 0)
        kill(child, SIGKILL);
    error_set(&result.err, "state_dir or jobident.conf did not answer within %d s", HOOK_WAIT);
    return result;
}

int job_hook(enum job_event event, int count, char *const arguments[], struct error *err)
{
    struct node node;
    if (node_take_name(&node, getenv("SLURMD_NODENAME"), err) < 0)
        return -1;
    struct hook hook = {event, spool_parse_name(variable("SLURM_JOB_ID")).job, count, arguments};
    if (!hook.job)
        return fail(err, "SLURM_JOB_ID holds no job; only slurmd should run this");
    struct hook_result result = mark_in_time(&hook);
    if (event == JOB_ENDS && !result.is_marked)
        note_missed_epilog(node.name, hook.job);
    *err = result.err;
    return err->text[0] && !problem_is_repeat(node.name, "", err->text) ? -1 : 0;
}

int job_hook_program(enum job_event event)
{
    struct error err;
    if (job_hook(event, 0, NULL, &err) < 0) {
        openlog("jobident", LOG_PERROR, LOG_DAEMON);
        syslog(LOG_ERR, "%s", err.text);
    }
    return 0;
}
