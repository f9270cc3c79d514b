/* The floor for jobident's costs: a plugin that has the same hooks, and does nothing in them. */
#include <slurm/spank.h>

SPANK_PLUGIN(empty, 1)

#define EMPTY(hook)                                                                                \
    int slurm_spank_##hook(spank_t spank, int count, char **arguments)                             \
    {                                                                                              \
        return ESPANK_SUCCESS;                                                                     \
    }

EMPTY(init)
#if HAS_PROLOG
EMPTY(job_prolog)
#endif
EMPTY(job_epilog)
EMPTY(task_post_fork)
EMPTY(task_init_privileged)
EMPTY(task_init)
