/* Reading a file on a FUSE mount that admits only its user, such as sshfs or the image of a
 * container without privileges. Root can't even ask for its size. So a child becomes the job's
 * user, joins the process's user namespace, and copies the file into memory, unparsed. */
#pragma once

#include "agent/opener.h"

enum { PROXY_LIMIT = 256 << 20 };

/* `handle` is the one that came with the request. Fills `status`, and unless `copy` is -1 writes
 * the contents there. Gives 0, or -1 with errno set. */
int proxy_read(const struct open_request *request, int handle, struct stat *status, int copy);
