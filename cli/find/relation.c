#include "cli/find/relation.h"

#include <string.h>

#include "common/archive_index/search_keys.h"
#include "common/base/alloc.h"
#include "common/classify/static/families.h"
#include "common/corrections/correction_keys.h"

const char *const RELATION_NAMES[UNRELATED] = {"same-file", "loaded",  "script",
                                               "package",   "similar", "same-label"};

static bool is_sought(const struct sought_programs *sought, const char *sha256)
{
    const struct words *sums = sought->sums;
    for (size_t i = 0; i < sums->count; i++)
        if (strncasecmp(sha256, sums->items[i], strlen(sums->items[i])) == 0)
            return true;
    for (size_t i = 0; sha256[0] && i < sought->example_count; i++)
        if (strcmp(sha256, sought->examples[i].fingerprint.digests.sha256) == 0)
            return true;
    return false;
}

static bool loaded_sought_library(const struct sought_programs *sought,
                                  const struct program *program)
{
    if (!program->flagged_libraries)
        return false;
    json_object_object_foreach (program->flagged_libraries, sha256, path) {
        (void)path;
        if (is_sought(sought, sha256))
            return true;
    }
    return false;
}

static bool path_ends_in(const char *path, const char *end)
{
    size_t length = strlen(path), end_length = strlen(end);
    return strcmp(path, end) == 0 || (length > end_length && path[length - end_length - 1] == '/' &&
                                      strcmp(path + length - end_length, end) == 0);
}

static bool ran_sought_script(const struct sought_programs *sought, const struct program *program)
{
    for (size_t i = 0; i < sought->scripts->count; i++)
        if (path_ends_in(program->script.path, sought->scripts->items[i]))
            return true;
    return is_sought(sought, program->script.sha256);
}

static bool used_sought_package(const struct sought_programs *sought, const struct program *program)
{
    for (size_t i = 0; i < sought->packages->count; i++)
        if (program_package_named(program, sought->packages->items[i]))
            return true;
    return false;
}

static enum relation relation_by_content(const struct sought_programs *sought,
                                         const struct program *program)
{
    if (is_sought(sought, program->sha256))
        return SAME_FILE;
    struct fingerprint build;
    bool has_sketches = sought->example_count && program_fingerprint(program, &build);
    for (size_t i = 0; has_sketches && i < sought->example_count; i++)
        if (builds_are_related(&sought->examples[i].fingerprint, &build))
            return SIMILAR;
    return UNRELATED;
}

uint64_t *sought_programs_keys(const struct sought_programs *sought, size_t *count)
{
    uint64_t *keys = NULL;
    *count = 0;
    if (sought->example_count)
        return NULL;
    for (size_t i = 0; i < sought->sums->count; i++)
        *APPEND(keys, *count) = search_key_of_sha256(sought->sums->items[i]);
    for (size_t i = 0; i < sought->scripts->count; i++)
        *APPEND(keys, *count) = search_key_of_script(sought->scripts->items[i]);
    for (size_t i = 0; i < sought->packages->count; i++)
        *APPEND(keys, *count) = search_key_of_package(sought->packages->items[i]);
    return keys;
}

bool relation_needs_sketches(const struct sought_programs *sought, const struct program *program)
{
    return sought->example_count && program->sketches &&
           !text_map_find(&sought->relations, program->sha256);
}

enum relation relation_of(struct sought_programs *sought, const struct program *program)
{
    if (loaded_sought_library(sought, program))
        return LOADED;
    if (program->script.path[0] && ran_sought_script(sought, program))
        return RAN_SCRIPT;
    if (used_sought_package(sought, program))
        return USED_PACKAGE;
    enum relation *known = text_map_find(&sought->relations, program->sha256);
    enum relation relation = known ? *known : relation_by_content(sought, program);
    if (!known && program->sha256[0])
        *TEXT_MAP_PUT(&sought->relations, program->sha256, enum relation) = relation;
    for (size_t i = 0; relation == UNRELATED && i < sought->example_count; i++)
        if (verdict_is_named(&sought->examples[i].verdict) &&
            strcmp(sought->examples[i].verdict.label, program->verdict.label) == 0)
            relation = SAME_LABEL;
    return relation;
}

void sought_programs_free(struct sought_programs *sought)
{
    free(sought->examples);
    text_map_free(&sought->relations);
}
