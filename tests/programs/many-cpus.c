/* many-cpus: what the agent's perf events cost on a node with 512 simulated CPUs. It prints a line
 * for each figure, with a tab between the name and the figure. */
#include <math.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "agent/code/sample_rate.h"
#include "agent/watch/perf_events.h"
#include "common/base/clock.h"
#include "common/os/procfs.h"
#include "tests/unit/agent/simulated_cpus.h"

/* The header's stand-ins must be named here for the linker: "__wrap_syscall"
 * and "__wrap_cpu_number_limit". */

enum { CPUS = 512, TIMES = 20, DEFAULT_INTERVAL = 5 };

static double cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return seconds_of(used);
}

static void show_time(const char *what, double seconds)
{
    printf("  %s\t%.3f ms\n", what, 1e3 * seconds);
}

static void add_ring(void *bytes, const struct mapping *mapping)
{
    *(uint64_t *)bytes += strstr(mapping->path, "perf_event") ? mapping->end - mapping->start : 0;
}

static void ignore_event(void *context, const struct process_event *event)
{
}

/* Returns the CPU time of what the agent does with the rings at each wake-up. */
static double time_wakeups(struct perf *perf, int count, useconds_t pause)
{
    double began = cpu_seconds();
    for (int i = 0; i < count; i++) {
        perf_has_events(perf);
        perf_set_wakeup(perf, true);
        perf_has_events(perf);
        usleep(pause);
        perf_set_wakeup(perf, false);
        perf_drain(perf, INFINITY, ignore_event, NULL);
        perf_follow_cpus(perf);
    }
    return (cpu_seconds() - began) / count;
}

static int measure_rings(double period, struct error *err)
{
    simulate_cpus(CPUS, 0, 1);
    struct perf *perf = perf_open(err);
    if (!perf)
        return -1;
    perf_enable(perf, true);
    int result = perf_set_clock(perf, period, err);
    if (result == 0) {
        uint64_t bytes = 0;
        proc_visit_mappings(getpid(), add_ring, &bytes);
        printf("%d simulated CPUs\t\n", perf_cpus(perf));
        printf("  descriptors\t%zu\n", count_directory("/proc/self/fd"));
        printf("  locked memory\t%.0f MiB\n", (double)bytes / (1 << 20));
        printf("  timer interrupts of each CPU, at most\t%.1f a second\n", 1 / period);
        show_time("one wake-up, at 10 a second", time_wakeups(perf, TIMES, 100000));
        show_time("one wake-up, at 200 a second", time_wakeups(perf, 10 * TIMES, 5000));
    }
    perf_close(perf);
    return result;
}

/* Switching an event takes the kernel longer the more events its CPU has, and interrupts that CPU.
 * So this is the time that passes for one other CPU, multiplied. */
static int measure_switches(double period, int other_cpu, struct error *err)
{
    simulate_cpus(1, 0, 1);
    simulated.real_cpu = other_cpu;
    struct perf *perf = perf_open(err);
    if (!perf)
        return -1;
    double began = monotonic_now();
    for (int i = 0; i < TIMES; i++) {
        perf_enable(perf, true);
        perf_enable(perf, false);
    }
    show_time("switching the events on and off", CPUS * (monotonic_now() - began) / TIMES);
    perf_enable(perf, true);
    began = monotonic_now();
    int result = 0;
    for (int i = 0; i < 2 * TIMES && result == 0; i++)
        result = perf_set_clock(perf, i % 2 ? 0 : period, err);
    show_time("starting and stopping the clocks", CPUS * (monotonic_now() - began) / TIMES);
    perf_close(perf);
    return result;
}

int main(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    double period = 1 / sample_rate_of_clock(DEFAULT_INTERVAL, INFINITY, CPUS);
    struct error err;
    if (measure_rings(period, &err) < 0 ||
        measure_switches(period, (sched_getcpu() + 1) % get_nprocs(), &err) < 0) {
        fprintf(stderr, "%s\n", err.text);
        return 1;
    }
    return 0;
}
