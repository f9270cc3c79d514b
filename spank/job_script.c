#include "spank/job_script.h"

#include <slurm/spank.h>

int run_job_script_hook(enum job_event event, int count, char **arguments)
{
    struct error err;
    if (job_hook(event, count, arguments ? arguments : (char *[]){NULL}, &err) < 0)
        slurm_error("jobident: %s", err.text);
    return ESPANK_SUCCESS;
}

int slurm_spank_job_epilog(spank_t spank, int count, char **arguments)
{
    return run_job_script_hook(JOB_ENDS, count, arguments);
}
