/* The list of a job's programs, as its spool entry and the archive hold it. */
#include <math.h>

#include "agent/programs.h"
#include "common/base/alloc.h"
#include "common/classify/job_labels.h"
#include "common/fingerprint/stored.h"

/* With `ld.so PROGRAM`, the kernel runs the loader, which maps the program like a library. */
static const struct file *real_executable(const struct program *program)
{
    const struct file *found = program->executable;
    for (const struct program *at = program; at; at = at->without)
        if (program->executable->finding.kind == FOUND_LOADER &&
            at->file->finding.kind == FOUND_EXECUTABLE)
            found = at->file;
    return found;
}

static struct verdict verdict_of(const struct program *program, const struct file *executable,
                                 double min_confidence)
{
    AUTO_FREE struct part *libraries = NULL;
    size_t count = 0;
    for (; program; program = program->without)
        if (program->file->finding.kind == FOUND_LIBRARY &&
            verdict_is_named(&program->file->finding.part.verdict))
            *APPEND(libraries, count) = program->file->finding.part;
    return process_verdict(&executable->finding.part, libraries, count, min_confidence);
}

static json_object *describe(const struct file *file, const struct verdict *verdict)
{
    json_object *entry = json_object_new_object();
    json_set_text(entry, "path", file->path);
    verdict_to_json(verdict, entry);
    /* Sketches are most of a record's size, and nobody asks what a job's shell is related to. */
    if (file->fingerprint && !is_bystander(&(struct listed_program){.verdict = *verdict}))
        fingerprint_to_json(file->fingerprint, entry);
    else
        digests_to_json(file->fingerprint ? &file->fingerprint->digests : &(struct digests){0},
                        entry);
    if (file->finding.problem[0])
        json_set_text(entry, "problem", file->finding.problem);
    return entry;
}

void programs_to_json(const struct programs *programs, double min_confidence, json_object *record)
{
    json_object *list = json_add_array(record, "programs");
    AUTO_JSON json_object *entries = json_object_new_object();
    for (size_t i = 0; i < programs->count; i++) {
        const struct program *program = programs->all[i];
        bool only_passed_through =
            program->with && !program->executions && program->cpu_seconds < 1e-6;
        if (only_passed_through || program->executable->finding.kind == FOUND_SCRIPT)
            continue;
        const struct file *executable = real_executable(program);
        struct verdict verdict = verdict_of(program, executable, min_confidence);
        AUTO_FREE char *key = xprintf("%p %s", (const void *)executable, verdict.label);
        json_object *entry = json_member(entries, key);
        if (!entry) {
            entry = describe(executable, &verdict);
            json_object_object_add(entries, key, entry);
            json_object_array_add(list, json_object_get(entry));
        }
        json_increase(entry, "cpu_seconds", fmax(0, program->cpu_seconds), 4);
        json_increase(entry, "executions", program->executions, 0);
        if (executable->finding.model[0])
            json_set_text(record, "static_model", executable->finding.model);
    }
    json_set_integer(record, "skipped", (int64_t)programs->skipped);
}
