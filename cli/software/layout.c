/* Finding the installations in a software tree.
 *
 *   EasyBuild   …/APPLICATION/VERSION/, which holds easybuild/, or lies in software/ beside
 * modules/ Spack       …/APPLICATION-VERSION-HASH/ otherwise   TREE/APPLICATION/VERSION/
 *
 * Each directory at the top of the tree is first searched for the marks of the two tools.
 */
#include <ctype.h>
#include <fts.h>
#include <string.h>

#include "cli/software/survey.h"
#include "common/base/alloc.h"
#include "common/base/text.h"

enum { SPACK_HASH_LENGTH = 32, DEEPEST_MARK = 5, SPEC_LIMIT = 16 << 20 };

struct lister {
    struct survey *survey;
    int status;
};

static void complain(struct lister *lister, const char *path, int cause)
{
    say("%s: %s", path, strerror(cause));
    lister->status = EXIT_FAILED;
}

static bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool has_directory(const char *path, const char *name)
{
    return is_directory(path_of("%s/%s", path, name).text);
}

static void add_installation(struct lister *lister, const char *path, const char *name,
                             const char *version)
{
    struct survey *survey = lister->survey;
    struct specimen specimen = {0};
    struct error err;
    if (survey_name(survey, name, &specimen.application, &err) < 0) {
        say("%s: left out, since %s", path, err.text);
        return;
    }
    SET_TEXT(specimen.version, version);
    FTS *tree =
        fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
        /* A link to a directory often leads into other software, so only links to files count. */
        struct stat target;
        if (entry->fts_info == FTS_NS || entry->fts_info == FTS_DNR) {
            complain(lister, entry->fts_path, entry->fts_errno);
        } else if (entry->fts_info == FTS_F ||
                   (entry->fts_info == FTS_SL && stat(entry->fts_path, &target) == 0 &&
                    S_ISREG(target.st_mode))) {
            specimen.path = xstrdup(entry->fts_path);
            *APPEND(survey->specimens, survey->count) = specimen;
        }
    }
    if (tree)
        fts_close(tree);
}

/* The length of APPLICATION-VERSION in the name of one of Spack's directories, or 0. */
static size_t before_spack_hash(const char *name)
{
    const char *dash = strrchr(name, '-');
    bool hashed = dash && strlen(dash + 1) == SPACK_HASH_LENGTH &&
                  strspn(dash + 1, "abcdefghijklmnopqrstuvwxyz0123456789") == SPACK_HASH_LENGTH;
    return hashed ? (size_t)(dash - name) : 0;
}

static void add_spack_installation(struct lister *lister, const char *path)
{
    struct error ignored;
    AUTO_FREE char *text =
        read_file(path_of("%s/.spack/spec.json", path).text, SPEC_LIMIT, NULL, &ignored);
    AUTO_JSON json_object *spec = text ? json_tokener_parse(text) : NULL;
    json_object *nodes = json_member(json_member(spec, "spec"), "nodes");
    json_object *root = json_length(nodes) ? json_object_array_get_idx(nodes, 0) : NULL;
    if (json_text(root, "name")[0]) {
        add_installation(lister, path, json_text(root, "name"), json_text(root, "version"));
        return;
    }
    /* Names and versions may both hold dashes. A version begins with a digit, or is one word. */
    struct path name = path_of("%.*s", (int)before_spack_hash(base_name(path)), base_name(path));
    char *dash = strchr(name.text, '-');
    while (dash && !isdigit((unsigned char)dash[1]) && strchr(dash + 1, '-'))
        dash = strchr(dash + 1, '-');
    if (dash)
        *dash = '\0';
    add_installation(lister, path, name.text, dash ? dash + 1 : "");
}

static struct listing list_readable(struct lister *lister, const char *path)
{
    if (access(path, R_OK | X_OK) < 0)
        complain(lister, path, errno);
    return list_directory(path);
}

static void add_versions(struct lister *lister, const char *path)
{
    AUTO(listing_free) struct listing versions = list_readable(lister, path);
    for (size_t i = 0; i < versions.count; i++) {
        struct path version = path_of("%s/%s", path, versions.entries[i]->d_name);
        if (is_directory(version.text))
            add_installation(lister, version.text, base_name(path), base_name(version.text));
    }
}

static void add_tree(struct lister *lister, const char *path);

static bool is_easybuild_root(const char *path)
{
    return has_directory(path, "software") && has_directory(path, "modules");
}

/* Gives whether there is any marked installation at or below `path`. */
static bool add_marked(struct lister *lister, const char *path, int depth)
{
    if (before_spack_hash(base_name(path))) {
        add_spack_installation(lister, path);
        return true;
    }
    if (is_easybuild_root(path)) {
        add_tree(lister, path);
        return true;
    }
    /* An installation is no place to look for others, though Spack's own checkout has bin/ too. */
    if (depth >= DEEPEST_MARK ||
        (depth > 0 && has_directory(path, "bin") && !has_directory(path, "opt/spack")))
        return false;
    AUTO(listing_free) struct listing children = list_directory(path);
    for (size_t i = 0; i < children.count; i++) {
        if (has_directory(path, path_of("%s/easybuild", children.entries[i]->d_name).text) &&
            !is_easybuild_root(
                path_of("%s/%s/easybuild", path, children.entries[i]->d_name).text)) {
            add_versions(lister, path);
            return true;
        }
    }
    bool found = false;
    for (size_t i = 0; i < children.count; i++) {
        struct path child = path_of("%s/%s", path, children.entries[i]->d_name);
        found |= is_directory(child.text) && add_marked(lister, child.text, depth + 1);
    }
    return found;
}

static void add_tree(struct lister *lister, const char *path)
{
    /* Its build/ and sources/ hold no installations, and Spack's checkout has them in one place. */
    struct path top = is_easybuild_root(path)            ? path_of("%s/software", path)
                      : has_directory(path, "opt/spack") ? path_of("%s/opt/spack", path)
                                                         : path_of("%s", path);
    AUTO(listing_free) struct listing applications = list_readable(lister, top.text);
    for (size_t i = 0; i < applications.count; i++) {
        struct path application = path_of("%s/%s", top.text, applications.entries[i]->d_name);
        if (is_directory(application.text) && !add_marked(lister, application.text, 0))
            add_versions(lister, application.text);
    }
}

int list_tree(struct survey *survey, const char *tree)
{
    struct lister lister = {survey, EXIT_OK};
    size_t length = strlen(tree);
    while (length > 1 && tree[length - 1] == '/')
        length--;
    add_tree(&lister, path_of("%.*s", (int)length, tree).text);
    return lister.status;
}
