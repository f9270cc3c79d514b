#include "common/archive_index/index_place.h"

#include <ctype.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <libgen.h>
#include <pwd.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <xxhash.h>

#include "common/base/scope.h"
#include "common/os/trusted_paths.h"

enum { MAX_IDLE_DAYS = 30 };

bool index_is_turned_off(const struct path *index_dir)
{
    return strcasecmp(index_dir->text, "none") == 0;
}

/* sudo and su may keep the variables of the user who called them. */
static bool is_for_this_user(const char *directory)
{
    struct stat status;
    return directory && directory[0] == '/' &&
           (stat(directory, &status) < 0 || status.st_uid == geteuid());
}

static struct path cache_directory(void)
{
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (is_for_this_user(cache))
        return path_of("%s/jobident", cache);
    if (!is_for_this_user(home)) {
        const struct passwd *user = getpwuid(geteuid());
        home = user ? user->pw_dir : "";
    }
    /* A system user's home is often meant not to exist. */
    return access(home, F_OK) == 0 ? path_of("%s/.cache/jobident", home) : (struct path){""};
}

/* Hosts that were made from one image may share either their name or their machine id. */
static struct path name_of_host(void)
{
    struct utsname host = {0};
    uname(&host);
    for (char *c = host.nodename; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '.')
            *c = '-';
    struct error ignored;
    size_t size = 0;
    AUTO_FREE char *id = read_file("/etc/machine-id", NAME_MAX, &size, &ignored);
    return path_of("%s-%08x", host.nodename, (unsigned)XXH3_64bits(id ?: "", id ? size : 0));
}

struct path index_place_of(const struct path *index_dir)
{
    struct path parent = index_dir->text[0] ? *index_dir : cache_directory();
    return parent.text[0] ? path_of("%s/index-%u-%s", parent.text, geteuid(), name_of_host().text)
                          : parent;
}

/* The directory may be another user's, so no link is followed. Returns 1 if there was an index. */
static int remove_index(const char *path, bool is_dry_run, struct error *err)
{
    static const char *const FILES[] = {INDEX_FILE, INDEX_JOURNAL, INDEX_FULL_MARK};
    AUTO_CLOSE int directory = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (directory < 0)
        return errno == ENOENT || errno == ENOTDIR || errno == ELOOP
                   ? 0
                   : fail(err, "%s: cannot remove the index: %m", path);
    struct stat status;
    bool had_index = fstatat(directory, INDEX_FILE, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                     S_ISREG(status.st_mode);
    for (size_t i = 0; i < COUNT(FILES) && !is_dry_run; i++)
        if (unlinkat(directory, FILES[i], 0) < 0 && errno != ENOENT && errno != EISDIR)
            return fail(err, "%s: cannot remove the index: %m", path);
    if (!is_dry_run)
        rmdir(path);
    return had_index;
}

static bool is_place_of_this_user(const char *name)
{
    return fnmatch(path_of("index-%u-*", geteuid()).text, name, 0) == 0;
}

static struct path directory_above(const struct path *path)
{
    struct path copy = *path;
    return path_of("%s", dirname(copy.text));
}

static bool has_been_idle(const char *place, int days)
{
    struct stat status;
    return !days || (lstat(place, &status) == 0 && time(NULL) - status.st_mtime > days * 86400L);
}

static void remove_idle_neighbours(const struct path *place)
{
    struct path parent = directory_above(place);
    AUTO(listing_free) struct listing names = list_directory(parent.text);
    for (size_t i = 0; i < names.count; i++) {
        struct path path = path_of("%s/%s", parent.text, names.entries[i]->d_name);
        struct error ignored;
        if (is_place_of_this_user(names.entries[i]->d_name) &&
            has_been_idle(path.text, MAX_IDLE_DAYS))
            remove_index(path.text, false, &ignored);
    }
}

int index_place_prepare(const struct path *place, struct error *err)
{
    if (!place->text[0])
        return fail(err, "this user has no home directory");
    struct stat status;
    /* A new ~/.cache must be private, since other programs will use it too. */
    struct path parent = directory_above(place), cache = directory_above(&parent);
    if ((file_is_absent(cache.text) && make_trusted_directory(cache.text, 0700, err) < 0) ||
        make_trusted_directory(place->text, 0700, err) < 0)
        return -1;
    if (lstat(place->text, &status) < 0)
        return fail(err, "%s: %m", place->text);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || status.st_mode & 077)
        return fail(err, "%s: must be a directory of user %u with the mode 700", place->text,
                    geteuid());
    /* Its time says when it was last used. */
    utimensat(AT_FDCWD, place->text, NULL, 0);
    remove_idle_neighbours(place);
    return 0;
}

static void remove_all_in(const struct path *parent, struct index_removal *removal)
{
    AUTO(listing_free) struct listing names = list_directory(parent->text);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.entries[i]->d_name;
        if (geteuid() == 0 ? fnmatch("index-[0-9]*-*", name, 0) != 0 : !is_place_of_this_user(name))
            continue;
        struct path place = path_of("%s/%s", parent->text, name);
        if (!has_been_idle(place.text, removal->min_idle_days))
            continue;
        struct error err;
        int result = remove_index(place.text, removal->is_dry_run, &err);
        if (result < 0)
            removal->complain(removal->context, &err);
        removal->count += result > 0;
    }
}

void index_places_remove(const struct path *index_dir, struct index_removal *removal)
{
    struct path cache = cache_directory();
    remove_all_in(&cache, removal);
    if (!index_is_turned_off(index_dir) && strcmp(index_dir->text, cache.text) != 0)
        remove_all_in(index_dir, removal);
}
