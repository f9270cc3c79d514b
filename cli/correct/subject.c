#include "cli/correct/subject.h"

#include <ctype.h>
#include <string.h>

#include "cli/lib/archives.h"
#include "cli/lib/unprivileged.h"
#include "common/archive_index/search_keys.h"
#include "common/base/alloc.h"
#include "common/classify/static/families.h"
#include "common/progress/progress.h"
#include "common/record/labels.h"

#define FAMILY "family-"
enum { MIN_DIGITS = 12, SUM_DIGITS = 64, MAX_OFFERED = 20 };
static const double MIN_PART = 0.1; /* of its label's CPU time */

const char *sha256_digits_in(const char *text)
{
    text += strncasecmp(text, FAMILY, strlen(FAMILY)) == 0 ? strlen(FAMILY) : 0;
    size_t digits = strspn(text, "0123456789abcdefABCDEF");
    return !text[digits] && digits >= MIN_DIGITS && digits <= SUM_DIGITS ? text : NULL;
}

static bool has_sha256(const struct program *program, const char *digits)
{
    return strncasecmp(program_id_of(program).text, digits, strlen(digits)) == 0;
}

static bool script_answers_to(const struct stored_script *script, const char *name)
{
    const char *digits = sha256_digits_in(name);
    return script->path[0] &&
           (strcmp(script->path, name) == 0 || strcmp(base_name(script->path), name) == 0 ||
            (digits && strncasecmp(script->sha256, digits, strlen(digits)) == 0));
}

static bool answers_to(const struct program *program, const char *name)
{
    return script_answers_to(&program->script, name) || strcmp(program->path, name) == 0 ||
           strcmp(base_name(program->path), name) == 0 ||
           strcasecmp(program->verdict.label, name) == 0 ||
           (sha256_digits_in(name) && has_sha256(program, sha256_digits_in(name)));
}

static bool carries_label(const struct program *program, const struct static_label *label)
{
    for (const struct listed_program *listed = label->listed; listed < label->listed + label->count;
         listed++)
        if (strcmp(listed->verdict.label, program->verdict.label) == 0)
            return category_is_unwanted(listed->verdict.category) ||
                   program->cpu_seconds + 1e-3 >= MIN_PART * listed->cpu_seconds;
    return false;
}

/* Lists each program once, by its script and its id, or its path if it has no id. Unless
 * `takes_all` is set, these are the programs that answer to `name`, or with a NULL name those that
 * carry the label. */
static struct program_list candidates_in(const struct job_runs *runs, const char *name,
                                         bool takes_all)
{
    struct program_list found = {0};
    AUTO(text_map_free) struct text_map seen = {0};
    for (const struct job_record *run = runs->records; run < runs->records + runs->count; run++) {
        struct static_label label =
            static_label_of_programs(run->programs, run->program_count, false);
        for (size_t i = 0; i < run->program_count; i++) {
            const struct program *program = &run->programs[i];
            struct program_id id = program_id_of(program);
            AUTO_FREE char *key =
                xprintf("%s %s", id.text[0] ? id.text : program->path, program_script_id(program));
            if ((takes_all ||
                 (name ? answers_to(program, name) : carries_label(program, &label))) &&
                text_map_add(&seen, key))
                *APPEND(found.items, found.count) = program;
        }
    }
    return found;
}

static void program_list_free(struct program_list *list)
{
    free(list->items);
}

static void offer(const struct program_list *candidates)
{
    for (size_t i = 0; i < candidates->count && i < MAX_OFFERED; i++) {
        const struct program *program = candidates->items[i];
        print_stderr("  %-12.12s %3.0f%%  %-16s %s%s%s", program_id_of(program).text,
                     100 * program->share.value, program->verdict.label, program->path,
                     program->script.path[0] ? " " : "", program->script.path);
    }
    if (candidates->count > MAX_OFFERED)
        print_stderr("  and %zu more, which jobident explain lists",
                     candidates->count - MAX_OFFERED);
}

/* An interpreter often starts once more for a line of code, beside the script that does the work.
 */
static void drop_those_without_script(struct program_list *list)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct program *program = list->items[i];
        bool is_outdone = false;
        for (size_t k = 0; k < kept && !program->script.path[0]; k++)
            is_outdone |= strcmp(list->items[k]->sha256, program->sha256) == 0;
        if (!is_outdone)
            list->items[kept++] = program;
    }
    list->count = kept;
}

const struct program *program_of_runs(const struct call *call, const struct job_runs *runs)
{
    const char *name = option_value(call, "program");
    AUTO(program_list_free) struct program_list found = candidates_in(runs, name, false);
    if (!name)
        drop_those_without_script(&found);
    if (found.count == 1)
        return found.items[0];
    AUTO(program_list_free) struct program_list all = candidates_in(runs, NULL, true);
    if (!all.count)
        print_stderr("no program of the job was seen, so only --dynamic can correct it");
    else if (name && !found.count)
        print_stderr("the job ran no program \"%s\", but these:", name);
    else
        print_stderr(
            "say with --program which of these is meant, by its sum, label, name, path or script:");
    offer(found.count ? &found : &all);
    return NULL;
}

void program_table_free(struct program_table *table)
{
    FOR_TEXT_MAP (entry, &table->by_id)
        program_free(entry->value);
    text_map_free(&table->by_id);
}

/* Where the latest run of a program stands. Only that record has to be read whole. */
struct program_place {
    char *file;
    off_t offset;
};

struct subject_search {
    struct relabeller *relabeller;
    const char *digits, *label; /* One of these says what is sought, and the other is NULL. */
    struct archive_search options;
    struct text_map places; /* of struct program_place, by program_id_of() */
};

bool has_family(const struct program *program)
{
    return strcmp(program->verdict.label, UNKNOWN) == 0 || program->verdict.correction;
}

static bool is_sought(const struct subject_search *search, const struct program *program)
{
    return search->digits
               ? has_sha256(program, search->digits)
               : has_family(program) && strcmp(program->verdict.label, search->label) == 0;
}

static bool has_id_from_sketches(void *context, const struct job_record *record)
{
    for (size_t i = 0; i < record->program_count; i++)
        if (!record->programs[i].sha256[0] && record->programs[i].sketches)
            return true;
    return false;
}

static void note_places(void *context, struct job_record *record)
{
    struct subject_search *search = context;
    record_relabel_programs(search->relabeller, record);
    for (size_t i = 0; i < record->program_count; i++) {
        struct program_id id = program_id_of(&record->programs[i]);
        if (!id.text[0] || !is_sought(search, &record->programs[i]))
            continue;
        struct program_place *place = TEXT_MAP_PUT(&search->places, id.text, struct program_place);
        free(place->file);
        *place = (struct program_place){xstrdup(search->options.file), search->options.offset};
    }
}

static int keep_program(const struct subject_search *search, const char *id,
                        const struct program_place *place, struct program_table *found)
{
    struct error err;
    AUTO(record_free) struct job_record record;
    if (archive_read_record_at(place->file, place->offset, &record, &err) < 0)
        return failure(&err);
    record_relabel_programs(search->relabeller, &record);
    for (size_t i = record.program_count; i-- > 0;) {
        struct program *program = &record.programs[i];
        if (strcmp(program_id_of(program).text, id) != 0 || !is_sought(search, program))
            continue;
        *TEXT_MAP_PUT(&found->by_id, id, struct program) = *program;
        *program = (struct program){0};
        return EXIT_OK;
    }
    print_stderr("%s: was rewritten while it was being read; try again", place->file);
    return EXIT_FAILED;
}

/* `found` must be empty. Returns the exit status. */
static int find_programs(const struct call *call, struct subject_search search,
                         struct program_table *found)
{
    search.options.is_abridged = true;
    search.options.needs_whole = has_id_from_sketches;
    int status = archives_search_with(call, &search.options, note_places, &search);
    struct progress progress =
        progress_begin("reading the programs", "programs", text_map_count(&search.places));
    FOR_TEXT_MAP (entry, &search.places) {
        struct program_place *place = entry->value;
        if (keep_program(&search, entry->key, place, found) != EXIT_OK)
            status = EXIT_FAILED;
        free(place->file);
        progress_add(&progress, 1);
    }
    text_map_free(&search.places);
    return status;
}

const struct program *program_with_sha256(const struct call *call, struct relabeller *relabeller,
                                          const char *digits, struct program_table *found)
{
    AUTO_FREE char *lower = xstrdup(digits);
    for (char *c = lower; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    const uint64_t keys[] = {search_key_of_sha256(lower), search_key_of_missing_sha256()};
    struct subject_search search = {relabeller, lower,
                                    .options = {.mention = lower, .keys = keys, .key_count = 1}};
    int status = find_programs(call, search, found);
    /* The id of a very large program is not in the archive's text. */
    search.options = (struct archive_search){.keys = keys, .key_count = COUNT(keys)};
    if (status == EXIT_OK && !text_map_count(&found->by_id))
        status = find_programs(call, search, found);
    size_t count = text_map_count(&found->by_id);
    if (count == 1)
        return found->by_id.first->value;
    if (count)
        print_stderr("several programs' sums begin with %s; give more digits", lower);
    else
        print_stderr("no program in %sthe archive has a sum that begins with %s",
                     status == EXIT_OK ? "" : "what could be read of ", lower);
    return NULL;
}

struct build_list {
    const struct fingerprint *items;
    size_t count;
};

static int answer_with_founders(void *context, struct privsep *privsep, FILE *answer)
{
    const struct build_list *builds = context;
    AUTO_FREE size_t *founders = xcalloc(builds->count, sizeof *founders);
    find_families(builds->items, builds->count, founders);
    fwrite(founders, sizeof *founders, builds->count, answer);
    return EXIT_OK;
}

int find_relatives(const struct call *call, struct relabeller *relabeller,
                   const struct program *program, struct program_table *found,
                   struct program_list *members)
{
    /* What cannot be read only makes the family smaller, and is reported. */
    find_programs(call, (struct subject_search){relabeller, .label = program->verdict.label},
                  found);
    /* The builds are in the order of `jobident families`, which decides which are compared. */
    AUTO(program_list_free) struct program_list programs = {0};
    AUTO_FREE struct fingerprint *builds = NULL;
    size_t count = 0, own = SIZE_MAX;
    struct program_id own_id = program_id_of(program);
    FOR_TEXT_MAP (entry, &found->by_id) {
        struct fingerprint build;
        if (!program_fingerprint(entry->value, &build))
            continue;
        own = strcmp(entry->key, own_id.text) == 0 ? count : own;
        *APPEND(builds, count) = build;
        *APPEND(programs.items, programs.count) = entry->value;
    }
    AUTO_FREE size_t *founders = xcalloc(count, sizeof *founders);
    int status =
        compute_unprivileged(call, answer_with_founders, &(struct build_list){builds, count},
                             founders, count * sizeof *founders);
    for (size_t i = count; status == EXIT_OK && own < count && i-- > 0;)
        if (i != own && founders[i] == founders[own])
            *APPEND(members->items, members->count) = programs.items[i];
    return status;
}
