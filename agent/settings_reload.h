/* Reading the settings again, without holding up the agent's loop.
 *
 * jobident.conf and `off_file` may lie on a shared file system. So a thread reads them. If that
 * takes more than a second, the loop goes on with the last settings.
 */
#pragma once

#include "common/spool/node.h"

struct settings_status {
    bool are_good;      /* The settings have just been read, and none is bad. */
    bool is_turned_off; /* `off_file` exists, or its file system does not answer. */
};

/* Logs a bad setting, and a file system that does not answer. */
struct settings_status settings_reload_in_time(struct node *node);
