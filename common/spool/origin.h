/* A job's origin is what Slurm told the prolog hook about it. It is kept in the job's spool entry.
 *
 * The plugin uses this module, so nothing here ends the process.
 */
#pragma once

#include "common/spool/node.h"

/* The file has one line for each field of struct origin. Its modification time is the job's start
 * on this node. */
#define ORIGIN_FILE "origin"

/* A text is "" where Slurm did not give it. */
struct origin {
    char cluster[NAME_SIZE], user[NAME_SIZE], account[NAME_SIZE], partition[NAME_SIZE];
    int restarts;    /* This is -1 where it is not known. */
    char gpus[3072]; /* These are the job's GPUs on this node: indices or UUIDs, with commas. */
    struct boot_id boot;
    char sluid[16]; /* From Slurm 26.05 on, this names the run in the path of its cgroup. */
    /* The job's first node is another. If this is false, it may still be: a prolog that a step has
     * caused is told only the nodes of that step. */
    bool is_later_node;
    /* A step has opened the entry, and Slurm tells a step little. So the job may have GPUs although
     * `gpus` is "". The epilog hook fills in the rest. */
    bool is_from_step;
};

/* Users choose some values, and a line break in one would forge the origin's next line. */
#define SET_ORIGIN_TEXT(array, value)                                                              \
    snprintf(array, sizeof(array), "%.*s", (int)strcspn(value, "\n"), value)

/* Reads the origin of the spool entry with this path. All is unknown if it cannot be read. */
struct origin spool_origin(const char *entry);

/* Parses the contents of an ORIGIN_FILE. `text` may be NULL. */
struct origin origin_from_text(const char *text);

int origin_save(const struct origin *origin, const char *entry, struct error *err);

/* Returns whether a host list, such as "n[03-07],gpu1", begins with another node than this one. */
bool host_list_begins_elsewhere(const char *list, const char *node);

/* Returns whether the node has booted since the prolog hook ran. Then no epilog may ever come. */
bool origin_is_before_boot(const struct origin *origin);
