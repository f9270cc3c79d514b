#include "common/node/timely.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "common/base/files.h"
#include "common/base/scope.h"

bool do_in_time(void (*work)(void *state), void *state, size_t size, int seconds)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return false;
    pid_t child = fork();
    if (child == 0) {
        /* slurmd may wait for the end of our output. */
        int nothing = open("/dev/null", O_RDWR);
        for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
            if (fd != ends[1])
                dup2(nothing, fd);
        work(state);
        _exit(write_all(ends[1], state, size) < 0);
    }
    close(ends[1]);
    AUTO_CLOSE int answer = ends[0];
    struct pollfd wait = {.fd = answer, .events = POLLIN};
    if (TEMP_FAILURE_RETRY(poll(&wait, 1, 1000 * seconds)) == 1 &&
        read(answer, state, size) == (ssize_t)size) {
        waitpid(child, NULL, 0);
        return true;
    }
    if (child > 0)
        kill(child, SIGKILL);
    return false;
}
