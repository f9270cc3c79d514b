#include "agent/watch/cpu_changes.h"

#include <fcntl.h>
#include <linux/netlink.h>
#include <string.h>
#include <sys/socket.h>

#include "common/base/scope.h"
#include "common/os/procfs.h"

enum { KERNEL_GROUP = 1 };

static uint64_t read_counter(const struct cpu_changes *changes)
{
    char text[32] = "";
    (void)!pread(changes->counter, text, sizeof text - 1, 0);
    return strtoull(text, NULL, 10);
}

void cpu_changes_open(struct cpu_changes *changes)
{
    changes->counter = open("/sys/kernel/uevent_seqnum", O_RDONLY | O_CLOEXEC);
    changes->messages =
        socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_KOBJECT_UEVENT);
    struct sockaddr_nl address = {.nl_family = AF_NETLINK, .nl_groups = KERNEL_GROUP};
    if (changes->messages >= 0 &&
        bind(changes->messages, (struct sockaddr *)&address, sizeof address) < 0)
        close_descriptor(&changes->messages);
    changes->seen = read_counter(changes);
}

void cpu_changes_close(struct cpu_changes *changes)
{
    close_descriptor(&changes->counter);
    close_descriptor(&changes->messages);
}

bool cpu_changes_poll(struct cpu_changes *changes)
{
    uint64_t count = read_counter(changes), missing = count - changes->seen;
    if (!missing)
        return false;
    changes->seen = count;
    bool names_cpu = false;
    while (changes->messages >= 0) {
        /* A message begins with ACTION@PATH. */
        char text[128] = "";
        ssize_t size = recv(changes->messages, text, sizeof text - 1, 0);
        if (size < 0 && errno != ENOBUFS)
            break;
        missing -= size >= 0;
        names_cpu |= strstr(text, "@/devices/system/cpu") != NULL;
    }
    return names_cpu || missing;
}

int cpu_number_limit(void)
{
    struct proc_text list;
    proc_read_file("/sys/devices/system/cpu/possible", &list);
    long limit = sysconf(_SC_NPROCESSORS_CONF);
    for (char *at = list.text; *(at += strcspn(at, "0123456789"));) {
        long number = strtol(at, &at, 10);
        limit = number >= limit ? number + 1 : limit;
    }
    return (int)limit;
}
