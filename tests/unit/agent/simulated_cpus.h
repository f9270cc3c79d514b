/* A node with other CPUs than this one has. The perf events and their rings are real, but all are
 * on one CPU of this machine. Only those of the first simulated CPU get records of processes, since
 * a real node too writes each record on one CPU. Include this in one file of a program. */
#pragma once

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/watch/cpu_changes.h"

enum { MAX_SIMULATED_CPUS = 1024 };

static struct {
    bool is_online[MAX_SIMULATED_CPUS];
    int first, real_cpu;
} simulated;

#define STAND_IN(name) __typeof__(name) stand_in_##name __asm__("__wrap_" #name)
STAND_IN(syscall);
STAND_IN(cpu_number_limit);
long real_syscall(long number, ...) __asm__("__real_syscall");

int stand_in_cpu_number_limit(void)
{
    return MAX_SIMULATED_CPUS;
}

long stand_in_syscall(long number, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    for (size_t i = 0; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number != SYS_perf_event_open)
        return real_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
    int cpu = (int)words[2];
    if (!simulated.is_online[cpu]) {
        errno = ENODEV;
        return -1;
    }
    struct perf_event_attr attributes =
        *(const struct perf_event_attr *)words[0]; // NOLINT(performance-no-int-to-ptr)
    if (cpu != simulated.first)
        attributes.task = attributes.comm = attributes.comm_exec = attributes.mmap =
            attributes.mmap2 = 0;
    return real_syscall(number, &attributes, -1L, (long)simulated.real_cpu, -1L, words[4]);
}

/* The CPUs have the numbers `first`, `first + step` and so on. This binds the caller to the real
 * CPU. */
static void simulate_cpus(int count, int first, int step)
{
    for (int cpu = 0; cpu < MAX_SIMULATED_CPUS; cpu++)
        simulated.is_online[cpu] =
            cpu >= first && (cpu - first) % step == 0 && (cpu - first) / step < count;
    simulated.first = first;
    simulated.real_cpu = sched_getcpu();
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(simulated.real_cpu, &only);
    sched_setaffinity(0, sizeof only, &only);
}
