#include <inttypes.h>
#include <string.h>

#include "cli/find/found_json.h"
#include "cli/find/relation.h"
#include "cli/lib/archives.h"
#include "common/base/alloc.h"

enum { MIN_DIGITS = 12, MAX_DIGITS = 64 };

struct found_program {
    int64_t start, job;
    char *line; /* of the output */
};

struct program_search {
    bool json;
    struct sought_programs sought;
    struct archive_search options;
    struct found_program *found;
    size_t found_count, job_count;
};

static void search_free(struct program_search *search)
{
    sought_programs_free(&search->sought);
    for (size_t i = 0; i < search->found_count; i++)
        free(search->found[i].line);
    free(search->found);
}

static char *as_row(const struct record_head *head, const struct program *program,
                    const char *match)
{
    return xprintf("%-10s %-10" PRId64 " %-19s %-12s %-12s %-10s %-16s %s%s%s", head->cluster,
                   head->job, local_time_as_text(head->start).text, head->user, head->account,
                   match, program->verdict.label, program->path, program->script.path[0] ? " " : "",
                   program->script.path);
}

static void note_related(struct program_search *search, const struct job_record *record)
{
    const struct record_head *head = &record->head;
    for (size_t i = 0; i < record->program_count; i++) {
        enum relation relation = relation_of(&search->sought, &record->programs[i]);
        if (relation == UNRELATED)
            continue;
        char *line = (search->json ? found_program_as_json : as_row)(head, &record->programs[i],
                                                                     RELATION_NAMES[relation]);
        *APPEND(search->found, search->found_count) =
            (struct found_program){head->start, head->job, line};
        search->options.counts_spared = false;
    }
}

static void take_record(void *context, struct job_record *abridged)
{
    struct program_search *search = context;
    search->job_count++;
    bool needs_sketches = false;
    for (size_t i = 0; i < abridged->program_count; i++)
        needs_sketches |= relation_needs_sketches(&search->sought, &abridged->programs[i]);
    bool needs_line = needs_sketches;
    for (size_t i = 0; i < abridged->program_count && search->json && !needs_line; i++)
        needs_line = relation_of(&search->sought, &abridged->programs[i]) != UNRELATED;
    if (!needs_line) {
        note_related(search, abridged);
        return;
    }
    const char *line = archive_search_line(&search->options);
    if (!line)
        return;
    AUTO(record_free) struct job_record record = found_record_of_line(line, needs_sketches);
    note_related(search, &record);
}

static int search_archive(struct call *call, struct program_search *search)
{
    AUTO_FREE uint64_t *keys = sought_programs_keys(&search->sought, &search->options.key_count);
    search->options.keys = keys;
    search->options.is_abridged = search->options.counts_spared = true;
    archives_add_operands(call);
    int status = archives_search_with(call, &search->options, take_record, search);
    search->job_count += search->options.spared_count;
    return status;
}

static int earliest_first(const void *a, const void *b)
{
    const struct found_program *p = a, *q = b;
    if (p->start != q->start)
        return p->start < q->start ? -1 : 1;
    return (p->job > q->job) - (p->job < q->job);
}

static void print_found(const struct program_search *search)
{
    if (!search->found_count) {
        print_stderr("none of the %zu jobs in the archive ran it", search->job_count);
        return;
    }
    qsort(search->found, search->found_count, sizeof *search->found, earliest_first);
    if (!search->json)
        printf("%-10s %-10s %-19s %-12s %-12s %-10s %-16s %s\n", "CLUSTER", "JOB", "START", "USER",
               "ACCOUNT", "MATCH", "LABEL", "PATH");
    for (size_t i = 0; i < search->found_count; i++)
        if (search->json)
            puts(search->found[i].line);
        else
            print_line("%s", search->found[i].line);
}

static int run(struct call *call)
{
    const struct words *scripts = option_values(call, "script"),
                       *packages = option_values(call, "package");
    bool needs_no_file = call->sums.count || scripts->count || packages->count;
    if (!needs_no_file && !call->examples.count)
        return wrong_call(call, "name the program with --sha256 SUM or --like FILE, or with "
                                "--script PATH or --package NAME");
    for (size_t i = 0; i < call->sums.count; i++) {
        const char *sum = call->sums.items[i];
        size_t digits = strspn(sum, "0123456789abcdefABCDEF");
        if (sum[digits] || digits < MIN_DIGITS || digits > MAX_DIGITS)
            return wrong_call(call, "--sha256 needs %d to %d hexadecimal digits, not \"%s\"",
                              MIN_DIGITS, MAX_DIGITS, sum);
    }
    AUTO(search_free)
    struct program_search search = {
        .json = call->json,
        .sought = {.sums = &call->sums, .scripts = scripts, .packages = packages}};
    int status = examples_read(call, &search.sought.examples, &search.sought.example_count);
    if (!needs_no_file && !search.sought.example_count)
        return status;
    if (search_archive(call, &search) != EXIT_OK)
        status = EXIT_FAILED;
    if (search.job_count || status == EXIT_OK)
        print_found(&search);
    return status;
}

const struct command FIND_COMMAND = {
    .name = "find",
    .summary = "list the past jobs that ran a program or its relatives",
    .help = "Usage: jobident find --sha256 SUM | --like FILE [--archive DIR...] [--json]\n"
            "       jobident find --script PATH | --package NAME [--archive DIR...] [--json]\n"
            "Lists the archived jobs that ran a program, the earliest first.\n\n"
            "  --sha256 SUM       exactly this file, script or jar; its first 12 digits will do\n"
            "  --like FILE        this file (same-file), its rebuilds and disguises (similar), and "
            "all\n"
            "                     else that got its label (same-label). The file is only read.\n"
            "  --script PATH      a script or jar with this path, or with this file name (script)\n"
            "  --package NAME     a package that an interpreter ran, imported or loaded (package)\n"
            "  --archive DIR...   in place of the setting archive_dir\n"
            "  --model M          the static model that the jobs were labelled with\n"
            "  --json             one JSON object a line\n\n"
            "The first four may be given several times. A flagged library leads to the\n"
            "programs that loaded it (loaded).\n\n"
            "Example: jobident find --like /shared/evidence/3f2a9c... --archive /shared/jobident\n",
    .options = {"json", "archive=", "model=", "sha256=", "like=", "script=", "package="},
    .run = run,
};
