/* The files that one job's processes ran or loaded, each once, with what was found out about it. */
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
    int handle;     /* O_PATH, until the file is examined; or -1 */
    bool is_library;
    enum { WAITING, ASKED, EXAMINED } state;
    struct examination examination;

    /* Of an executable. */
    double cpu_seconds;
    unsigned executions;
    struct file **libraries;
    size_t library_count;
};

/* Start from {0}. */
struct programs {
    struct file **files;
    size_t count;
    size_t unexamined;
    size_t skipped; /* sightings beyond the limit on a job's files */
};

/* The executable that an O_PATH descriptor refers to, which it takes over. With `expected_inode`
 * other than 0, gives NULL if it is another. Also NULL beyond the limit. */
struct file *programs_add_handle(struct programs *programs, int handle, uint64_t expected_inode);

/* An executable that is known by its path only. */
struct file *programs_add_path(struct programs *programs, const struct sighting *sighting);

/* A library of `executable`. `link` is a path in /proc by which it may still be reached. */
void programs_add_library(struct programs *programs, struct file *executable,
                          const struct sighting *sighting, const char *link);

/* The next file to examine, executables first, or NULL. */
struct file *programs_next_waiting(const struct programs *programs);
void programs_set_examined(struct programs *programs, struct file *file,
                           const struct examination *examination);

/* Sets "programs", "static_model" and "skipped". */
void programs_to_json(const struct programs *programs, json_object *record);
void programs_free(struct programs *programs);
