#include "common/protocol/annotate_request_json.h"

#include "common/base/alloc.h"
#include "common/protocol/words_json.h"

char *annotate_request_write(const struct annotate_request *request)
{
    AUTO_JSON json_object *object = json_object_new_object();
    if (request->has_since)
        json_set_integer(object, "since", request->since);
    json_set_number(object, "rate", request->rate, 3);
    json_set_integer(object, "dry_run", request->is_dry_run);
    json_set_integer(object, "json", request->prints_json);
    json_set_integer(object, "changed_only", request->is_changed_only);
    json_set_integer(object, "static_only", request->is_static_only);
    json_set_integer(object, "relabel", request->task == ANNOTATE_RELABEL);
    json_set_integer(object, "remove", request->task == ANNOTATE_REMOVE);
    json_set_text(object, "reason", request->reason);
    json_set_text(object, "user", request->user);
    words_to_json(json_add_array(object, "set"), request->overrides, request->override_count);
    words_to_json(json_add_array(object, "archives"), request->archives, request->archive_count);
    return xstrdup(json_line(object));
}

bool annotate_request_read(struct annotate_request *request, const char *text)
{
    json_object *object = json_tokener_parse(text);
    *request = (struct annotate_request){
        .original = object,
        .task = json_number(object, "remove") != 0    ? ANNOTATE_REMOVE
                : json_number(object, "relabel") != 0 ? ANNOTATE_RELABEL
                                                      : ANNOTATE_WRITE,
        .has_since = json_member(object, "since") != NULL,
        .since = json_integer(object, "since", INT64_MIN, INT64_MAX),
        .rate = json_number(object, "rate"),
        .is_dry_run = json_number(object, "dry_run") != 0,
        .prints_json = json_number(object, "json") != 0,
        .is_changed_only = json_number(object, "changed_only") != 0,
        .is_static_only = json_number(object, "static_only") != 0,
        .reason = json_text(object, "reason"),
        .user = json_text(object, "user"),
    };
    request->overrides = words_from_json(json_member(object, "set"), &request->override_count);
    request->archives = words_from_json(json_member(object, "archives"), &request->archive_count);
    return request->rate > 0;
}

void annotate_request_free(struct annotate_request *request)
{
    free(request->overrides);
    free(request->archives);
    json_object_put(request->original);
}
