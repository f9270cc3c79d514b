/* The files that one job's processes ran or loaded, each once, with what was found out about it.
 *
 * A job has room for MOST_FILES executables and as many libraries. Executables that work or last
 * get a reserve beyond that, so that a flood of short ones hides none.
 */
#pragma once

#include "agent/examination.h"
#include "common/node/task_message.h"

enum { MOST_FILES = 4096, MOST_ANCESTORS = 4 };

/* Tells files apart within a job. One file may get two, by the way that it was seen: the merge of
 * the job's record joins those by content. */
struct file_id {
    uint64_t device, inode;
    uint64_t stamp; /* the change time, or else the inode's generation */
};

struct sighting {
    struct file_id id;
    const char *path;
    double time; /* monotonic */
};

/* A process and its parents, as they were when it ran a file. It ends at a pid of 0. */
struct lineage {
    struct ancestor {
        pid_t pid;
        char executable[256]; /* "" where it is not known */
    } line[1 + MOST_ANCESTORS];
};

struct file {
    struct file_id id;
    bool is_library;
    char *path;
    double used_at;               /* wall time */
    struct file_times first_seen; /* only with a handle of the file itself */
    /* O_PATH, until the file is examined: of the file, else of the root that `path` starts from,
     * else -1. */
    int handle;
    bool handle_is_root;
    bool is_fileless;
    struct lineage *first_user; /* kept only while it may be needed for an alert */

    bool is_examined, is_asked;
    int retries;
    double examined_at; /* monotonic */
    bool is_awaited;    /* a task won't start before its verdict */
    bool has_lasted;    /* a process has run it for a while, if only to wait for a GPU */
    double cpu_seconds; /* of the processes that have it */
    struct finding finding;
    struct fingerprint *fingerprint; /* of an executable that could be read, or a flagged library */

    /* While a packed executable has no name, the memory of its latest process is read again and
     * again, at growing intervals. The times are monotonic. */
    pid_t latest_pid;
    double latest_start, unpack_at; /* the second is 0 while no reading is planned */
    int unpack_tries;
    bool is_unpacked; /* the verdict is on its memory */

    struct program *bare; /* an executable with no library yet */
    bool is_in_use;       /* see programs_make_room() */
};

/* Start from {0}. */
struct files {
    struct file **all; /* in the order of their first sighting */
    size_t count, executables, handles;
    void *index;
    size_t unexamined;
    size_t skipped; /* sightings beyond the limits */
};

struct file *files_find(const struct files *files, const struct file_id *id, bool is_library);

/* Takes over `handle`. If that is -1, the path is taken from the root directory of the process
 * `relative`, which is likely to be in the same container. Gives NULL beyond the limits. */
struct file *files_add(struct files *files, const struct sighting *sighting, bool is_library,
                       int handle, pid_t relative, bool is_busy);

/* The executable that an O_PATH descriptor refers to, which it takes over; or NULL. */
struct file *files_add_handle(struct files *files, int handle, bool is_busy);

/* A process has executed the file. */
void file_runs_in(struct file *file, pid_t pid, double time);

/* Of those whose turn has come and that `is_free` accepts: one that a task awaits, else the
 * busiest or one that has lasted, else the first executable, else the first library, else NULL. */
struct file *files_next(const struct files *files, double now,
                        bool (*is_free)(const void *context, const struct file *file),
                        const void *context);
void files_set_examined(struct files *files, struct file *file,
                        const struct examination *examination);

/* An executable that could not be examined gets a few more tries, at growing intervals of `pause`,
 * since a hung file system or a damaged model should not cost a long job its label. The second
 * takes over an O_PATH descriptor. */
bool file_needs_retry(const struct file *file, double pause, double now);
void files_retry(struct files *files, struct file *file, int handle);

/* The time at which some file next wants an opener, or INFINITY. */
double files_due_at(const struct files *files, double now);

/* Closes all their descriptors. */
void files_release(struct files *files);

/* Its verdict is in, and if it is packed, there has been time to look at its memory. */
bool file_is_settled(const struct file *file);

/* Removes the executables that are not marked as in use. */
void files_remove_unused(struct files *files);
void files_free(struct files *files);
