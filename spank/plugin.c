/* The plugin's identity, and its start in slurmd and slurmstepd. Every hook of this plugin returns
 * success: a failing one could drain the node. */
#include <slurm/spank.h>

#include "common/node/launch.h"
#include "spank/step.h"

SPANK_PLUGIN(jobident, 1)

int slurm_spank_init(spank_t spank, int count, char **arguments)
{
    uint32_t job;
    if (spank_context() == S_CTX_REMOTE && spank_get_item(spank, S_JOB_ID, &job) == ESPANK_SUCCESS)
        step_prepare(job, count, arguments);
    if (spank_context() != S_CTX_SLURMD)
        return ESPANK_SUCCESS;
    struct settings settings;
    struct error err;
    if (settings_load_trusted(&settings, PLUGSTACK_LINE, count, arguments, &err) < 0)
        slurm_error("jobident: %s", err.text);
    if (agents_resume(&settings, &err) < 0)
        slurm_error("jobident: %s", err.text);
    return ESPANK_SUCCESS;
}
