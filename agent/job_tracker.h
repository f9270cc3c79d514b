/* Taking each job on the node from its prolog to the labeller.
 *
 * The spool says which jobs there are, and the plugin announces their tasks. In each round the
 * tracker takes in what the processes have done (watch/), has their files examined (examine/) and
 * their installations and packages found (resolve/), acts on the verdicts (enforce/), samples
 * metrics (sample/) and code (code/), and writes checkpoints (recover/). When a job has ended and
 * its verdicts are in, the tracker hands its spool entry over and forgets the job.
 */
#pragma once

#include "agent/code/code_sampler.h"
#include "agent/examine/opener_pool.h"
#include "agent/examine/waiting_epilogs.h"
#include "agent/recover/requeued_jobs.h"
#include "agent/resolve/resolver_pool.h"
#include "agent/sockets/hooks.h"
#include "agent/watch/watcher.h"

/* While something is under way, the next round is due after ROUND_SECONDS. Events are left to
 * gather for MIN_ROUND_SECONDS, however many execs there are. */
#define ROUND_SECONDS 0.1
#define MIN_ROUND_SECONDS 0.005

enum { MAX_EARLY_ALLOCATIONS = 256 };

struct job_tracker {
    struct node *node;
    struct children *children;
    struct job_list jobs;
    int spool_changes; /* This descriptor is readable when a job has started or ended. */
    bool spool_is_gone;
    struct socket_server tasks;
    struct hook_server hooks;
    bool has_fresh_settings; /* They have just been read for a hook. */
    struct watcher watcher;
    struct opener_pool openers;
    struct resolver_pool resolvers;
    struct code_sampler code;
    struct waiting_epilogs epilogs;
    struct requeued_jobs requeued;
    /* The last allocations that were announced before their prologs, as with PrologFlags=RunInJob.
     */
    struct task_message early_allocations[MAX_EARLY_ALLOCATIONS];
    size_t early_count;
    size_t alerts;  /* This many alerts have been raised since the agent started. */
    size_t skipped; /* This many files were skipped by jobs that have been handed over. */
};

/* Starts to watch, and takes in the jobs that are in the spool. `tracker` must be zeroed. `tasks`
 * is the listening socket for the plugin. */
int job_tracker_init(struct job_tracker *tracker, struct node *node, struct children *children,
                     int tasks, struct error *err);

/* Runs one round. Returns the monotonic time at which the next is due, or INFINITY. */
double job_tracker_poll(struct job_tracker *tracker);

/* Whether something is under way that no checkpoint could pass on, such as a file's examination. */
bool job_tracker_is_busy(const struct job_tracker *tracker);

/* Writes a checkpoint of each job, for the agent that comes next. */
void job_tracker_checkpoint_all(struct job_tracker *tracker);
