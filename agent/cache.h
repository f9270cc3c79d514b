/* Examinations on disk, so that a file is read once per node and model. */
#pragma once

#include "agent/examination.h"
#include "common/node/node.h"

/* Any change to a file changes one of these. */
struct file_state {
    uint64_t device, inode, size;
    struct timespec modified, changed;
};

/* What the worker holds a file against. */
struct knowledge_state {
    struct file_state model, shipped_indicators, own_indicators;
};

struct cache_key {
    struct file_state file;
    struct knowledge_state knowledge;
    uint64_t is_library;
    uint64_t only_for; /* a uid plus one, or 0 for all users */
};

struct file_state file_state_of(const struct stat *status);

bool cache_find(const struct node *node, const struct cache_key *key, struct examination *found);
void cache_store(const struct node *node, const struct cache_key *key,
                 const struct examination *examination);

/* Removes the oldest entries where there are too many. */
void cache_prune(const struct node *node);
