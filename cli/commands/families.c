#include "cli/families/family_json.h"
#include "cli/families/sketch_reading.h"
#include "cli/lib/archives.h"
#include "cli/lib/unprivileged.h"
#include "common/base/alloc.h"
#include "common/base/text.h"

struct family_listing {
    struct family_usage usage;
    struct sketch_reading sketches;
    struct archive_search search;
    bool json;
    int status; /* of reading the archive */
};

static void take_record(void *context, struct job_record *record)
{
    struct family_listing *listing = context;
    if (sketch_reading_add(&listing->sketches, &listing->search, record))
        family_usage_add_record(&listing->usage, record);
}

static void complain(void *context, const struct error *err)
{
    ((struct family_listing *)context)->status = failure(err);
}

static void read_archive(struct call *call, struct family_listing *listing)
{
    archives_add_operands(call);
    AUTO(globfree) glob_t matches = {0};
    AUTO(archive_index_close) struct archive_index *index = archive_index_open(&call->settings);
    sketch_reading_open(&listing->sketches, &listing->usage.builds, index);
    archive_index_search(index, archive_paths(call, &matches),
                         &(struct record_reader){take_record, complain, listing}, &listing->search);
    sketch_reading_save(&listing->sketches);
    if (archive_index_trouble(index))
        print_stderr("%s", archive_index_trouble(index));
}

/* Returns the first of a set that is not empty, and how many more there are. */
static char *first_of(const struct text_map *set)
{
    AUTO_FREE char *first = text_as_line(set->first->key);
    size_t count = text_map_count(set);
    return count > 1 ? xprintf("%s +%zu", first, count - 1) : xstrdup(first);
}

static void print_row(const struct used_family *family)
{
    AUTO_FREE char *users = first_of(&family->users);
    AUTO_FREE char *paths = first_of(&family->paths);
    AUTO_FREE char *claims = family->claims.first ? first_of(&family->claims) : NULL;
    printf("%-19s %10.2f %7zu %7zu  %-16s %s%s\n", family->name.text, family->cpu_seconds / 3600,
           family->jobs, text_map_count(&family->builds), users, paths,
           claims ? path_of(" (claims %s)", claims).text : "");
}

static int print_families(void *context, struct privsep *privsep, FILE *answer)
{
    struct family_listing *listing = context;
    struct family_usage *usage = &listing->usage;
    if (!listing->json && (usage->use_count || listing->status == EXIT_OK))
        printf("%-19s %10s %7s %7s  %-16s %s\n", "FAMILY", "CPU-HOURS", "JOBS", "BUILDS", "USERS",
               "PATHS");
    family_usage_visit(usage, listing->json ? family_print_json : print_row);
    return listing->status;
}

static int run(struct call *call)
{
    struct family_listing listing = {.search.is_abridged = true, .json = call->json};
    read_archive(call, &listing);
    int status = run_unprivileged(call, (struct readable_files){0}, print_families, &listing, NULL);
    family_usage_free(&listing.usage);
    sketch_reading_free(&listing.sketches);
    return status;
}

const struct command FAMILIES_COMMAND = {
    .name = "families",
    .summary = "group the rebuilds of unknown programs in the archive",
    .help =
        "Usage: jobident families [--archive DIR...] [--json]\n"
        "Lists the programs that no model knew, the busiest first. All rebuilds of one program\n"
        "are one family, by their fingerprints.\n\n"
        "  --archive DIR...   in place of the setting archive_dir\n"
        "  --json             one JSON object a line, with every user, path, SHA-256 sum and "
        "claim\n\n"
        "Example: jobident families --archive /shared/jobident\n",
    .options = {"json", "archive="},
    .run = run,
};
