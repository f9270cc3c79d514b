#include "cli/purge/alerts.h"
#include "cli/purge/corrections.h"
#include "cli/purge/evidence.h"
#include "cli/purge/indexes.h"
#include "cli/purge/records.h"
#include "common/base/scope.h"

static int check_call(struct call *call)
{
    bool selects =
        option_given(call, "user") || option_given(call, "since") || option_given(call, "before");
    if (selects == option_given(call, "expired"))
        return wrong_call(
            call, "say what to remove: with --user, --since and --before, or else --expired");
    if (!selects && call->settings.archive_days <= 0)
        return wrong_call(call, "--expired needs the setting archive_days");
    for (size_t i = 0; i < call->operands.count; i++) {
        /* It may be the second half of a date, which would then take more than was meant. */
        if (!call->archives.count || access(call->operands.items[i], F_OK) < 0)
            return wrong_call(call, "unexpected \"%s\"; put a date with spaces in quotes",
                              call->operands.items[i]);
        words_add(&call->archives, call->operands.items[i]);
    }
    return EXIT_OK;
}

/* The records lead to the other traces, and so go last: a purge that was cut short can be repeated.
 */
static void purge_selected(struct purge *purge)
{
    bool takes_traces = !option_given(purge->call, "records-only");
    if (takes_traces)
        purge_list_evidence(purge);
    purge_find_records(purge);
    if (takes_traces) {
        purge_alerts(purge);
        purge_evidence(purge);
        purge_corrections(purge);
    }
    purge_records(purge);
}

static void print_totals(const struct purge *purge)
{
    const struct call *call = purge->call;
    const size_t *counts = purge->counts;
    const char *verb = purge->is_dry_run ? "would remove" : "removed";
    if (option_given(call, "expired") || option_given(call, "records-only"))
        print_stderr("%s %zu records", verb, counts[RECORDS]);
    else
        print_stderr(
            "%s %zu records, %zu alerts and %zu evidence copies, and the job and reason of %zu "
            "corrections",
            verb, counts[RECORDS], counts[ALERTS], counts[EVIDENCE], counts[CORRECTIONS]);
    if (!call->archives.count && call->settings.archive_is_local)
        print_stderr(
            "archive_dir is not set, so each node has an archive of its own; run this on every "
            "node");
    if (!option_given(call, "expired"))
        print_stderr(
            "not reached: comments in Slurm's database (see annotate --remove) and its transaction "
            "log, syslog, what "
            "alert_url was sent, rotated and other hosts' files, other users' indexes in their "
            "home directories, the nodes' logs, spools and "
            "caches, trained models, and backups");
}

static int run(struct call *call)
{
    AUTO(purge_free)
    struct purge purge = {.call = call, .is_dry_run = option_given(call, "dry-run")};
    if (check_call(call) != EXIT_OK || selection_of_call(&purge.selection, call) != EXIT_OK)
        return EXIT_USAGE;
    if (option_given(call, "expired"))
        purge_expired(&purge);
    else
        purge_selected(&purge);
    purge_indexes(&purge);
    print_totals(&purge);
    return purge.status;
}

const struct command PURGE_COMMAND = {
    .name = "purge",
    .summary = "remove a user's or a period's records",
    .help = "Usage: jobident purge [--user USER,...] [--since DATE] [--before DATE] [OPTION]...\n"
            "       jobident purge --expired [OPTION]...\n"
            "Removes for good the archived records that fit all that is given, their lines in\n"
            "alert_file, their copies in evidence_dir, and their mention in corrections_file. Jobs "
            "may\n"
            "run meanwhile. It also removes the archive's index, and says what it can't reach.\n\n"
            "  -u, --user USER    a name or a uid\n"
            "  --since DATE       jobs that ended at or after this\n"
            "  --before DATE      jobs that ended before this\n"
            "  --expired          the days of the archive that are older than archive_days\n"
            "  --records-only     leave alerts, evidence and corrections alone\n"
            "  --archive DIR...   in place of the setting archive_dir\n"
            "  --dry-run          say what would go, and remove nothing\n"
            "  --json             one JSON object for each file\n\n"
            "Examples: jobident purge --user alice --dry-run\n"
            "          jobident purge --since 2025-01-01 --before 2025-02-01\n"
            "          jobident purge --expired\n",
    .options = {"json", "archive=", "user=/u", "since=", "before=", "expired", "records-only",
                "dry-run"},
    .run = run,
};
