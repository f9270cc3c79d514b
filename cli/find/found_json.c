#include "cli/find/found_json.h"

#include "common/archive/partial_parse.h"

static const struct json_field FIELDS[] = {
    JSON_ORIGINAL(struct found_program, original),
    JSON_FIELD("cluster", struct found_program, cluster),
    JSON_FIELD("job", struct found_program, job),
    JSON_FIELD("start", struct found_program, start),
    JSON_FIELD("user", struct found_program, user),
    JSON_FIELD("account", struct found_program, account),
    JSON_FIELD("match", struct found_program, match),
    JSON_FIELD("label", struct found_program, label),
    JSON_FIELD("path", struct found_program, path),
    JSON_STRUCT("script", struct found_program, script, &SCRIPT_JSON),
};
static const struct json_format FOUND_JSON = JSON_FORMAT(struct found_program, FIELDS);

struct job_record found_record_of_line(const char *line, bool with_sketches)
{
    static const char *const LEFT_OUT[] = {"sketches", "ssdeep", "static",      "dynamic",
                                           "use",      "nodes",  "pooled_code", "relabelled",
                                           "was",      NULL};
    AUTO_JSON json_object *object = record_abridged(line, LEFT_OUT + (with_sketches ? 2 : 0));
    return record_from_json(object);
}

/* The values are copied as the archive spells them, so the flags of later releases stay too. */
struct found_program found_program_create(const struct record_head *head,
                                          const struct program *program, const char *match)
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
    struct found_program found = {0};
    json_struct_read(&FOUND_JSON, line, &found);
    return found;
}

void found_program_print_json(const struct found_program *found)
{
    puts(json_line(found->original));
}

void found_program_free(struct found_program *found)
{
    json_struct_free(&FOUND_JSON, found);
}
