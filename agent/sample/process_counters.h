/* Sampling a job's own metrics, summed over its processes, into the series of its spool entry.
 *
 * The counters must never run backwards, and must count nothing twice. So the job's totals grow by
 * what each process has gained since the last sample. The kernel adds a reaped child's counters to
 * its parent's. That brings in the processes which were too short to be sampled. What we had
 * already counted for the child is subtracted.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "common/series/series_file.h"

enum { COUNTERS = 16, GAUGES = 5, PROC_FILES = 3 };

/* Each process has one of these. Start from {0}. */
struct process_readings {
    bool opened;
    /* What the last reading has found, if there was one. */
    bool is_read, lacks_io;
    char state;
    uint64_t gauges[GAUGES];
    int files[PROC_FILES];
    uint64_t last[COUNTERS];
    /* This much was counted for children that have ended, and is still to arrive in `last`. */
    uint64_t counted[COUNTERS];
};

/* What the processes that have been read for this sample have gained since the last, and the
 * memory that they hold. All of them count here, whether or not they work. */
struct sample_gains {
    double cpu_seconds;
    uint64_t io_bytes;
    bool lacks_io;            /* The I/O of some process could not be read. */
    uint64_t anonymous_bytes; /* the sum */
    uint64_t shared_bytes;    /* the most that one process has */
};

/* Each job has one of these. */
struct sampler {
    int entry;             /* A descriptor of the job's spool entry. */
    double interval, next; /* The next sample is due at this monotonic time. */
    uint64_t totals[COUNTERS], gauges[GAUGES];
    bool is_resumed; /* The next sample finds counters that an earlier agent has summed. */
    unsigned read;   /* This many processes have been read for this sample. */
    uint64_t taken;  /* This many samples have been taken. */
    /* A sleeper's memory has changed, so all are read until `taken` has reached this. */
    uint64_t reads_all_until;
    struct sample_gains gains;
    struct series_file file;
    bool was_suspended;            /* The job was suspended since the last sample. */
    uint64_t row_totals[COUNTERS]; /* The totals of the last row. */
    /* The monotonic time of that row, and the seconds that the series leaves out. */
    double row_at, left_out;
};

/* The sampler takes over the descriptor `entry`. */
void sampler_init(struct sampler *sampler, int entry, double interval);
void sampler_close(struct sampler *sampler);

/* To take a sample, call sampler_read() for each process, and then sampler_write(). Only a process
 * that `works` counts towards the processes, threads and memory. So these metrics say nothing about
 * how the job was launched.
 *
 * After `was_suspended` has been set, the next sample makes no row. What the counters have gained
 * since the last row is forgotten, and that time is left out of the series.
 */
void sampler_read(struct sampler *sampler, pid_t pid, struct process_readings *readings,
                  bool works);
/* Takes the place of sampler_read() for a process that has not run since its last reading. */
void sampler_repeat(struct sampler *sampler, const struct process_readings *readings, bool works);
int sampler_write(struct sampler *sampler, double now, struct error *err);
/* Ends a sample that is to have no row. */
void sampler_skip(struct sampler *sampler, double now);

/* Closes the process's files until its next reading. */
void readings_close(struct process_readings *readings);

/* Call this when the process has been reaped. `parent` is NULL if the parent is not in the job. */
void readings_end(struct process_readings *readings, struct process_readings *parent);
