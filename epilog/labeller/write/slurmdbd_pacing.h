/* The labeller's use of slurmdbd, at a pace that thousands of nodes can keep up together.
 *
 * The labeller's calls come in rounds. After a round it pauses long enough
 * to stay below `database_rate`, and four times as long as the answers were late. So the slower
 * slurmdbd is, the fewer calls it gets. While rounds fail, the pause grows to a minute.
 *
 * slurmdbd serves 100 connections at a time, and slurmctld and sacct need theirs. So a node keeps
 * its connection between two rounds only for 0.1 s for each label that it has written. However many
 * nodes there are, they then keep one connection for every ten jobs that end in a second. A node
 * keeps none while slurmdbd is slow. The libslurm child stays in either case.
 */
#pragma once

#include "common/slurm/accounting.h"
#include "common/spool/node.h"

/* Initialise it with {0}. Times are monotonic. */
struct slurmdbd_pacing {
    struct accounting accounting;
    double next_round;    /* No round may begin before this time. */
    double failing_since; /* It is 0 if the last round succeeded. */
    double keep_until;    /* The connection may stay idle until this time. */
    char cluster[NAME_SIZE];
};

/* Returns `known` unless that is "". Otherwise it returns the cluster's name, for which it asks
 * slurmctld once, or NULL with `err` set. */
const char *slurmdbd_cluster(struct slurmdbd_pacing *slurmdbd, const char *known,
                             struct error *err);

/* Returns the most jobs that one round may take. */
size_t slurmdbd_jobs_per_round(const struct settings *settings);

/* Closes the connection, unless it may be kept for the `next_due` seconds until the caller's next
 * round. If there has been any call, it sets the earliest time of that round. */
void slurmdbd_end_round(struct slurmdbd_pacing *slurmdbd, const struct settings *settings,
                        double next_due);

/* Returns the pause after a round, in seconds. `rate` is the setting database_rate. `chance` is a
 * random number from 0 to 1, which keeps the nodes out of step. */
double slurmdbd_pause_for(const struct accounting *round, double failing_for, double rate,
                          double chance);
