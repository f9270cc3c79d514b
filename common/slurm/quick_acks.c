#include "common/slurm/quick_acks.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

/* A child starts with five descriptors, and libslurm opens few. */
enum { MAX_DESCRIPTORS = 64 };

/* TCP_QUICKACK sends the acknowledgement that is due. It cannot be set once and for all, because
 * each request clears it again. */
static void acknowledge(int signal, siginfo_t *event, void *context)
{
    int saved = errno;
    setsockopt(event->si_fd, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
    errno = saved;
}

static bool leads_to(int fd, uint16_t port)
{
    union {
        struct sockaddr any;
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6;
    } peer = {.ipv6 = {0}};
    if (getpeername(fd, &peer.any, &(socklen_t){sizeof peer}) < 0)
        return false;
    return (peer.any.sa_family == AF_INET && ntohs(peer.ipv4.sin_port) == port) ||
           (peer.any.sa_family == AF_INET6 && ntohs(peer.ipv6.sin6_port) == port);
}

void quick_acks_enable(uint16_t port)
{
    struct sigaction action = {.sa_sigaction = acknowledge, .sa_flags = SA_SIGINFO | SA_RESTART};
    if (sigaction(SIGIO, &action, NULL) < 0)
        return;
    /* libslurm does not tell its socket. */
    for (int fd = 0; fd < MAX_DESCRIPTORS; fd++) {
        if (!leads_to(fd, port))
            continue;
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        /* Only with F_SETSIG does the signal name its descriptor. */
        if (fcntl(fd, F_SETOWN, getpid()) == 0 && fcntl(fd, F_SETSIG, SIGIO) == 0)
            fcntl(fd, F_SETFL, fcntl(fd, F_GETFL) | O_ASYNC);
        return;
    }
}
