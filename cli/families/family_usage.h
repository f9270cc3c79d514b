/* Counts how the unknown programs of an archive were used, and groups them into families. */
#pragma once

#include "common/base/text_map.h"
#include "common/classify/static/families.h"
#include "common/record/record_json.h"

/* Start from {0}. */
struct family_usage {
    struct unknown_builds builds;
    struct build_use *uses;
    size_t use_count;
    struct text_map texts; /* Each user, path and claim is kept once. */
};

void family_usage_add_record(struct family_usage *usage, const struct job_record *record);
void family_usage_free(struct family_usage *usage);

/* How all builds of a family were used. The maps are sets. */
struct used_family {
    struct family_name name;
    double cpu_seconds;
    size_t jobs;
    struct text_map users, paths, builds, claims;
};

/* Groups the builds, and passes on each family, the busiest first. */
void family_usage_visit(struct family_usage *usage,
                        void (*visit)(const struct used_family *family));
