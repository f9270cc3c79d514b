/* All that happens in a job's prolog and epilog, and as a step starts. The prolog and the epilog
 * mark the spool, and make sure that the agent runs. The epilog also makes sure that we have closed
 * the job's files.
 *
 * The plugin's hooks share this with the programs for Prolog= and Epilog=. The job is described by
 * the environment that slurmd gives to both.
 */
#pragma once

#include "common/hooks/hook_call.h"

/* For the prolog and the epilog. `arguments` are those of the line in plugstack.conf. A program has
 * none, and passes NULL. This gives up after five seconds. It reports each cause of failure only
 * once an hour. */
int job_hook(enum job_event event, int count, char *const arguments[], struct error *err);

/* The state of the child that does a hook's work where the agent has not. */
struct hook {
    struct node *node; /* Its name and its `notes_dir` must be set. */
    struct hook_call *call;
    const char *nodes;
    int count;
    char *const *arguments;
    bool may_be_marked; /* The agent may have marked the spool already. */

    /* The child sets the rest. `is_news` says that the error has not been logged within the hour.
     */
    bool is_marked, is_news;
    struct step_info step;
    struct error err; /* This is "" if all went well. */
};

/* That child's work, for deadline_child.h. `state` is a struct hook. */
void hook_work(void *state);
