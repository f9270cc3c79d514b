#include <string.h>

#include "cli/command.h"
#include "cli/inspection.h"
#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/classify/static_match.h"
#include "common/fingerprint/stored.h"

enum { NEAREST_SHOWN = 5 };

static void set_similarity(json_object *object, const char *key, double similarity)
{
    if (similarity < 0)
        json_set_text(object, key, NULL);
    else
        json_set_number(object, key, similarity, 3);
}

static json_object *describe_match(const struct static_model *model,
                                   const struct fingerprint *fingerprint, const struct match *match)
{
    json_object *object = json_object_new_object();
    json_set_text(object, "label", model->applications[match->sample->application].label);
    json_set_text(object, "version", match->sample->version);
    json_set_text(object, "name", match->sample->name);
    json_set_number(object, "score", match->score, 3);
    json_object *sketches = json_add_object(object, "sketches"),
                *ssdeep = json_add_object(object, "ssdeep");
    for (int set = 0; set < TOKEN_SETS; set++)
        set_similarity(sketches, TOKEN_SET_NAMES[set], match->similarity[set]);
    for (int kind = 0; kind < SSDEEP_KINDS; kind++)
        set_similarity(
            ssdeep, SSDEEP_NAMES[kind],
            digests_compare(&fingerprint->digests, &match->sample->fingerprint.digests, kind) /
                100.0);
    return object;
}

static json_object *describe_file(const struct static_model *model, const struct inspected *file)
{
    json_object *object = json_object_new_object();
    json_set_text(object, "name", file->name);
    verdict_to_json(&file->verdict, object);
    json_set_text(object, "why", file->why.text);
    json_set_text(object, "indicators", file->indicators.text);
    json_object *nearest = json_add_array(object, "matches");
    AUTO_FREE struct match *matches = static_match(model, &file->fingerprint, NULL);
    for (size_t i = 0; i < NEAREST_SHOWN && matches[i].sample; i++)
        json_object_array_add(nearest, describe_match(model, &file->fingerprint, &matches[i]));
    return object;
}

static char *overall_reason(const struct inspection *inspection, double min_confidence)
{
    const struct inspected *own = &inspection->files[0];
    bool named = verdict_is_named(&inspection->verdict);
    for (const struct inspected *file = own; file < own + inspection->count; file++) {
        if (!verdict_is_named(&file->verdict))
            continue;
        if (!named && file->verdict.confidence < min_confidence)
            return xprintf("The confidence in %s is below this site's min_confidence of %.2f.",
                           file->verdict.label, min_confidence);
        if (!named)
            return xprintf("It uses %s, but has too much code of its own to be that.",
                           file->verdict.label);
        if (file->verdict.confidence == inspection->verdict.confidence)
            return file == own ? xstrdup(own->why.text)
                               : xprintf("It is a thin program over the library %s.", file->name);
    }
    if (inspection->lost_library)
        return xprintf("%s Its library %s might name it, but was not found.", own->why.text,
                       inspection->lost_library);
    return xstrdup(own->why.text);
}

static void print_text(const char *format, json_object *object, const char *key)
{
    AUTO_FREE char *text = text_as_line(json_text(object, key));
    printf(format, text);
}

static void print_match(json_object *match)
{
    printf("  %-18s %5.2f ", json_text(match, "label"), json_number(match, "score"));
    static const char *const GROUPS[] = {"sketches", "ssdeep"};
    for (size_t i = 0; i < COUNT(GROUPS); i++) {
        json_object_object_foreach (json_member(match, GROUPS[i]), kind, similarity) {
            (void)kind;
            if (similarity)
                printf(" %7.2f", json_object_get_double(similarity));
            else
                printf(" %7s", "-");
        }
    }
    print_text("  %s", match, "name");
    print_text(" of %s\n", match, "version");
}

static void print_explanation(json_object *report)
{
    print_text("%s: ", report, "path");
    printf("%s\n", json_text(report, "label"));
    print_text("%s\n", report, "why");
    unsigned flags = flags_from_json(report);
    if (flags & FLAG_BIT(FLAG_PACKED))
        puts("It is packed. In a job it is classified from its memory, once it has unpacked "
             "itself.");
    if (flags & FLAG_BIT(FLAG_SUSPECT))
        puts("It is suspect: it has a miner's indicators of many groups.");
    FOR_JSON_ARRAY (file, json_member(report, "files")) {
        print_text(file.index ? "\nThe library %s" : "\nThe file %s", file.value, "name");
        printf(" by itself is %s. %s\n", json_text(file.value, "label"),
               json_text(file.value, "why"));
        if (json_text(file.value, "indicators")[0])
            print_text("Its indicators are: %s\n", file.value, "indicators");
        if (json_length(json_member(file.value, "matches")))
            puts("                            ------ sketches -------  ------- ssdeep -------\n"
                 "  NEAREST            SCORE  STRINGS   WORDS SYMBOLS   BYTES STRINGS SYMBOLS  "
                 "KNOWN FILE");
        FOR_JSON_ARRAY (match, json_member(file.value, "matches"))
            print_match(match.value);
    }
}

static int run(struct call *call)
{
    if (call->operands.count != 1)
        return wrong_call(call, "name one file");
    const char *path = call->operands.items[0];
    struct error err;
    AUTO(inspector_close) struct inspector inspector = {0};
    AUTO(inspection_free) struct inspection inspection = {0};
    if (inspector_open(&inspector, call, &err) < 0 ||
        inspect(&inspection, &inspector, path, &err) < 0)
        return failure(&err);

    AUTO_JSON json_object *report = json_object_new_object();
    json_set_text(report, "path", path);
    verdict_to_json(&inspection.verdict, report);
    AUTO_FREE char *why = overall_reason(&inspection, call->settings.min_confidence);
    json_set_text(report, "why", why);
    json_set_text(report, "model", inspector.model.file.id);
    json_object *files = json_add_array(report, "files");
    for (size_t i = 0; i < inspection.count; i++)
        json_object_array_add(files, describe_file(&inspector.model, &inspection.files[i]));
    if (call->json)
        puts(json_line(report));
    else
        print_explanation(report);
    return EXIT_OK;
}

const struct command EXPLAIN_COMMAND = {
    .name = "explain",
    .summary = "show what an executable resembles, and why it was or wasn't named",
    .help =
        "Usage: jobident explain [--model M] [--json] FILE\n"
        "Shows the nearest known programs with each similarity, from 0 to 1, and the reason for\n"
        "the answer. A dash is a similarity that one side has no data for.\n\n"
        "Example: jobident explain ./a.out\n",
    .options = {"json", "model="},
    .run = run,
};
