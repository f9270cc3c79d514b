/* How a hook has the agent do its work, which saves the hook a child process.
 *
 * A hook must not touch state_dir or jobident.conf itself, since their file systems may hang. The
 * agent's socket for this is under /run, which is in memory, and the hook waits only briefly. If
 * the agent is missing, older, slow or unwilling, the hook's own child does the work.
 *
 * The request is one datagram, and comes with the socket for the reply. The plugin uses this
 * module, so nothing here ends the process.
 */
#pragma once

#include "common/hooks/hook_call.h"

/* This is in the node's `notes_dir`. */
#define HOOKS_SOCKET "hooks"

/* Raise the version with any change of the two messages. The agent declines all other versions. */
enum { AGENT_REQUEST_VERSION = 1, MAX_PLUGIN_PATH = 256, MAX_HOST_LIST = 4096 };

struct agent_request {
    uint32_t version;
    char plugin[MAX_PLUGIN_PATH]; /* This is the path by which Slurm has loaded it. */
    struct hook_call call;
    char nodes[MAX_HOST_LIST]; /* Only the text and its NUL are sent. */
};

enum request_outcome {
    REQUEST_DECLINED,   /* The agent has done nothing, or nothing that the hook must know of. */
    REQUEST_UNFINISHED, /* It may have done a part of the work, or may still do so. */
    REQUEST_DONE,
};

struct agent_reply {
    uint32_t outcome;
    struct step_info step;
};

/* Only the node's `notes_dir` must be set. `step` is filled in for a step's request that is done,
 * and may otherwise be NULL. */
enum request_outcome agent_request_send(const struct node *node, const struct hook_call *call,
                                        const char *nodes, struct step_info *step);

/* Checks a request into which `size` bytes have been read. */
bool agent_request_is_sound(const struct agent_request *request, ssize_t size);
