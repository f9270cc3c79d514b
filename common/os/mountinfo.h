/* Finding out what is mounted where, from /proc/PID/mountinfo. Reading that file touches none of
 * the file systems, so it cannot hang. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "common/base/files.h"

struct mount_entry {
    struct path point;
    struct path root; /* This directory of the file system is mounted there. */
    dev_t device;
    char type[32];
    struct path options; /* Those of the file system, with commas between them. */
    bool is_read_only;
    /* It may keep files of another file system open, as an overlay or an image does. */
    bool is_stacked;
    bool is_fuse;
    uid_t fuse_owner; /* This user may unmount it with fusermount. */
    /* On this file system, unlinking an open file fails, or leaves a hidden file such as .nfs0001
     * or .fuse_hidden0001. This is true for every type that is not known to do better. */
    bool hides_open_files;
};

/* Finds the mount that holds `path`, which must be absolute and free of links. `mountinfo` is the
 * text of such a file. Returns false if there is no such mount. */
bool mountinfo_find(const char *mountinfo, const char *path, struct mount_entry *found);

/* Finds a mount of the device that shows `inner`, which is a path in that device's file system. */
bool mountinfo_find_device(const char *mountinfo, dev_t device, const char *inner,
                           struct mount_entry *found);

/* Returns the text of /proc/PID/mountinfo, which the caller frees, or NULL. 0 means the calling
 * process. */
char *mountinfo_read(pid_t viewer);

/* Does what mountinfo_find() does, with the mounts that the process `viewer` sees. 0 means the
 * calling process. */
bool mount_of(pid_t viewer, const char *path, struct mount_entry *found);

/* This is mount_of() for the caller's own mounts, which are read again only when they have changed.
 * Start from {.changes = -1}. The caller owns the descriptor and the text. */
struct own_mounts {
    int changes;
    char *text;
    double read_at;
};
bool own_mount_of(struct own_mounts *mounts, const char *path, struct mount_entry *found);

/* Whether a job of this user may unmount it. `has_own_users` says that the mount is seen from a
 * user namespace that the job has made. */
bool mount_is_removable(const struct mount_entry *mount, uid_t user, bool has_own_users);

/* Returns whether /proc/PID/ns/NAME is also the namespace of the calling process. */
bool shares_namespace(pid_t pid, const char *name);
