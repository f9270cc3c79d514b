#include "common/corrections/corrections.h"

#include <fcntl.h>
#include <pwd.h>
#include <string.h>

#include "common/archive/archive.h"
#include "common/archive/lines.h"
#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/corrections/correction_keys.h"
#include "common/os/trusted_paths.h"

struct correction *corrections_find(const struct corrections *corrections, uint32_t id)
{
    for (size_t i = 0; i < corrections->count; i++)
        if (corrections->items[i].id == id)
            return &corrections->items[i];
    return NULL;
}

static uint32_t last_id(const struct corrections *corrections)
{
    return corrections->count ? corrections->items[corrections->count - 1].id : 0;
}

static int check_correction(const struct correction *correction, uint32_t id_before,
                            struct error *err)
{
    if (correction->id <= id_before || correction->id > INT_MAX)
        return fail(err, "its id must be a whole number above those of the lines before it");
    if (scope_named(correction->scope) == SCOPES)
        return fail(err, "its scope must be family, file, job, script, package or dynamic");
    if ((scope_named(correction->scope) == SCOPE_SCRIPT &&
         (!correction->script[0] || strcmp(correction->script, NO_SCRIPT) == 0)) ||
        (scope_named(correction->scope) == SCOPE_PACKAGE && !correction->package[0]))
        return fail(err, "its scope is %s, but it names none", correction->scope);
    struct application application;
    SET_TEXT(application.label, correction->label);
    SET_TEXT(application.category, correction->category);
    if (!application_is_sound(&application) || strcmp(application.label, "none") == 0)
        return fail(err, "its label and category must be made of a-z, 0-9, \".\", \"_\" and \"-\"");
    return 0;
}

static void take_undo(struct corrections *corrections, json_object *line)
{
    AUTO(undo_free) struct undo undo = undo_from_json(line);
    struct correction *correction = corrections_find(corrections, undo.id);
    if (!correction)
        return;
    undo_free(&correction->undone);
    correction->undone = undo_from_json(line);
}

static int take_line(void *context, const char *text, struct error *err)
{
    struct corrections *corrections = context;
    /* Strictly, or a second correction on the line would be passed over. */
    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    AUTO_JSON json_object *line = json_tokener_parse_ex(tokener, text, -1);
    json_tokener_free(tokener);
    if (json_check_format(line, CORRECTIONS_FORMAT, err) < 0)
        return json_has_newer_format(line, CORRECTIONS_FORMAT)
                   ? -1
                   : fail(err,
                          "damaged, or not written by jobident correct; mend or remove the line");
    if (line_is_undo(line)) {
        take_undo(corrections, line);
        return 0;
    }
    struct correction correction = correction_from_json(line);
    if (check_correction(&correction, last_id(corrections), err) < 0) {
        correction_free(&correction);
        return -1;
    }
    *APPEND(corrections->items, corrections->count) = correction;
    return 0;
}

/* Without a run it is about every job, and without a sum about behaviour. */
static char *subject_of(const struct record_head *run, const char *sum)
{
    AUTO_FREE char *name = run ? record_run_name(run) : NULL;
    return xprintf("%s %s", sum ?: "dynamic", name ?: "everywhere");
}

static void add_subject(struct corrections *corrections, const struct correction *correction,
                        const struct record_head *run, const char *sum)
{
    AUTO_FREE char *subject = subject_of(run, sum);
    *TEXT_MAP_PUT(&corrections->by_subject, subject, const struct correction *) = correction;
}

static struct path sum_with_script(const char *sum, const char *script)
{
    return path_of("%s%s%s", sum, script[0] ? " script " : "", script);
}

static void add_sums(struct corrections *corrections, const struct correction *correction,
                     const struct record_head *run)
{
    FOR_JSON_ARRAY (sum, correction->sums)
        if (json_as_text(sum.value)[0])
            add_subject(
                corrections, correction, run,
                sum_with_script(json_as_text(sum.value), run ? correction->script : "").text);
}

static void put_in_force(struct corrections *corrections, const struct correction *correction)
{
    enum correction_scope scope = scope_named(correction->scope);
    corrections->scopes_in_force |= 1U << scope;
    if (scope == SCOPE_FAMILY || scope == SCOPE_FILE)
        add_sums(corrections, correction, NULL);
    if (scope == SCOPE_SCRIPT)
        add_subject(corrections, correction, NULL, sum_with_script("any", correction->script).text);
    if (scope == SCOPE_PACKAGE)
        add_subject(corrections, correction, NULL, correction->package);
    for (size_t i = 0; i < correction->run_count; i++) {
        if (scope == SCOPE_JOB)
            add_sums(corrections, correction, &correction->runs[i]);
        if (scope == SCOPE_DYNAMIC)
            add_subject(corrections, correction, &correction->runs[i], NULL);
    }
    if (correction->category[0])
        *TEXT_MAP_PUT(&corrections->category_by_label, correction->label,
                      const struct correction *) = correction;
}

int corrections_load(struct corrections *corrections, const char *path, struct error *err)
{
    *corrections = (struct corrections){0};
    if (file_is_absent(path))
        return 0;
    if (lines_read(path, take_line, corrections, err) < 0)
        return -1;
    for (size_t i = 0; i < corrections->count; i++)
        if (!corrections->items[i].undone.id)
            put_in_force(corrections, &corrections->items[i]);
    return 0;
}

void corrections_free(struct corrections *corrections)
{
    for (size_t i = 0; i < corrections->count; i++)
        correction_free(&corrections->items[i]);
    free(corrections->items);
    text_map_free(&corrections->by_subject);
    text_map_free(&corrections->category_by_label);
}

struct attribution attribution_now(void)
{
    const struct passwd *user = getpwuid(getuid());
    const char *behind = getuid() == 0 ? getenv("SUDO_USER") : NULL;
    struct attribution attribution = {.time = time(NULL)};
    SET_TEXT(attribution.by, behind && behind[0] ? behind
                             : user              ? user->pw_name
                                                 : path_of("%u", getuid()).text);
    return attribution;
}

/* Sets *fd to the file, locked, and *next_id to the id that a new correction gets. The lock keeps
 * two admins from drawing one id. */
static int open_to_append(const struct settings *settings, int *fd, uint32_t *next_id,
                          struct error *err)
{
    const char *path = settings->corrections_file.text;
    if (make_directory(path_of("%.*s.", (int)(base_name(path) - path), path).text, 0755, err) < 0)
        return fail_in(err, "corrections_file");
    *fd = lines_open(path, O_CREAT);
    if (*fd < 0 || archive_share_if_new(*fd, settings->archive_group) < 0)
        return fail(err, "corrections_file: %s: cannot write: %m", path);
    AUTO(corrections_free) struct corrections before;
    if (corrections_load(&before, path, err) < 0)
        return -1;
    *next_id = last_id(&before) + 1;
    return 0;
}

static int append(const struct settings *settings, int fd, json_object *line, struct error *err)
{
    off_t size = lseek(fd, 0, SEEK_END);
    if (size >= 0 && append_line(fd, json_line(line)) == 0)
        return 0;
    error_set(err, "corrections_file: %s: cannot write: %m", settings->corrections_file.text);
    /* Half a line would put every correction out of use. */
    if (size >= 0)
        (void)!ftruncate(fd, size);
    return -1;
}

int corrections_append(const struct settings *settings, struct correction *correction,
                       struct error *err)
{
    AUTO_CLOSE int fd = -1;
    if (open_to_append(settings, &fd, &correction->id, err) < 0)
        return -1;
    correction->format =
        correction->script || correction->package ? CORRECTIONS_FORMAT : FIRST_CORRECTIONS_FORMAT;
    correction->attribution = attribution_now();
    AUTO_JSON json_object *line = correction_to_json(correction);
    return append(settings, fd, line, err);
}

int corrections_append_undo(const struct settings *settings, struct undo *undo, struct error *err)
{
    AUTO_CLOSE int fd = -1;
    uint32_t unused_id;
    if (open_to_append(settings, &fd, &unused_id, err) < 0)
        return -1;
    undo->format = FIRST_CORRECTIONS_FORMAT;
    undo->attribution = attribution_now();
    AUTO_JSON json_object *line = undo_to_json(undo);
    return append(settings, fd, line, err);
}

static const struct correction *find_in(const struct text_map *map, const char *key)
{
    const struct correction **found = text_map_find(map, key);
    return found ? *found : NULL;
}

static const struct correction *find_about(const struct corrections *corrections,
                                           const struct record_head *run, const char *sum)
{
    AUTO_FREE char *subject = subject_of(run, sum);
    return find_in(&corrections->by_subject, subject);
}

static const struct correction *later_of(const struct correction *a, const struct correction *b)
{
    return !a || (b && b->id > a->id) ? b : a;
}

static const struct correction *find_for_packages(const struct corrections *corrections,
                                                  const struct program *program)
{
    const struct correction *found = NULL;
    for (size_t i = 0; i < program->package_count; i++) {
        const struct used_package *package = &program->packages[i].package;
        const char *const names[] = {package->name, package->application.label};
        for (size_t k = 0; k < COUNT(names); k++)
            found = later_of(found,
                             find_about(corrections, NULL, package_key_of(program, names[k]).text));
    }
    return found;
}

/* Most kinds of subject need not even be spelt out, which counts for a million records. */
static bool has_scope(const struct corrections *corrections, enum correction_scope scope)
{
    return corrections->scopes_in_force >> scope & 1;
}

const struct correction *corrections_find_for_file(const struct corrections *corrections,
                                                   const char *sum)
{
    return find_about(corrections, NULL, sum);
}

const struct correction *corrections_find_for_program(const struct corrections *corrections,
                                                      const struct record_head *run,
                                                      const struct program *program)
{
    if (!corrections->count)
        return NULL;
    struct program_id id = program_id_of(program);
    struct correction_key script = script_key_of(program);
    const struct correction *found = NULL;
    if (has_scope(corrections, SCOPE_JOB))
        found = later_of(find_about(corrections, run, id.text),
                         find_about(corrections, run, sum_with_script(id.text, script.text).text));
    const struct stored_verdict *own = program->was.label[0] ? &program->was : &program->verdict;
    bool is_unwanted = category_is_unwanted(own->category);
    if (!found && !is_unwanted && has_scope(corrections, SCOPE_SCRIPT))
        found = find_about(corrections, NULL, sum_with_script("any", script.text).text);
    if (!found && !is_unwanted && has_scope(corrections, SCOPE_PACKAGE))
        found = find_for_packages(corrections, program);
    return found ?: corrections_find_for_file(corrections, id.text);
}

const struct correction *corrections_find_for_behaviour(const struct corrections *corrections,
                                                        const struct record_head *run)
{
    return has_scope(corrections, SCOPE_DYNAMIC) ? find_about(corrections, run, NULL) : NULL;
}

struct application correction_application(const struct corrections *corrections,
                                          const struct correction *correction)
{
    struct application application = {"", ""};
    SET_TEXT(application.label, correction->label);
    const struct correction *latest = find_in(&corrections->category_by_label, application.label);
    if (latest && strcmp(application.label, UNKNOWN) != 0)
        SET_TEXT(application.category, latest->category);
    return application;
}
