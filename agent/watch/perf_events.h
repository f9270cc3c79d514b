/* Reading every fork, exec, executable mapping and exit on the node from perf's side-band records.
 *
 * We open a dummy software event on each CPU. It counts nothing, and needs no hardware. It does
 * need CAP_PERFMON or CAP_SYS_ADMIN, or kernel.perf_event_paranoid at 0.
 *
 * Each CPU can also have a clock, which is a timer of the kernel. Its samples go into the same ring
 * buffer, so they come in order with the mappings that explain them.
 */
#pragma once

#include "agent/jobs/programs.h"

struct process_event {
    enum { EVENT_FORK, EVENT_EXEC, EVENT_MAP, EVENT_SAMPLE, EVENT_EXIT } kind;
    pid_t pid;
    pid_t parent; /* Only a fork has a parent. */
    /* Every event has the time. Only a mapping has the rest, and an anonymous one has no path. */
    struct seen_file seen;
    uint64_t start, end; /* The addresses of a mapping. A sample's address is `start`. */
    /* Only a sample has the rest. `seconds` is the time since the CPU's last tick. */
    pid_t thread;
    bool is_in_kernel;
    double seconds;
};

struct perf;

/* The events are disabled at first. Enabling them takes in the CPUs that have come online since. */
struct perf *perf_open(struct error *err);
void perf_close(struct perf *perf);
void perf_enable(struct perf *perf, bool enabled);

/* Call this while the events are enabled. It takes in the CPUs that have come online, also those
 * that were offline only for a while. Returns whether there were any, and so whether events may be
 * missing. While a CPU cannot be watched, it tries again and returns true once a second. */
bool perf_follow_cpus(struct perf *perf);

/* Makes each CPU's clock tick every `period` seconds from now on, or stops the clocks with 0. After
 * a failure they are stopped. */
int perf_set_clock(struct perf *perf, double period, struct error *err);

/* Returns the number of CPUs that are watched, but at least 1. */
int perf_cpus(const struct perf *perf);

/* This descriptor is readable when a ring buffer is filling up. While the wake-up is set, it is
 * readable as soon as another event comes. */
int perf_descriptor(const struct perf *perf);
void perf_set_wakeup(struct perf *perf, bool is_set);

bool perf_has_events(const struct perf *perf);

/* Calls `take` for the events up to `until`, in the order of their times. Returns false if the
 * kernel has dropped some. */
bool perf_drain(struct perf *perf, double until,
                void (*take)(void *context, const struct process_event *event), void *context);
