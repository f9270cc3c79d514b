#include "cli/doctor/plugstack.h"

#include <glob.h>
#include <string.h>

#include "common/base/scope.h"
#include "common/base/text.h"

#define BLANKS " \t"

enum { FILE_LIMIT = 1 << 20, MAX_DEPTH = 16, MAX_FILES = 1000 };

struct reading {
    struct plugstack *stack;
    const char *plugin_dirs;
    unsigned files;
};

struct place {
    const char *file;
    unsigned line, depth;
};

static int read_stack(struct reading *reading, struct place place, struct error *err);

static int include(struct reading *reading, struct place place, const char *pattern,
                   struct error *err)
{
    int directory = pattern[0] == '/' ? 0 : (int)(base_name(place.file) - place.file);
    AUTO(globfree) glob_t files = {0};
    glob(path_of("%.*s%s", directory, place.file, pattern).text, 0, NULL, &files);
    reading->files += files.gl_pathc;
    if (place.depth >= MAX_DEPTH || reading->files > MAX_FILES)
        return fail(err, "%s:%u: the includes go round in a circle, or are too many", place.file,
                    place.line);
    for (size_t i = 0; i < files.gl_pathc; i++)
        if (read_stack(reading, (struct place){files.gl_pathv[i], 0, place.depth + 1}, err) < 0)
            return -1;
    return 0;
}

static struct path locate(const char *plugin, const char *plugin_dirs)
{
    struct path directories = path_of("%s", plugin[0] == '/' ? "" : plugin_dirs);
    char *rest = directories.text;
    for (const char *directory; (directory = strtok_r(rest, ":", &rest));)
        if (access(path_of("%s/%s", directory, plugin).text, F_OK) == 0)
            return path_of("%s/%s", directory, plugin);
    return path_of("%s", plugin);
}

static const char *cause_of_slip(const char *line)
{
    if (strchr(line, '\r'))
        return "it has a Windows line ending";
    if (without_byte_order_mark(line) != line)
        return "it begins with a byte order mark";
    return "it must begin with optional or include, in lower case, and then a path without quotes";
}

static int read_line(struct reading *reading, struct place place, char *line, struct error *err)
{
    struct plugstack *stack = reading->stack;
    line[strcspn(line, "#")] = '\0';
    const char *cause = cause_of_slip(line);
    char *rest = line;
    const char *kind = strtok_r(rest, BLANKS, &rest) ?: "";
    const char *path = strtok_r(rest, BLANKS, &rest) ?: "";
    if (strcmp(kind, "include") == 0 && path[0] && !strpbrk(path, "\r\"'"))
        return include(reading, place, path, err);

    bool is_required = strcmp(kind, "required") == 0;
    bool loads = is_required || strcmp(kind, "optional") == 0;
    bool is_ours = strcmp(base_name(path), PLUGIN_FILE) == 0 ||
                   strcmp(base_name(path), NO_PROLOG_PLUGIN_FILE) == 0;
    if (!loads || !is_ours) {
        if (strstr(kind, PLUGIN_FILE) || strstr(path, loads ? PLUGIN_FILE : "jobident"))
            error_set(&stack->slip, "Slurm cannot use %s:%u: %s", place.file, place.line, cause);
    } else if (stack->count++ == 0) {
        stack->file = path_of("%s", place.file);
        stack->line = place.line;
        stack->is_required = is_required;
        stack->plugin = locate(path, reading->plugin_dirs);
        SET_TEXT(stack->arguments, rest + strspn(rest, BLANKS));
    }
    return 0;
}

static int read_stack(struct reading *reading, struct place place, struct error *err)
{
    /* Slurm reads a directory, or /dev/null, as an empty file. */
    struct stat status;
    if (stat(place.file, &status) < 0 ? errno == ENOENT
                                      : S_ISDIR(status.st_mode) || S_ISCHR(status.st_mode))
        return 0;
    AUTO_FREE char *text = read_file(place.file, FILE_LIMIT, NULL, err);
    if (!text)
        return -1;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        place.line++;
        if (read_line(reading, place, line, err) < 0)
            return -1;
    }
    return 0;
}

int plugstack_read(struct plugstack *stack, const char *path, const char *plugin_dirs,
                   struct error *err)
{
    *stack = (struct plugstack){0};
    return read_stack(&(struct reading){stack, plugin_dirs, 0}, (struct place){path, 0, 0}, err);
}

int plugstack_split(char *arguments, char *words[MAX_PLUGSTACK_ARGUMENTS])
{
    int count = 0;
    while (count < MAX_PLUGSTACK_ARGUMENTS &&
           (words[count] = strtok_r(arguments, BLANKS, &arguments)))
        count++;
    return count;
}
