#include "agent/proxy.h"

#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "agent/procfs.h"
#include "agent/way.h"
#include "common/base/scope.h"
#include "common/node/children.h"

/* The child's descriptors. */
enum { REPORT = 3, HANDLE, NAMESPACE, COPY };

static int copy_out(int fd)
{
    static char block[1 << 17];
    size_t total = 0;
    for (ssize_t got; (got = read(fd, block, sizeof block)); total += (size_t)got) {
        errno = got < 0 ? errno : EFBIG;
        if (got < 0 || total >= PROXY_LIMIT || write_all(COPY, block, (size_t)got) < 0)
            return -1;
    }
    return 0;
}

static int read_as_user(const struct open_request *request, bool has_handle, bool copies)
{
    const struct credentials *user = &request->user;
    if (setgroups(user->group_count, user->groups) < 0 || setgid(user->gid) < 0 ||
        setuid(user->uid) < 0 || prctl(PR_SET_DUMPABLE, 0) < 0)
        return -1;
    /* This fails where the process has none of its own. */
    setns(NAMESPACE, CLONE_NEWUSER);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    int file = request->by_path ? open_without_links(has_handle ? HANDLE : -1, request->path.text)
                                : HANDLE;
    struct stat status;
    if (file < 0 || fstat(file, &status) < 0)
        return -1;
    /* Whether or not it is copied, the user must be able to read it. */
    int fd = S_ISREG(status.st_mode)
                 ? open(path_of("/proc/self/fd/%d", file).text, O_RDONLY | O_NONBLOCK)
                 : file;
    if (fd < 0)
        return -1;
    errno = EFBIG;
    if (copies && (status.st_size > PROXY_LIMIT || copy_out(fd) < 0))
        return -1;
    return write_all(REPORT, &status, sizeof status);
}

int proxy_read(const struct open_request *request, int handle, struct stat *status, int copy)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    AUTO_CLOSE int report = ends[0];
    AUTO_CLOSE int namespace = proc_open(request->used_by, "ns/user");
    pid_t child = child_fork((int[]){ends[1], handle, namespace, copy}, 4);
    if (child == 0)
        _exit(read_as_user(request, handle >= 0, copy >= 0) < 0 ? errno : 0);
    close(ends[1]);
    int fate = 0;
    if (child < 0 || waitpid(child, &fate, 0) < 0)
        return -1;
    if (fate == 0 && read(report, status, sizeof *status) == sizeof *status)
        return 0;
    errno = WIFEXITED(fate) && fate ? WEXITSTATUS(fate) : EINTR;
    return -1;
}
