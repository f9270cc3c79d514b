/* What the tasks of a step need to know, which slurmstepd finds out once for all of them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/un.h>

struct step {
    bool is_watched; /* the prolog has made an entry for its job */
    struct sockaddr_un agent;
    double verdict_wait; /* 0 unless a policy says stop */
};

/* Where a file system hangs, it gives up after two seconds, and the step is not watched. */
void step_prepare(uint32_t job, int count, char **arguments);

const struct step *this_step(void);
