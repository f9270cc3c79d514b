#include "common/os/children.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "common/base/alloc.h"
#include "common/base/files.h"
#include "common/base/scope.h"

enum { FIRST_KEPT = 3 };

/* Enterprise Linux 8 is built without the name, and may run on a kernel that has the call. */
#if !defined(SYS_close_range) && (defined(__x86_64__) || defined(__aarch64__))
#define SYS_close_range 436
#endif

void close_descriptors_from(int first)
{
    /* The agent of a large node has thousands, and listing them takes milliseconds. */
#ifdef SYS_close_range
    if (syscall(SYS_close_range, first, ~0U, 0) == 0)
        return;
#endif
    AUTO(listing_free) struct listing descriptors = list_directory("/proc/self/fd");
    for (size_t i = 0; i < descriptors.count; i++) {
        int fd = (int)strtol(descriptors.entries[i]->d_name, NULL, 10);
        if (fd >= first)
            close(fd);
    }
}

pid_t child_fork(const int *kept, size_t count)
{
    pid_t parent = getpid(), child = fork();
    if (child != 0)
        return child;
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
        _exit(1);
    setpriority(PRIO_PROCESS, 0, 0);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    /* First out of the way, since one may stand where another belongs. */
    int end = FIRST_KEPT + (int)count;
    AUTO_FREE int *moved = xcalloc(count, sizeof *moved);
    for (size_t i = 0; i < count; i++)
        moved[i] = fcntl(kept[i], F_DUPFD, end);
    for (size_t i = 0; i < count; i++)
        if (dup2(moved[i], FIRST_KEPT + (int)i) < 0)
            close(FIRST_KEPT + (int)i);
    close_descriptors_from(end);
    return 0;
}

struct exit_description child_describe_exit(int status)
{
    struct exit_description description = {"could not be run"};
    if (WIFSIGNALED(status))
        snprintf(description.text, sizeof description.text, "was killed by signal %d",
                 WTERMSIG(status));
    else if (WEXITSTATUS(status) != 127)
        snprintf(description.text, sizeof description.text, "ended with status %d",
                 WEXITSTATUS(status));
    return description;
}
