/* Finding out which numbers the node's CPUs can have, and when one of them comes or goes.
 *
 * Asking a CPU's perf event whether it still runs interrupts that CPU. Devices, mounts and
 * containers come and go far more often than CPUs, so this module tells them apart.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct cpu_changes {
    int counter;  /* A file whose number grows with each of the kernel's uevents, or -1. */
    int messages; /* A socket that gets those uevents, or -1. Nobody waits for it. */
    uint64_t seen;
};

void cpu_changes_open(struct cpu_changes *changes);
void cpu_changes_close(struct cpu_changes *changes);

/* Returns whether a CPU may have come or gone since the last call. It is true if any uevent was
 * missed, and never true without `counter`. */
bool cpu_changes_poll(struct cpu_changes *changes);

/* Returns a number above that of any CPU, online or not. The numbers may have gaps. */
int cpu_number_limit(void);
