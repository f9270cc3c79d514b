/* The prolog and epilog hooks, which slurmd runs as root in a process of their own.
 *
 * slurmd starts that process for each job if a plugin merely has the hook's symbol. So there are
 * two plugins: jobident.so has prolog.c, and jobident-no-prolog.so has no_prolog.c in its place.
 */
#pragma once

#include "common/hooks/job_hooks.h"

extern const bool HAS_PROLOG_HOOK;

/* Calls job_hook(), and logs its failure. It always returns ESPANK_SUCCESS. */
int run_job_script_hook(enum job_event event, int count, char **arguments);
