#include "common/protocol/file_holds.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>

#include "common/base/clock.h"
#include "common/base/scope.h"
#include "common/os/channel.h"
#include "common/os/procfs.h"
#include "common/protocol/task_message.h"
#include "common/spool/spool.h"

/* Each job has two bytes. Read locks on a directory work on a full or read-only file system too. */
enum lock { HOLD, EPILOG_WAITS };

/* A hold that is about to end by itself is not worth an opener's life. */
static const double KILL_DELAY = 0.02;

static struct flock range_of(uint32_t job, enum lock lock, short type)
{
    return (struct flock){.l_type = type, .l_start = 2 * (off_t)job + lock, .l_len = 1};
}

static int take_lock(const struct node *node, uint32_t job, enum lock lock)
{
    AUTO_CLOSE int fd = open(node_path(node, "run").text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct flock range = range_of(job, lock, F_RDLCK);
    return fcntl(fd, F_SETLK, &range) < 0 ? -1 : take_descriptor(&fd);
}

/* `owner` is 0 for one in another PID namespace. */
static bool is_locked(int fd, uint32_t job, enum lock lock, pid_t *owner)
{
    struct flock range = range_of(job, lock, F_WRLCK);
    bool found = fcntl(fd, F_GETLK, &range) == 0 && range.l_type != F_UNLCK;
    *owner = range.l_pid;
    return found;
}

int file_hold_take(const struct node *node, uint32_t job)
{
    return take_lock(node, job, HOLD);
}

enum job_phase file_hold_phase(const struct node *node, int hold, uint32_t job, bool has_ended)
{
    /* In this order, since the epilog takes its lock before it renames the entry. */
    bool is_running = hold >= 0 && !has_ended && spool_has_job(node, job);
    return is_locked(hold, job, EPILOG_WAITS, &(pid_t){0}) ? PHASE_EPILOG
           : is_running                                    ? PHASE_RUNNING
                                                           : PHASE_RELEASED;
}

bool file_is_held(const struct node *node, uint32_t job)
{
    AUTO_CLOSE int fd = open(node_path(node, "run").text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd < 0 || is_locked(fd, job, HOLD, &(pid_t){0});
}

struct file_release file_release_begin(const struct node *node, uint32_t job)
{
    struct file_release release = {job, -1, -1};
    struct error ignored;
    /* Only root may say whom root kills. */
    if (check_trusted(node_path(node, "run").text, &ignored) < 0)
        return release;
    release.phase = take_lock(node, job, EPILOG_WAITS);
    release.agent = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = channel_address(node_path(node, TASKS_SOCKET).text);
    struct epilog_message message = {EPILOG_MESSAGE_MARK, job, monotonic_now()};
    if (connect(release.agent, (struct sockaddr *)&address, sizeof address) < 0 ||
        channel_send(release.agent, &message, sizeof message, -1) < 0)
        close_descriptor(&release.agent);
    return release;
}

/* A process gives up its locks before its files, and has closed both once it is a zombie. */
static bool group_lives(pid_t group)
{
    DIR *proc = opendir("/proc");
    bool lives = false;
    for (const struct dirent *entry; proc && !lives && (entry = readdir(proc));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        uint64_t fields[PROC_FIELDS];
        lives = pid > 0 && getpgid(pid) == group && proc_stat_of(pid, fields) &&
                fields[PROC_STATE] != 'Z';
    }
    if (proc)
        closedir(proc);
    return lives;
}

static void end_holders(int fd, uint32_t job)
{
    double began = monotonic_now(), deadline = began + EPILOG_WAIT_SECONDS;
    for (pid_t holder; is_locked(fd, job, HOLD, &holder) && monotonic_now() < deadline;) {
        pid_t group = holder > 0 && monotonic_now() > began + KILL_DELAY ? getpgid(holder) : -1;
        bool is_killed = group > 1 && group != getpgrp() && kill(-group, SIGKILL) == 0;
        do
            poll(NULL, 0, 1);
        while (is_killed && group_lives(group) && monotonic_now() < deadline);
    }
}

void file_release_finish(struct file_release *release)
{
    /* The agent answers by closing the connection. */
    if (release->agent >= 0)
        poll(&(struct pollfd){.fd = release->agent, .events = POLLIN}, 1,
             1000 * EPILOG_WAIT_SECONDS);
    close_descriptor(&release->agent);
    struct flock range = range_of(release->job, EPILOG_WAITS, F_UNLCK);
    if (fcntl(release->phase, F_SETLK, &range) == 0)
        end_holders(release->phase, release->job);
    close_descriptor(&release->phase);
}
