/* A job on this node, from its prolog until its spool entry is ready for the labeller. */
#pragma once

#include <sys/queue.h>

#include "agent/programs.h"
#include "agent/sampler.h"
#include "common/node/spool.h"
#include "common/node/task_message.h"

struct job {
    TAILQ_ENTRY(job) link;
    uint32_t id;
    ino_t entry;         /* the spool entry's inode, which outlasts its renaming */
    char ended_name[64]; /* its name among the ended ones; "" while the job runs */
    double ended_at;     /* monotonic */

    double first_task;   /* wall time, or 0 */
    bool saw_everything; /* perf events reported on it all along */
    struct credentials user;
    TAILQ_HEAD(process_list, process) processes; /* parents before their children */
    struct programs programs;
    struct sampler sampler;
};

TAILQ_HEAD(job_list, job);

/* NULL where the entry has gone. */
struct job *job_open(const struct node *node, enum stage stage, const char *name);

/* Writes what the job ran into its entry, and renames that for the labeller. */
int job_hand_over(const struct node *node, const struct job *job, struct error *err);

/* It must have no process left. */
void job_destroy(struct job *job);
