#include "common/slurm/libslurm_child.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "common/base/clock.h"
#include "common/base/files.h"
#include "common/base/scope.h"
#include "common/os/children.h"
#include "common/slurm/releases.h"

/* This only ends a call that hangs: libslurm's own time-outs are shorter. */
static const double CALL_TIMEOUT = 300;
static const double MAX_AGE = 30, MAX_IDLING = 10;
enum { CHILD_SOCKET = 3, CHILD_MESSAGES, MAX_MESSAGES = 4096, MAX_QUOTED = 400 };

/* Each is followed by `size` bytes. After a failure, those of a reply are the error's text. */
struct call_header {
    libslurm_handler *handler; /* in a request */
    bool limits_idling;        /* in a request */
    int result;                /* in a reply */
    size_t size;
};

/* Returns 0, or -1 with errno set, which is ETIMEDOUT once the monotonic deadline has passed. */
static int transfer(int socket, short direction, char *bytes, size_t size, double deadline)
{
    while (size > 0) {
        double left = deadline - monotonic_now();
        errno = ETIMEDOUT;
        if (left <= 0)
            return -1;
        errno = EPIPE;
        ssize_t done = direction == POLLIN ? recv(socket, bytes, size, MSG_DONTWAIT)
                                           : send(socket, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (done <= 0 && errno != EAGAIN && errno != EINTR)
            return -1;
        if (done <= 0)
            poll(&(struct pollfd){socket, direction, 0}, 1,
                 isinf(left) ? -1 : 1 + (int)(1000 * left));
        bytes += done > 0 ? done : 0;
        size -= done > 0 ? (size_t)done : 0;
    }
    return 0;
}

static int send_message(int socket, struct call_header header, const struct buffer *body,
                        double deadline)
{
    header.size = body ? body->size : 0;
    if (transfer(socket, POLLOUT, (char *)&header, sizeof header, deadline) < 0)
        return -1;
    return body ? transfer(socket, POLLOUT, body->bytes, body->size, deadline) : 0;
}

static int receive_message(int socket, struct call_header *header, struct buffer *body,
                           double deadline)
{
    if (transfer(socket, POLLIN, (char *)header, sizeof *header, deadline) < 0)
        return -1;
    return transfer(socket, POLLIN, buffer_extend(body, header->size), header->size, deadline);
}

/* exit() would write out the child's copy of what the parent has yet to print. */
static void exit_without_flushing(int status, void *unused)
{
    _exit(status);
}

static _Noreturn void serve(void)
{
    on_exit(exit_without_flushing, NULL);
    dup2(CHILD_MESSAGES, STDOUT_FILENO);
    dup2(CHILD_MESSAGES, STDERR_FILENO);
    for (double deadline = INFINITY;;) {
        AUTO(buffer_free) struct buffer request = {0};
        AUTO(buffer_free) struct buffer reply = {0};
        struct call_header header;
        if (receive_message(CHILD_SOCKET, &header, &request, deadline) < 0)
            _exit(0);
        struct error err = {""};
        header.result = header.handler(&request, &reply, &err);
        if (header.result < 0) {
            reply.size = 0;
            buffer_pack_text(&reply, err.text);
        }
        send_message(CHILD_SOCKET, header, &reply, INFINITY);
        deadline = header.limits_idling ? monotonic_now() + MAX_IDLING : INFINITY;
    }
}

/* Returns the wait status, or -1 where it is not known. */
static int reap(struct libslurm_child *child, int options)
{
    int status = -1;
    shutdown(child->socket, SHUT_RDWR);
    TEMP_FAILURE_RETRY(waitpid(child->pid, &status, options));
    close(child->socket);
    close(child->messages);
    *child = (struct libslurm_child){0};
    return status;
}

void libslurm_child_stop(struct libslurm_child *child)
{
    if (child->pid)
        reap(child, 0);
}

bool libslurm_child_is_old(const struct libslurm_child *child)
{
    return child->pid && monotonic_now() > child->started + MAX_AGE;
}

bool libslurm_child_has_idled(const struct libslurm_child *child)
{
    return child->pid && child->limits_idling &&
           monotonic_now() > child->last_call + MAX_IDLING - 1;
}

struct child_output {
    char text[MAX_MESSAGES];
};

/* The end of what the child has printed since the last call. */
static struct child_output take_messages(const struct libslurm_child *child)
{
    struct child_output messages = {""};
    off_t size = lseek(child->messages, 0, SEEK_CUR), room = sizeof messages.text - 1;
    if (size > 0 &&
        pread(child->messages, messages.text, (size_t)room, size > room ? size - room : 0) > 0 &&
        ftruncate(child->messages, 0) == 0)
        lseek(child->messages, 0, SEEK_SET);
    return messages;
}

static const char *last_line(char *text)
{
    for (size_t length = strlen(text); length > 0 && text[length - 1] == '\n'; length--)
        text[length - 1] = '\0';
    const char *newline = strrchr(text, '\n');
    return newline ? newline + 1 : text;
}

static int report_crash(struct libslurm_child *child, bool hangs, struct error *err)
{
    struct child_output messages = take_messages(child);
    const char *said = last_line(messages.text);
    /* One that hangs in a file system may outlast even this signal. */
    if (hangs)
        kill(child->pid, SIGKILL);
    int status = reap(child, hangs ? WNOHANG : 0);
    if (hangs)
        error_set(err, "libslurm did not return within %.0f s", CALL_TIMEOUT);
    else if (status == -1)
        error_set(err, "libslurm crashed");
    else if (WIFSIGNALED(status))
        error_set(err, "libslurm crashed with signal %d", WTERMSIG(status));
    else
        error_set(err, "libslurm exited with status %d", WEXITSTATUS(status));
    if (said[0])
        error_set(err, "%s (%.*s)", err->text, MAX_QUOTED, said);
    return LIBSLURM_CRASHED;
}

static int exchange(struct libslurm_child *child, libslurm_handler *handler,
                    const struct buffer *request, struct buffer *reply, struct error *err)
{
    double deadline = monotonic_now() + CALL_TIMEOUT;
    struct call_header header = {.handler = handler, .limits_idling = child->limits_idling};
    AUTO(buffer_free) struct buffer received = {0};
    if (send_message(child->socket, header, request, deadline) < 0 ||
        receive_message(child->socket, &header, &received, deadline) < 0)
        return report_crash(child, errno == ETIMEDOUT, err);
    child->last_call = monotonic_now();
    fputs(take_messages(child).text, stderr);
    if (header.result < 0) {
        AUTO_FREE char *cause = buffer_unpack_text(&received);
        return fail(err, "%s", cause);
    }
    if (reply) {
        buffer_free(reply);
        *reply = received;
        received = (struct buffer){0};
    }
    return 0;
}

static int initialise(struct buffer *request, struct buffer *reply, struct error *err)
{
    slurm_init(NULL);
    return 0;
}

static int start(struct libslurm_child *child, struct error *err)
{
    int ends[2];
    AUTO_CLOSE int messages = memfd_create("libslurm", MFD_CLOEXEC);
    if (messages < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return fail(err, "cannot start a process for libslurm: %m");
    AUTO_CLOSE int ours = ends[0];
    pid_t pid = child_fork((int[]){ends[1], messages}, 2);
    if (pid == 0)
        serve();
    close_descriptor(&ends[1]);
    if (pid < 0)
        return fail(err, "cannot start a process for libslurm: %m");
    *child = (struct libslurm_child){pid, take_descriptor(&ours), take_descriptor(&messages),
                                     monotonic_now(), .limits_idling = child->limits_idling};
    if (exchange(child, initialise, NULL, NULL, err) < 0)
        return fail_in(err, "reading slurm.conf");
    return 0;
}

int libslurm_child_call(struct libslurm_child *child, libslurm_handler *handler,
                        const struct buffer *request, struct buffer *reply, struct error *err)
{
    if (!child->pid && start(child, err) < 0)
        return -1;
    return exchange(child, handler, request, reply, err);
}

int libslurm_call(libslurm_handler *handler, const void *arguments, size_t size,
                  struct buffer *reply, struct error *err)
{
    AUTO(libslurm_child_stop) struct libslurm_child child = {0};
    AUTO(buffer_free) struct buffer request = {0};
    buffer_pack(&request, arguments, size);
    return libslurm_child_call(&child, handler, &request, reply, err);
}
