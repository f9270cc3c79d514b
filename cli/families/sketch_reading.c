#include "cli/families/sketch_reading.h"

#include "common/archive/partial_parse.h"

bool read_sketches_if_new(const struct unknown_builds *builds, const struct archive_search *search,
                          struct job_record *record)
{
    bool is_new = false;
    for (size_t i = 0; i < record->program_count; i++)
        is_new |= unknown_builds_need_sketches(builds, &record->programs[i]);
    if (!is_new)
        return true;
    const char *line = archive_search_line(search);
    static const char *const LEFT_OUT[] = {"ssdeep", "static", "nodes", "pooled_code", NULL};
    AUTO_JSON json_object *object = line ? record_abridged(line, LEFT_OUT) : NULL;
    if (!object)
        return false;
    record_free(record);
    *record = record_from_json(object);
    return true;
}
