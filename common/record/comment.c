#include "common/record/comment.h"

#include <string.h>

#include "common/base/alloc.h"
#include "common/classify/job_labels.h"

#define OPENING "jobident["
#define JSON_KEY "jobident"

static void print_verdict(FILE *out, const struct verdict *verdict)
{
    fputs(verdict->label, out);
    if (verdict_is_named(verdict))
        fprintf(out, ":%.2f", verdict->confidence);
}

static void print_static(FILE *out, const struct static_label *label)
{
    for (size_t i = 0; i < label->count; i++) {
        fputs(i ? "," : "static=", out);
        print_verdict(out, &label->listed[i].verdict);
    }
    /* Rounded so that they never add up to more than 100. */
    int left = 100;
    for (size_t i = 0; label->count > 1 && i < label->count; i++) {
        int percent = (int)(100 * label->listed[i].share + 0.5);
        percent = percent < left ? percent : left;
        left -= percent;
        fprintf(out, "%s%d%%", i ? "," : " share=", percent);
    }
}

static void print_flags(FILE *out, json_object *flags, enum comment_flags shown)
{
    const char *before = " flags=";
    FOR_JSON_ARRAY (flag, flags) {
        const char *name = json_object_get_string(flag.value);
        if (name &&
            (shown == FLAGS_ALL || (shown == FLAGS_RECOGNISED && category_is_unwanted(name)))) {
            fprintf(out, "%s%s", before, name);
            before = ",";
        }
    }
}

/* Drops the last program that is not unwanted, or else the last. */
static void drop_least(struct static_label *label)
{
    size_t drop = label->count - 1;
    for (size_t i = 0; i < label->count; i++)
        if (!category_is_unwanted(label->listed[i].verdict.category))
            drop = i;
    label->count--;
    memmove(&label->listed[drop], &label->listed[drop + 1],
            (label->count - drop) * sizeof *label->listed);
}

struct comment comment_of_record(json_object *record, enum comment_flags shown)
{
    struct static_label label =
        static_label_of(json_member(record, "programs"), shown == FLAGS_NONE);
    struct verdict dynamic = verdict_from_json(json_member(record, "dynamic"));
    if (shown == FLAGS_NONE && category_is_unwanted(dynamic.category))
        dynamic = verdict_unnamed(UNKNOWN);
    /* A mistyped setting may be the one that names the site's model, or hides accusations. */
    if (json_number(record, "bad_setting") != 0) {
        dynamic = verdict_unnamed(NONE_BAD_SETTING);
        label = (struct static_label){{{.verdict = dynamic}}, 1};
        shown = FLAGS_NONE;
    }

    for (;; drop_least(&label)) {
        char text[4 * COMMENT_LIMIT] = "";
        AUTO_FCLOSE FILE *out = fmemopen(text, sizeof text - 1, "w");
        fputs(OPENING, out);
        print_static(out, &label);
        fputs(" dynamic=", out);
        print_verdict(out, &dynamic);
        fprintf(out, " nodes=%zu/%.0f", json_length(json_member(record, "nodes")),
                json_number(record, "nodes_allocated"));
        print_flags(out, json_member(record, "flags"), shown);
        fflush(out);
        if (strlen(text) < COMMENT_LIMIT || label.count == 1) {
            struct comment comment;
            snprintf(comment.text, sizeof comment.text, "%.*s]", COMMENT_LIMIT - 1, text);
            return comment;
        }
    }
}

/* The start of our first text in `field`, or NULL. */
static const char *find_ours(const char *field, size_t *length)
{
    for (const char *at = field; (at = strstr(at, OPENING)); at++) {
        size_t inside = strcspn(at + strlen(OPENING), "[]\"'|\n");
        *length = strlen(OPENING) + inside + 1;
        if (at[*length - 1] == ']' && memchr(at, '=', *length))
            return at;
    }
    return NULL;
}

/* Replaces the first of our texts, and removes any others. */
static char *replace_ours(const char *field, const char *ours)
{
    char *result = xcalloc(strlen(field) + strlen(ours) + 1, 1), *out = result;
    size_t length;
    for (const char *at; (at = find_ours(field, &length)); field = at + length) {
        size_t before = (size_t)(at - field);
        out = mempcpy(out, field, before - (!ours[0] && before && at[-1] == ' '));
        out = stpcpy(out, ours);
        ours = "";
    }
    stpcpy(out, field);
    return result;
}

/* NULL unless the whole field is one JSON object. */
static char *add_to_json(const char *field, const char *ours)
{
    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    AUTO_JSON json_object *object = json_tokener_parse_ex(tokener, field, -1);
    json_tokener_free(tokener);
    if (!json_object_is_type(object, json_type_object))
        return NULL;
    if (json_object_object_get_ex(object, JSON_KEY, NULL)) {
        json_set_text(object, JSON_KEY, ours);
        return xstrdup(json_line(object));
    }
    /* Inserted as text, so that the rest stays as it was to the byte. */
    const char *brace = strrchr(field, '}');
    return xprintf("%.*s%s\"" JSON_KEY "\":\"%s\"%s", (int)(brace - field), field,
                   json_object_object_length(object) ? "," : "", ours, brace);
}

char *comment_merge(const char *field, const char *ours)
{
    size_t length;
    if (find_ours(field, &length))
        return replace_ours(field, ours);
    char *json = add_to_json(field, ours);
    return json ? json : xprintf("%s%s%s", field, field[0] ? " " : "", ours);
}

bool comment_is_jobstats(const char *field)
{
    return strncmp(field, "JS1:", strlen("JS1:")) == 0;
}

unsigned comment_nodes_reported(const char *field)
{
    static const char KEY[] = " nodes=";
    size_t length;
    const char *ours = find_ours(field, &length);
    const char *nodes = ours ? memmem(ours, length, KEY, strlen(KEY)) : NULL;
    return nodes ? (unsigned)strtoul(nodes + strlen(KEY), NULL, 10) : 0;
}
