/* The hooks in slurmstepd, and in a task's own process between fork and exec. Unless a policy says
 * stop, they wait for nothing and print nothing, since their output would be the job's. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <slurm/slurm.h>
#include <slurm/spank.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/scope.h"
#include "common/os/channel.h"
#include "common/os/procfs.h"
#include "common/protocol/task_message.h"
#include "spank/step.h"

/* A refused task lingers, so that its job ends as cancelled rather than goes on or fails. */
enum { CANCEL_WAIT = 10, REFUSED_STATUS = 126 };

/* Set as root, and used as the user. */
static int agent = -1;

static void connect_to_agent(void)
{
    const struct step_info *step = this_step();
    if (!step->is_watched)
        return;
    agent = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct ucred peer;
    if (connect(agent, (const struct sockaddr *)&step->agent, sizeof step->agent) < 0 ||
        getsockopt(agent, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) < 0 ||
        peer.uid != geteuid())
        close_descriptor(&agent);
}

static struct task_message message_about_job(spank_t spank)
{
    struct task_message message = {.version = TASK_MESSAGE_VERSION, .time = monotonic_now()};
    uint32_t step = 0;
    spank_get_item(spank, S_JOB_ID, &message.job);
    spank_get_item(spank, S_JOB_STEPID, &step);
    spank_get_item(spank, S_JOB_UID, &message.user.uid);
    spank_get_item(spank, S_JOB_GID, &message.user.gid);
    if (step == SLURM_BATCH_SCRIPT)
        spank_get_item(spank, S_JOB_ARRAY_ID, &message.array_job);
    message.array_job = message.array_job == NO_VAL ? 0 : message.array_job;

    gid_t *groups = NULL;
    int count = 0;
    spank_get_item(spank, S_JOB_SUPPLEMENTARY_GIDS, &groups, &count);
    for (int i = 0; groups && i < count && i < MAX_GROUPS; i++)
        message.user.groups[message.user.group_count++] = groups[i];

    return message;
}

static struct cgroup cgroup_of_this_process(uint32_t job)
{
    struct proc_text memberships;
    return proc_read_file("/proc/self/cgroup", &memberships) ? cgroup_of_job(memberships.text, job)
                                                             : (struct cgroup){""};
}

int slurm_spank_task_post_fork(spank_t spank, int count, char **arguments)
{
    step_finish_lookup();
    /* The extern step has no task, and calls only this hook. */
    uint32_t step = 0;
    if (spank_get_item(spank, S_JOB_STEPID, &step) != ESPANK_SUCCESS || step != SLURM_EXTERN_CONT)
        return ESPANK_SUCCESS;
    connect_to_agent();
    struct task_message message = message_about_job(spank);
    message.is_allocation = true;
    message.cgroup = cgroup_of_this_process(message.job);
    channel_send(agent, &message, sizeof message, -1);
    close_descriptor(&agent);
    return ESPANK_SUCCESS;
}

int slurm_spank_task_init_privileged(spank_t spank, int count, char **arguments)
{
    connect_to_agent();
    return ESPANK_SUCCESS;
}

/* Only what the user may run is passed on, or a label could tell of a file that they can't read. */
static int open_if_runnable(const char *path)
{
    AUTO_CLOSE int fd = open(path, O_PATH | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) ||
        access(path_of("/proc/self/fd/%d", fd).text, X_OK) < 0)
        return -1;
    return take_descriptor(&fd);
}

static int open_executable(spank_t spank)
{
    int argc = 0;
    char **argv = NULL;
    if (spank_get_item(spank, S_JOB_ARGV, &argc, &argv) != ESPANK_SUCCESS || argc < 1 || !argv[0])
        return -1;
    if (strchr(argv[0], '/'))
        return open_if_runnable(argv[0]);

    char search[8 * PATH_MAX], *rest = search;
    if (spank_getenv(spank, "PATH", search, sizeof search) != ESPANK_SUCCESS)
        return -1;
    int fd = -1;
    for (char *directory; fd < 0 && (directory = strtok_r(rest, ":", &rest));)
        fd = open_if_runnable(path_of("%s/%s", directory, argv[0]).text);
    return fd;
}

/* The agent learns of a script's interpreter from the exec. */
static bool is_script(const char *path)
{
    char start[2];
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC);
    return read(fd, start, sizeof start) == sizeof start && memcmp(start, "#!", sizeof start) == 0;
}

static void describe_executable(int fd, struct task_message *message)
{
    struct path link = path_of("/proc/self/fd/%d", fd);
    struct stat status;
    if (fd < 0 || is_script(link.text) || fstat(fd, &status) < 0 ||
        readlink(link.text, message->path, sizeof message->path - 1) < 0)
        return;
    message->executable =
        (struct file_times){nanoseconds_of(status.st_ctim), nanoseconds_of(status.st_mtim)};
    message->device = status.st_dev;
    message->inode = status.st_ino;
    message->size = (uint64_t)status.st_size;
    message->descriptor = fd;
}

/* Slurm ignores what an optional plugin's hook returns, so refusing a task means ending it. */
static void obey_verdict(void)
{
    struct task_reply reply = {0};
    struct pollfd answer = {.fd = agent, .events = POLLIN};
    if (poll(&answer, 1, (int)(1000 * this_step()->verdict_wait)) <= 0 ||
        channel_receive(agent, &reply, sizeof reply, NULL) != sizeof reply ||
        reply.version != TASK_MESSAGE_VERSION || !reply.refused)
        return;
    if (reply.notice[0])
        dprintf(STDERR_FILENO, "%.*s\n", (int)sizeof reply.notice, reply.notice);
    /* proctrack/linuxproc signals nothing that is still called slurmstepd. */
    prctl(PR_SET_NAME, "refused");
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGTERM);
    sigprocmask(SIG_BLOCK, &ending, NULL);
    sigtimedwait(&ending, NULL, &(struct timespec){.tv_sec = CANCEL_WAIT});
    _exit(REFUSED_STATUS);
}

int slurm_spank_task_init(spank_t spank, int count, char **arguments)
{
    if (agent < 0)
        return ESPANK_SUCCESS;
    struct task_message message = message_about_job(spank);
    message.stepd = this_stepd();
    /* It is the same for all tasks of the step. */
    int task_on_node = 0;
    spank_get_item(spank, S_TASK_ID, &task_on_node);
    if (task_on_node == 0)
        message.cgroup = cgroup_of_this_process(message.job);
    AUTO_CLOSE int executable = open_executable(spank);
    describe_executable(executable, &message);
    message.awaits_reply = this_step()->verdict_wait > 0 && message.inode;
    if (channel_send(agent, &message, sizeof message, -1) == 0 && message.awaits_reply)
        obey_verdict();
    close_descriptor(&agent);
    return ESPANK_SUCCESS;
}
