/* The hooks in a task's own process, between fork and exec. They wait for nothing and print
 * nothing, since their output would be the job's. */
#include <fcntl.h>
#include <slurm/spank.h>
#include <string.h>
#include <sys/socket.h>

#include "common/base/clock.h"
#include "common/base/scope.h"
#include "common/node/channel.h"
#include "common/node/node.h"
#include "common/node/task_message.h"

/* Opened as root, and used as the user. */
static int agent = -1;

int slurm_spank_task_init_privileged(spank_t spank, int count, char **arguments)
{
    struct node node;
    struct error ignored;
    if (node_in_hook(&node, count, arguments, &ignored) < 0)
        return ESPANK_SUCCESS;
    struct sockaddr_un address = channel_address(node_path(&node, TASKS_SOCKET).text);
    agent = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct ucred peer;
    if (connect(agent, (struct sockaddr *)&address, sizeof address) < 0 ||
        getsockopt(agent, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) < 0 ||
        peer.uid != geteuid())
        close_descriptor(&agent);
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

int slurm_spank_task_init(spank_t spank, int count, char **arguments)
{
    struct task_message message = {
        .version = TASK_MESSAGE_VERSION,
        .time = monotonic_now(),
        .user = {.uid = geteuid(), .gid = getegid()},
    };
    if (agent >= 0 && spank_get_item(spank, S_JOB_ID, &message.job) == ESPANK_SUCCESS) {
        int groups = getgroups(MOST_GROUPS, message.user.groups);
        message.user.group_count = groups > 0 ? (uint32_t)groups : 0;
        AUTO_CLOSE int executable = open_executable(spank);
        channel_send(agent, &message, sizeof message, executable);
    }
    close_descriptor(&agent);
    return ESPANK_SUCCESS;
}
