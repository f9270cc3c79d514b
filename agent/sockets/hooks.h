/* Doing the work of the plugin's hooks for them. common/hooks/agent_request.h says why.
 *
 * The agent does only what is sure to give the same result as the hook's own child. It declines all
 * else, and reports no failure, since the child will meet it again.
 */
#pragma once

#include "agent/recover/requeued_jobs.h"
#include "agent/settings_reload.h"
#include "common/hooks/agent_request.h"

/* Start from {.socket = -1}. */
struct hook_server {
    int socket; /* This descriptor is readable when a hook asks. It is -1 without a place in /run.
                 */
    struct path notes_dir;
    /* The last request, if it was a prolog's, and what reading the settings for it has given. */
    struct {
        uint32_t job;
        double time;
        struct settings_status status;
    } prolog;
};

struct received_hook {
    struct agent_request request;
    struct agent_reply reply;
    int answer; /* This is -1 while no hook waits. */
};

/* Takes the next request of a hook that still waits. Returns false if there is none. The socket
 * moves whenever the node's `notes_dir` does. */
bool hooks_receive(struct hook_server *server, const struct node *node, struct received_hook *hook);

/* Does the work of a prolog or a step. Returns whether the settings have just been read. */
bool hook_do_start(struct hook_server *server, struct received_hook *hook, struct node *node,
                   const struct requeued_jobs *past);

/* Does the work of an epilog, but only if nothing of the job is left to open. For the rest, the
 * epilog needs locks of its own. Call this in a round that began after the request came. */
void hook_do_end(const struct hook_server *server, struct received_hook *hook,
                 const struct node *node, const struct job_list *jobs);

/* Lets the hook go on. */
void hook_reply(struct received_hook *hook);
