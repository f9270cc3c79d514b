/* A plugin that calls jobident's hooks and notes how long each took. Its arguments are the file for
 * that, jobident's plugin, and that plugin's arguments. */
#include <dlfcn.h>
#include <fcntl.h>
#include <slurm/spank.h>
#include <stdio.h>

#include "common/base/clock.h"

SPANK_PLUGIN(timed, 1)

static int timed(const char *name, spank_t spank, int count, char **arguments)
{
    static int notes = -1;
    static void *plugin;
    if (spank_context() != S_CTX_REMOTE && spank_context() != S_CTX_JOB_SCRIPT)
        return ESPANK_SUCCESS;
    if (!plugin) {
        notes = open(arguments[0], O_WRONLY | O_APPEND | O_CLOEXEC);
        plugin = dlopen(arguments[1], RTLD_NOW);
    }
    spank_f *hook = (spank_f *)dlsym(plugin, name);
    double began = monotonic_now();
    int result = hook(spank, count - 2, arguments + 2);
    double seconds = monotonic_now() - began;
    dprintf(notes, "%s %.6f\n", name, seconds);
    return result;
}

#define TIMED(hook)                                                                                \
    int slurm_spank_##hook(spank_t spank, int count, char **arguments)                             \
    {                                                                                              \
        return timed("slurm_spank_" #hook, spank, count, arguments);                               \
    }

TIMED(init)
TIMED(job_prolog)
TIMED(job_epilog)
TIMED(task_post_fork)
TIMED(task_init_privileged)
TIMED(task_init)
