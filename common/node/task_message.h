/* What the plugin tells the agent as a task starts. With it comes an O_PATH descriptor of the
 * task's executable, where that was found. The socket's credentials give the task's pid. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* After an upgrade a new plugin meets an old agent: add fields at the end only, and raise the
 * version only where old fields change their meaning. */
enum { TASK_MESSAGE_VERSION = 1, MOST_GROUPS = 256 };

/* Who the job runs as, for opening its files where root may not. */
struct credentials {
    uid_t uid;
    gid_t gid;
    uint32_t group_count;
    gid_t groups[MOST_GROUPS];
};

struct task_message {
    uint32_t version, job;
    double time; /* monotonic */
    struct credentials user;
};
