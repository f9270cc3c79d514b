#include <string.h>

#include "cli/command.h"
#include "common/base/date.h"
#include "common/base/install.h"
#include "common/base/json.h"

static void add_words(json_object *array, const struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        json_object_array_add(array, json_object_new_string(words->items[i]));
}

/* The work needs libslurm, which this program must run without. */
static int run(struct call *call)
{
    if (!option_value(call, "since"))
        return wrong_call(call, "say with --since DATE which jobs to label");
    if (call->operands.count && !call->archives.count)
        return wrong_call(call, "unexpected \"%s\"; put a date with spaces in quotes",
                          call->operands.items[0]);
    time_t since;
    struct error err;
    if (date_parse(option_value(call, "since"), time(NULL), &since, &err) < 0)
        return wrong_call(call, "--since: %s", err.text);

    AUTO_JSON json_object *request = json_object_new_object();
    json_set_integer(request, "since", since);
    json_set_integer(request, "dry_run", option_given(call, "dry-run"));
    json_set_integer(request, "json", call->json);
    add_words(json_add_array(request, "set"), &call->overrides);
    add_words(json_add_array(request, "archives"), &call->archives);
    add_words(json_member(request, "archives"), &call->operands);
    struct path program = installed_program("jobident-annotator");
    execl(program.text, program.text, json_line(request), NULL);
    say("%s: %m", program.text);
    return EXIT_FAILED;
}

const struct command ANNOTATE_COMMAND = {
    .name = "annotate",
    .summary = "label past jobs, from the archive and from Prometheus or LDMS",
    .help =
        "Usage: jobident annotate --since DATE [--archive DIR...] [--dry-run] [--json]\n"
        "Writes the comments of the jobs that have ended since DATE, from their archived records.\n"
        "Where metric_source is prometheus or ldms, it also gives jobs a dynamic label from\n"
        "there, with the present model, and archives their features. It needs Slurm, and the\n"
        "right to change jobs' rows.\n\n"
        "  --since DATE       such as 2025-01-31, 2025-01-31T14:30, yesterday or now-3days\n"
        "  --archive DIR...   in place of the setting archive_dir\n"
        "  --dry-run          say what would be written, and write nothing\n"
        "  --json             one JSON object a line\n\n"
        "Example: jobident annotate --since 2025-01-01 --dry-run\n",
    .options = {"json", "archive=", "since=", "dry-run"},
    .run = run,
};
