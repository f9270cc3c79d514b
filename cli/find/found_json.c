#include "cli/find/found_json.h"

#include "common/archive/partial_parse.h"
#include "common/base/alloc.h"

struct job_record found_record_of_line(const char *line, bool with_sketches)
{
    static const char *const LEFT_OUT[] = {"sketches", "ssdeep", "static",      "dynamic",
                                           "use",      "nodes",  "pooled_code", "relabelled",
                                           "was",      NULL};
    AUTO_JSON json_object *object = record_abridged(line, LEFT_OUT + (with_sketches ? 2 : 0));
    return record_from_json(object);
}

/* The values are copied as the archive spells them, so the flags of later releases stay too. */
char *found_program_as_json(const struct record_head *head, const struct program *program,
                            const char *match)
{
    static const char *const JOB_KEYS[] = {"cluster", "job", "array_job", "array_task",
                                           "start",   "end", "user",      "account"};
    static const char *const PROGRAM_KEYS[] = {"path",  "sha256",      "label",     "confidence",
                                               "flags", "cpu_seconds", "executions"};
    static const char *const OPTIONAL_KEYS[] = {"basis", "version", "claims", "script", "packages"};
    AUTO_JSON json_object *line = json_object_new_object();
    for (size_t i = 0; i < COUNT(JOB_KEYS); i++)
        json_copy_member(line, head->original, JOB_KEYS[i]);
    json_set_text(line, "match", match);
    for (size_t i = 0; i < COUNT(PROGRAM_KEYS); i++)
        json_copy_member(line, program->original, PROGRAM_KEYS[i]);
    for (size_t i = 0; i < COUNT(OPTIONAL_KEYS); i++)
        if (json_member(program->original, OPTIONAL_KEYS[i]))
            json_copy_member(line, program->original, OPTIONAL_KEYS[i]);
    return xstrdup(json_line(line));
}
