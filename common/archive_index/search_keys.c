#include "common/archive_index/search_keys.h"

#include <ctype.h>
#include <string.h>
#include <xxhash.h>

#include "common/base/files.h"

enum key_kind { KEY_JOB, KEY_ARRAY_TASK, KEY_SHA256, KEY_SCRIPT, KEY_PACKAGE };
enum { SHA256_KEY_DIGITS = 12, PACKAGE_KEY_LENGTH = 64 };

uint64_t search_key_of_job(int64_t job)
{
    return XXH3_64bits_withSeed(&job, sizeof job, KEY_JOB);
}

uint64_t search_key_of_array_task(int64_t array_job, int64_t task)
{
    const int64_t both[] = {array_job, task};
    return XXH3_64bits_withSeed(both, sizeof both, KEY_ARRAY_TASK);
}

static uint64_t key_of_folded(const char *text, size_t most, enum key_kind kind)
{
    char folded[PACKAGE_KEY_LENGTH] = "";
    size_t length = strnlen(text, most);
    for (size_t i = 0; i < length; i++)
        folded[i] = (char)(strchr("_.", text[i]) ? '-' : tolower((unsigned char)text[i]));
    return XXH3_64bits_withSeed(folded, length, kind);
}

uint64_t search_key_of_sha256(const char *digits)
{
    return key_of_folded(digits, SHA256_KEY_DIGITS, KEY_SHA256);
}

uint64_t search_key_of_missing_sha256(void)
{
    return search_key_of_sha256("");
}

uint64_t search_key_of_script(const char *path)
{
    return XXH3_64bits_withSeed(base_name(path), strlen(base_name(path)), KEY_SCRIPT);
}

uint64_t search_key_of_package(const char *name)
{
    return key_of_folded(name, PACKAGE_KEY_LENGTH, KEY_PACKAGE);
}

static void visit_program(const struct program *program, void (*visit)(void *context, uint64_t key),
                          void *context)
{
    if (program->sha256[0] || program->sketches)
        visit(context, search_key_of_sha256(program->sha256));
    if (program->script.sha256[0])
        visit(context, search_key_of_sha256(program->script.sha256));
    if (program->script.path[0])
        visit(context, search_key_of_script(program->script.path));
    for (size_t i = 0; i < program->package_count; i++) {
        const struct used_package *package = &program->packages[i].package;
        visit(context, search_key_of_package(package->name));
        visit(context, search_key_of_package(package->application.label));
    }
    if (!program->flagged_libraries)
        return;
    json_object_object_foreach (program->flagged_libraries, sha256, path) {
        (void)path;
        visit(context, search_key_of_sha256(sha256));
    }
}

void search_keys_visit(const struct job_record *record, void (*visit)(void *context, uint64_t key),
                       void *context)
{
    const struct record_head *head = &record->head;
    visit(context, search_key_of_job(head->job));
    if (head->het_job)
        visit(context, search_key_of_job(head->het_job));
    if (head->array_job) {
        visit(context, search_key_of_job(head->array_job));
        visit(context, search_key_of_array_task(head->array_job, head->array_task.value));
    }
    for (size_t i = 0; i < record->program_count; i++)
        visit_program(&record->programs[i], visit, context);
}
