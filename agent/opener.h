/* The opener: a child of the agent that opens users' files, asks the cache, and hands the rest to
 * the worker. It reads none of them. It is a process of its own because opening a file on a hung
 * file system never returns: the agent then abandons it and starts another. */
#pragma once

#include "common/node/node.h"
#include "common/node/task_message.h"

enum { OPENER_CHANNEL = 3 };

/* Comes with an O_PATH descriptor of the file. If `by_path`, any descriptor is of the root
 * directory: the file is opened from there as the user, and must still be the one that ran. The
 * answer is a struct examination. */
struct open_request {
    struct credentials user;
    bool is_library, by_path;
    uint64_t inode;
    double used_at;               /* wall time */
    struct file_times first_seen; /* or zeroes */
    pid_t used_by;                /* the process that it was first seen in, or 0 */
    pid_t unpacked_in; /* if not 0, the file is packed, and this process's memory is wanted */
    bool is_fileless;  /* it has no name in any directory */
    bool wants_evidence;
    struct path path;
};

/* Answers requests on OPENER_CHANNEL until that is closed. */
void opener_serve(struct node *node);
