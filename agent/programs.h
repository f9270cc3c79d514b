/* What one job's processes ran: each file once, with what was found out about it, and each way in
 * which an executable and libraries came together. */
#pragma once

#include "agent/examination.h"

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

struct file {
    struct file_id id;
    char *path;
    double used_at; /* wall time */
    /* O_PATH, until the file is examined: of the file, else of the root that `path` starts from,
     * else -1. */
    int handle;
    bool handle_is_root;
    bool is_library;
    enum { WAITING, ASKED, EXAMINED } state;
    struct finding finding;
    struct fingerprint *fingerprint; /* of an executable that could be read */
    struct program *bare;            /* an executable with no library yet */
};

/* An executable with the libraries that a process has loaded so far. One Python may run PyTorch and
 * another nothing heavy, so programs form a tree, and a process moves down it with each library. */
struct program {
    struct file *file; /* the last library, or at the top the executable */
    struct file *executable;
    struct program *without;     /* that file; NULL at the top */
    struct program *with, *next; /* the list of those with one library more */
    double cpu_seconds;
    int executions;
};

/* Start from {0}. */
struct programs {
    struct file **files;
    size_t file_count;
    struct program **all;
    size_t count;
    size_t unexamined;
    size_t skipped; /* sightings beyond the limits on a job's files and programs */
};

/* The executable that an O_PATH descriptor refers to, which it takes over. With `expected_inode`
 * other than 0, gives NULL if it is another. Also NULL beyond the limits. */
struct program *programs_add_handle(struct programs *programs, int handle, uint64_t expected_inode);

/* An executable whose process has gone. Its path is taken from the root directory of the process
 * `relative`, which is likely to be in the same container. */
struct program *programs_add_path(struct programs *programs, const struct sighting *sighting,
                                  pid_t relative);

/* Gives `program` with one more library. `link` is a path in /proc that may still reach it. */
struct program *programs_add_library(struct programs *programs, struct program *program,
                                     const struct sighting *sighting, const char *link,
                                     pid_t relative);

/* The next file to examine, executables first, or NULL. */
struct file *programs_next_waiting(const struct programs *programs);
void programs_set_examined(struct programs *programs, struct file *file,
                           const struct examination *examination);

/* Sets "programs", "static_model" and "skipped". */
void programs_to_json(const struct programs *programs, double min_confidence, json_object *record);
void programs_free(struct programs *programs);
