#include <string.h>

#include "cli/lib/command.h"
#include "common/base/date.h"
#include "common/os/install_paths.h"
#include "common/protocol/annotate_request_json.h"

#define DEFAULT_RATE "100"

static int check_call(const struct call *call)
{
    bool relabels = option_given(call, "relabel"), removes = option_given(call, "remove");
    if (relabels && removes)
        return wrong_call(call, "give --relabel or --remove, not both");
    if (!relabels && !option_value(call, "since"))
        return wrong_call(call, "say with --since DATE which jobs to %s",
                          removes ? "take our text from" : "label");
    static const char *const OF_RELABELLING[] = {"reason", "changed-only", "static-only"};
    for (size_t i = 0; !relabels && i < COUNT(OF_RELABELLING); i++)
        if (option_given(call, OF_RELABELLING[i]))
            return wrong_call(call, "--%s goes with --relabel", OF_RELABELLING[i]);
    if (option_given(call, "user") && !option_value(call, "user")[0])
        return wrong_call(call, "--user needs a name or a uid");
    if (option_values(call, "user")->count > 1)
        return wrong_call(call, "--user takes one user");
    if (call->operands.count && !call->archives.count)
        return wrong_call(call, "unexpected \"%s\"; put a %s with spaces in quotes",
                          call->operands.items[0], relabels ? "date or reason" : "date");
    return EXIT_OK;
}

/* The work needs libslurm, which this program must run without. */
static int run(struct call *call)
{
    if (check_call(call) != EXIT_OK)
        return EXIT_USAGE;
    struct annotate_request request = {
        .task = option_given(call, "remove")    ? ANNOTATE_REMOVE
                : option_given(call, "relabel") ? ANNOTATE_RELABEL
                                                : ANNOTATE_WRITE,
        .has_since = option_given(call, "since"),
        .is_dry_run = option_given(call, "dry-run"),
        .is_changed_only = option_given(call, "changed-only"),
        .is_static_only = option_given(call, "static-only"),
        .prints_json = call->json,
        .reason = option_value(call, "reason"),
        .user = option_value(call, "user"),
        .overrides = call->overrides.items,
        .override_count = call->overrides.count,
    };
    struct error err;
    if (request.has_since &&
        date_parse(option_value(call, "since"), time(NULL), &request.since, &err) < 0)
        return wrong_call(call, "--since: %s", err.text);
    char *rest;
    request.rate = strtod(option_value(call, "rate") ?: DEFAULT_RATE, &rest);
    if (*rest || !(request.rate >= 0.1 && request.rate <= 10000))
        return wrong_call(call, "--rate needs a number from 0.1 to 10000");
    for (size_t i = 0; i < call->operands.count; i++)
        words_add(&call->archives, call->operands.items[i]);
    request.archives = call->archives.items;
    request.archive_count = call->archives.count;

    struct path program = installed_program("jobident-annotator");
    AUTO_FREE char *argument = annotate_request_write(&request);
    execl(program.text, program.text, argument, NULL);
    print_stderr("%s: %m", program.text);
    return EXIT_FAILED;
}

const struct command ANNOTATE_COMMAND = {
    .name = "annotate",
    .summary = "write, rewrite or remove our text in the comments of past jobs",
    .help =
        "Usage: jobident annotate --since DATE [OPTION]...\n"
        "       jobident annotate --relabel [--reason TEXT] [--since DATE] [OPTION]...\n"
        "       jobident annotate --remove --since DATE [OPTION]...\n"
        "Writes the comments of the jobs that have ended since DATE, from their archived records.\n"
        "Where metric_source is prometheus or ldms, it also gives jobs a dynamic label from\n"
        "there, with the present model, and archives their features. It needs Slurm, and the\n"
        "right to change jobs' rows.\n\n"
        "  --since DATE       such as 2025-01-31, 2025-01-31T14:30, yesterday or now-3days\n"
        "  --relabel          first label the records anew, with the present models and\n"
        "                     corrections; without --since, all that the archive has\n"
        "  --changed-only     with --relabel, do not check the comments of records that stay as\n"
        "                     they are; this spares slurmdbd, and is much faster\n"
        "  --static-only      with --relabel, do not ask the dynamic model, which takes longest\n"
        "  --reason TEXT      why; it is archived with your name, and explain shows it\n"
        "  --remove           take our text out of both comments, and leave all else there\n"
        "  -u, --user USER    only this user's jobs\n"
        "  --rate N           at most N calls a second to slurmdbd (" DEFAULT_RATE ")\n"
        "  --archive DIR...   in place of the setting archive_dir\n"
        "  --dry-run          say what would be written, and write nothing\n"
        "  --json             one JSON object a line\n\n"
        "Examples: jobident annotate --since 2025-01-01 --dry-run\n"
        "          jobident annotate --relabel --reason 'ticket 4711'\n"
        "          jobident annotate --remove --since 2025-01-01\n",
    .options = {"json", "archive=", "since=", "dry-run", "relabel", "reason=", "remove",
                "changed-only", "static-only", "rate=", "user=/u"},
    .run = run,
};
