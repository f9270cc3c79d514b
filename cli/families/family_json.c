#include "cli/families/family_json.h"

static void add_keys(json_object *array, const struct text_map *set)
{
    FOR_TEXT_MAP (entry, set)
        json_object_array_add(array, json_object_new_string(entry->key));
}

void family_print_json(const struct used_family *family)
{
    AUTO_JSON json_object *line = json_object_new_object();
    json_set_text(line, "family", family->name.text);
    json_set_number(line, "cpu_seconds", family->cpu_seconds, 4);
    json_set_integer(line, "jobs", (int64_t)family->jobs);
    add_keys(json_add_array(line, "users"), &family->users);
    add_keys(json_add_array(line, "paths"), &family->paths);
    add_keys(json_add_array(line, "builds"), &family->builds);
    add_keys(json_add_array(line, "claims"), &family->claims);
    puts(json_line(line));
}
