/* The processes of all jobs, and the CPU time that each gives to the program that it runs.
 *
 * The kernel does not say what a process had used when it ended. So we read its CPU clock while it
 * lives, at intervals of at most a tenth of its age. The last stretch is estimated from the rate
 * before it. A process that ends before any reading, so within about 10 ms, counts as busy
 * throughout, unless it only started other processes. child_time.h says how these estimates are
 * corrected.
 *
 * A process is asleep if its clock has not moved between two readings. The clock counts
 * nanoseconds, so such a process has done nothing at all, and what /proc has said about it still
 * holds. A sleeper that needs nothing else is parked: it leaves the job's list `active`, and costs
 * a round nothing. Its clock is read before each sample, and a perf event wakes it at once. If the
 * node has hundreds of sleepers, young ones are read less often, but at least every 6 s.
 *
 * All times are monotonic.
 */
#pragma once

#include "agent/jobs/code_map.h"
#include "agent/jobs/job.h"

/* No question is asked about a process that is younger than this. */
#define FIRST_QUESTION_AGE 0.1

/* The state of agent/resolve/package_questions.h. Each exec begins it anew. */
struct interpreter_state {
    uint64_t execution; /* A process has the same number as the children that it has forked. */
    const struct process_packages *packages; /* What has been found so far, or NULL. */
    bool is_answered;                        /* A whole answer about it has come while it lived. */
    bool has_news; /* It has executed or loaded something since the last question. */
    enum catalogue_list language;
    double pause_until;   /* News waits until then. */
    double repeat_at;     /* It is asked about then even without news, or this is 0. */
    double asked_seconds; /* Its `program_seconds` at the last question. */
    int failures;
};

/* What has been found out about a process since its clock last moved. */
struct process_facts {
    char state;        /* Its letter in /proc/PID/stat, or 0. */
    bool is_sampled;   /* Its `readings` are up to date. */
    bool only_waits;   /* None of its threads was blocked. */
    bool is_inspected; /* Its executable and its libraries have been looked up in /proc. */
};

struct process {
    /* A pass over thousands of sleepers needs little more than the members up to `program`. */
    TAILQ_ENTRY(process) in_job;
    struct job *job;
    clockid_t clock;
    bool is_asleep, is_parked, has_children, reaped;
    struct process_facts facts;
    /* These are the time of the last reading, what the clock showed then, all CPU time charged so
     * far, and the CPU seconds per second of late. The rate is negative until it is known. */
    double read_at, used, charged, rate;
    double since;    /* It has run `program` since then. */
    double exited;   /* The time of its exit event, or 0. */
    uint64_t number; /* A process that was added later has a higher one. */
    pid_t pid, parent;
    struct job_program *program; /* This is NULL if the program is not known. */
    struct file_id announced;    /* The executable that a task has found for itself, or zeroes. */
    double program_seconds;      /* The CPU time that it has given to that program. */
    bool executed;     /* It has executed the program, and did not just inherit it in a fork. */
    pid_t stepd;       /* The parent of a task. A task's `parent` is 0. */
    double started_at; /* Earlier events of this pid belong to another process. */
    double loaded_at;  /* It loaded its last library then. */
    bool awaits_executable; /* It has called exec, and the first mapping is still to come. */
    bool is_unsaved;        /* It is a task that is in no checkpoint yet. */
    int reply;              /* The connection on which a task awaits its verdict, or -1. */
    bool missing;           /* It had already been reaped a round ago. */

    LIST_ENTRY(process) in_bucket;
    TAILQ_ENTRY(process) in_active;
    uint64_t virtual_size; /* Its size when its mappings were last read from /proc. */
    struct process_readings readings;
    struct hashing_reading hashing;
    struct child_time child_time;
    struct interpreter_state interpreter;
    struct code_map code_map;
};

enum { PROCESS_BUCKETS = 4096 };

/* Start from {0}. */
struct processes {
    LIST_HEAD(, process) buckets[PROCESS_BUCKETS];
    uint64_t added, tasks_added; /* The second leaves out those that were added as children. */
};

struct process *processes_find(const struct processes *processes, pid_t pid);

/* Both replace any process that has this pid. A child starts with its parent's program. */
struct process *processes_add_task(struct processes *processes, struct job *job, pid_t pid,
                                   double time);
struct process *processes_add_child(struct processes *processes, struct process *parent, pid_t pid,
                                    double time);
/* Tells the parent what has been counted of a process that has been reaped. Call this before the
 * parent's next sample, which has all of the child's counters. A second call does no harm. */
void process_end_readings(const struct processes *processes, struct process *process);
/* Charges the last stretch of a process that has ended, and frees it. */
void processes_remove(struct processes *processes, struct process *process);

/* The process has called exec at `time`, and so has left its program. */
void process_execs(struct process *process, double time);
/* The process has executed `file`, which is NULL if the file was skipped. */
void process_runs(const struct processes *processes, struct process *process,
                  struct job_file *file);
/* The process has mapped a library at these addresses. */
void process_loads(const struct processes *processes, struct process *process,
                   const struct seen_file *library, uint64_t start, uint64_t end);
/* Enters any executable mapping into the process's code map. Call it after the two above. The path
 * may be NULL for anonymous memory. */
void process_maps_code(struct process *process, const struct seen_file *seen, uint64_t start,
                       uint64_t end);

/* `packages` comes from programs_keep_packages(). What the process has done so far counts for them.
 */
void process_set_packages(struct process *process, const struct process_packages *packages);

struct lineage process_lineage(const struct processes *processes, const struct process *process);

/* Whether the process has worked or lived long enough to get the reserve of job_files.h. */
bool process_is_busy(const struct process *process);

/* If the process lives, and has had the file for `seconds`, this points the file's `use` at it and
 * returns true. */
bool process_uses(const struct process *process, struct job_file *file, double seconds);

/* Returns the time at which its clock should be read next. */
double process_due_at(const struct process *process);
/* Charges its program, or finds that the process has been reaped. */
void process_read_clock(struct process *process, double now);

/* Reads a sleeper's clock. If that has not moved, this counts as a reading, and the result is true.
 * Otherwise the process is woken, and process_read_clock() has still to charge it. */
bool process_sleeps_on(struct process *process, double now);
/* Whether it was found asleep at `now`, so that its `facts` hold. */
bool process_is_unchanged(const struct process *process, double now);

/* Call this when the process is known to have run. */
void process_wake(struct process *process);
/* Call this when a sleeper needs attention although it has not run. */
void process_activate(struct process *process);
/* Parks the process if it is asleep and nothing else is to be done for it. */
void process_park(struct process *process);

/* Checks the estimates for its children, once there are enough of them. Call this only if no child
 * can have been missed. */
void process_check_children(struct process *process);
