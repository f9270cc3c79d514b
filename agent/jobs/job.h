/* One run of a job on this node, from its prolog until its spool entry is ready for the labeller.
 *
 * agent/job_tracker.h creates and destroys the jobs. Times are monotonic unless a comment says
 * otherwise.
 */
#pragma once

#include <sys/queue.h>

#include "agent/enforce/alert_history.h"
#include "agent/jobs/programs.h"
#include "agent/sample/probes.h"
#include "agent/sample/process_counters.h"
#include "common/base/random.h"
#include "common/profile/code_profile.h"
#include "common/protocol/task_message.h"
#include "common/record/programs_file_json.h"
#include "common/spool/spool.h"

/* The state of agent/sample/suspension.h. */
struct suspension {
    bool is_suspended;
    bool is_noted;       /* The spool entry agrees. An earlier agent may have written there. */
    double seen_running; /* The wall time at which the job was last found not to be suspended. */
    double due;          /* The monotonic time of the next check. */
};

/* Up to this many sleepers on a node are read in full at each sample, like other processes. */
enum { MAX_ALWAYS_READ = 32 };

/* A job's processes that are asleep. See agent/jobs/processes.h. */
struct sleepers {
    size_t count, parked;
    size_t on_node; /* All jobs together had this many when the round began. */
    double due;     /* No parked one is to be read before then. */
};

/* The state of agent/use/use_meter.h. */
struct use_meter {
    struct node_use counted; /* It has no original. */
    double advanced_at, closer_look_at;
    bool has_had_task;
    bool is_lost; /* An unknown part of the job has not been counted. */
    /* What the last closer look has found. */
    bool is_blocked, has_tcp_bytes;
    bool was_ever_blocked;
    uint64_t tcp_bytes;
    double cpu_clocks;
    uint64_t look_changes,
        memory_changes; /* The job's `changes` at the last closer look and sample. */
};

/* The state of agent/enforce/early_verdict.h. */
struct early_verdict {
    int tries;
    double tried_at_age; /* The last try was due when the job had worked for this many seconds. */
    bool is_done;
    bool is_news; /* The verdict has come, and the enforcer has still to see it. */
    struct verdict verdict;
    char model[MODEL_ID_SIZE];
    bool is_later_node; /* Another node writes the job's comment. */
    /* The first program and the dynamic label of the last order to label the job, or "". */
    char ordered_program[LABEL_SIZE], ordered_dynamic[LABEL_SIZE];
};

/* The state of agent/enforce/hashing.h. */
struct hashing_check {
    double began_at;     /* This is 0 between two checks. */
    double paused_until; /* No check begins before then. */
    unsigned stages;     /* So many of the check's stages are over. */
    bool last_sample_mixed;
    double min_confidence; /* A copy of the setting. */
};

/* The process that a question about packages is under way for. */
struct asked_process {
    pid_t pid; /* This is 0 while there is no such question. */
    uint64_t execution;
    /* These are set if the process leaves its program before the answer has come. */
    struct job_program *program;
    double seconds;
    bool executed;
};

/* The state of agent/resolve/. */
struct job_questions {
    /* The lowest gets the next resolver. Each kind of question has its own, or else the libraries
     * that a process keeps loading would put off the question about its packages until its end. */
    uint64_t turns[RESOLVER_TASKS];
    double lookup_at;  /* No question about installations is asked before then. */
    unsigned lookups;  /* This many of those have been asked. */
    double paid_until; /* The job has used up its questions about packages until then. */
    double last_cost;  /* The CPU time that the last of those took. */
    struct asked_process asked;
};

/* A thread as a tick of perf's clock has found it. */
struct sampled_thread {
    pid_t pid, thread; /* The second is 0 if its memory is not to be read. */
    double time;
    double seconds; /* The CPU time that the sample stands for. */
    uint64_t address;
    bool is_64_bit;
    enum code_mapping mapping;
    struct job_program *program; /* This is NULL if the program is not known. */
    const struct job_file *file; /* The executable or the library at the address, or NULL. */
};

/* The state of agent/code/. */
struct job_code {
    struct sample_draw {
        struct sampled_thread winner;
        double seconds;    /* The CPU time of all that have entered the draw. */
        double idle_share; /* Of late, this share of the ticks found none of its threads running. */
        struct random random;
    } draw;
    double wish;           /* The job needs this many ticks a second. */
    size_t ranges;         /* The code maps of its processes have this many together. */
    double counted_at;     /* The hardware counters were last sent to it then. */
    double pause, read_at; /* After a hang, its memory is not read for a pause, until then. */
    struct code_profile profile;
    bool is_unsaved;
};

/* Each round looks at every job. So on a node with more jobs than this, they share their rounds. */
enum { FEW_JOBS = 8 };

struct job {
    TAILQ_ENTRY(job) link;
    uint32_t id;
    ino_t entry;                /* The inode of the spool entry, which outlasts its renaming. */
    char ended_name[64];        /* The entry's name in ended/, or "" while the job runs. */
    double opened_at, ended_at; /* The agent first saw the entry, and saw its end, then. */
    /* These say when each step is next due, or are 0. */
    double save_tasks_at, checkpoint_at, audit_at, hand_over_at;
    /* The last checkpoint's time, the next one's usual time, and `changes` at the last. */
    struct {
        double at, next_at;
        uint64_t changes;
    } saved;
    struct programs_file earlier; /* What an earlier agent has left in PROGRAMS_FILE. */
    bool earlier_is_unread; /* That file could not be read yet, and so must not be replaced. */

    double prolog_at;     /* The wall time of the prolog, or 0 if the node has booted since. */
    double first_task;    /* The wall time at which the first task began, or 0. */
    bool may_have_missed; /* Perf events did not cover the whole job. */
    bool has_user, user_is_unsaved; /* The second is true until job_save_user() succeeds. */
    struct user_credentials user;
    uint32_t array_job; /* This is 0 outside an array, or if the array is not known here. */
    struct cgroup cgroup;
    TAILQ_HEAD(process_list, process) processes; /* Parents stand before their children. */
    /* Those of them that each round must look at, in no order. The others are parked. */
    struct process_list active;
    struct sleepers sleepers;
    uint64_t last_task; /* No process with a higher `number` lacks a parent. */
    /* This grows whenever one of them is found to have run. Who remembers it can skip work. */
    uint64_t changes;
    size_t jobs_on_node; /* The node had this many jobs when the round began. */
    struct job_programs programs;
    struct sampler sampler;
    struct suspension suspension;
    struct use_meter use;
    struct probe probes[PROBE_KINDS];
    struct early_verdict early;
    struct job_questions questions;
    struct job_code code;
    bool is_shared;           /* Another job has been on the node at the same time. */
    double evicted_at;        /* programs_evict() was last called then. */
    double retried_at;        /* Files whose examination failed were last looked for then. */
    unsigned problems_logged; /* This many unread files have been logged. */

    /* The rest belongs to the enforcer. */
    struct alert_history history;
    struct hashing_check hashing;
    double stopped_at;        /* The job was stopped then, or this is 0. */
    char notice[NOTICE_SIZE]; /* The text for the user, until a refused task has shown it. */
};

TAILQ_HEAD(job_list, job);

/* Opens the spool entry `name`, and reads the job's user if that has been saved. Returns NULL if
 * the entry has gone. Call saved_programs_load() next. */
struct job *job_create(const struct node *node, enum stage stage, const char *name);

/* Takes the job's user, array and control group from one of its tasks. */
void job_set_user(struct job *job, const struct task_message *message);

/* Writes what job_set_user() has found into TASK_FILE, unless it is there already. */
void job_save_user(struct job *job);

/* Returns a path of the job's spool entry that stays valid when the entry is renamed. */
struct path job_entry(const struct job *job);

/* Reads what the prolog was told about the job. */
struct origin job_origin(const struct job *job);

/* Whether a resolver has still to say something about the job. */
bool job_awaits_resolver(const struct job *job);

/* Sets `first_task`, unless the job has had a process before `time`. */
void job_mark_first_task(struct job *job, double time);

/* The job must have no process left. */
void job_destroy(struct job *job);
