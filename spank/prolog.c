/* The part that only jobident.so has. */
#include <slurm/spank.h>

#include "spank/job_script.h"

const bool HAS_PROLOG_HOOK = true;

int slurm_spank_job_prolog(spank_t spank, int count, char **arguments)
{
    return run_job_script_hook(JOB_STARTS, count, arguments);
}
