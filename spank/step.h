/* What the tasks of a step need to know, which slurmstepd finds out once for all of them. */
#pragma once

#include <slurm/spank.h>
#include <stdbool.h>
#include <sys/un.h>

struct step {
    bool is_watched; /* its job has an entry in the spool, or may be about to get one */
    struct sockaddr_un agent;
    double verdict_wait; /* 0 unless a policy says stop */
};

/* Where a file system hangs, it gives up after two seconds, and the step is not watched. */
void step_prepare(spank_t spank, int count, char **arguments);

const struct step *this_step(void);
