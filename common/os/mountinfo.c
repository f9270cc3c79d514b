#include "common/os/mountinfo.h"

#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/base/scope.h"
#include "common/base/text.h"

/* The fields of a line, up to the optional ones, and those after its " - ". */
enum { DEVICE = 2, ROOT, POINT, FIRST_FIELDS };
enum { TYPE, SOURCE, OPTIONS, LAST_FIELDS };

static bool hides_open_files(const char *type)
{
    static const char *const POSIX_UNLINK[] = {
        "ext2",   "ext3",    "ext4",     "xfs",   "btrfs",  "zfs",  "f2fs", "tmpfs",    "ramfs",
        "rootfs", "overlay", "squashfs", "erofs", "lustre", "gpfs", "ceph", "hugetlbfs"};
    for (size_t i = 0; i < COUNT(POSIX_UNLINK); i++)
        if (strcmp(type, POSIX_UNLINK[i]) == 0)
            return false;
    return true;
}

/* The kernel writes a space as \040. */
static void unescape(char *text)
{
    char *to = text;
    for (const char *from = text; *from; to++) {
        bool is_octal = from[0] == '\\' && strspn(from + 1, "01234567") >= 3;
        *to = (char)(is_octal ? (from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0')
                              : *from);
        from += is_octal ? 4 : 1;
    }
    *to = '\0';
}

static bool split(char *text, char *fields[], size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(fields[i] = strsep(&text, " ")))
            return false;
    return true;
}

static bool lies_under(const char *path, const char *point)
{
    size_t length = strlen(point);
    return strncmp(path, point, length) == 0 &&
           (length == 1 || path[length] == '/' || !path[length]);
}

static struct mount_entry entry_of(const char *point, const char *type, const char *options)
{
    const char *owner = strstr(options, ",user_id=");
    return (struct mount_entry){
        .point = path_of("%s", point),
        .is_read_only = strcspn(options, ",") == strlen("ro") && strncmp(options, "ro", 2) == 0,
        .is_fuse = strncmp(type, "fuse", strlen("fuse")) == 0,
        .is_stacked = strncmp(type, "fuse", strlen("fuse")) == 0 || strcmp(type, "overlay") == 0 ||
                      strcmp(type, "squashfs") == 0 || strcmp(type, "erofs") == 0,
        .fuse_owner = owner ? (uid_t)strtoul(owner + strlen(",user_id="), NULL, 10) : 0,
        .hides_open_files = hides_open_files(type)};
}

static dev_t device_of(const char *text)
{
    char *colon;
    unsigned long major_number = strtoul(text, &colon, 10);
    return makedev(major_number, strtoul(colon + !!colon[0], NULL, 10));
}

/* Finds the mount whose `field` is the longest beginning of `path`. `device` may be NULL. */
static bool find_longest(const char *mountinfo, int field, const char *path, const dev_t *device,
                         struct mount_entry *found)
{
    AUTO_FREE char *lines = xstrdup(mountinfo);
    struct {
        char *first[FIRST_FIELDS], *last[LAST_FIELDS];
    } fields, best;
    size_t longest = 0;
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
        char *dash = strstr(line, " - ");
        if (!dash || !split(dash + strlen(" - "), fields.last, LAST_FIELDS) ||
            !split(line, fields.first, FIRST_FIELDS) ||
            (device && device_of(fields.first[DEVICE]) != *device))
            continue;
        unescape(fields.first[ROOT]);
        unescape(fields.first[POINT]);
        /* Of two at one point, such as autofs and NFS, the later lies on top. Of two with one root,
         * the later is a bind mount of the earlier. */
        size_t length = strlen(fields.first[field]);
        if (length && length >= longest + (device != NULL) &&
            lies_under(path, fields.first[field])) {
            best = fields;
            longest = length;
        }
    }
    if (!longest)
        return false;
    *found = entry_of(best.first[POINT], best.last[TYPE], best.last[OPTIONS]);
    found->device = device_of(best.first[DEVICE]);
    SET_TEXT(found->root.text, best.first[ROOT]);
    SET_TEXT(found->type, best.last[TYPE]);
    SET_TEXT(found->options.text, best.last[OPTIONS]);
    return true;
}

bool mountinfo_find(const char *mountinfo, const char *path, struct mount_entry *found)
{
    return find_longest(mountinfo, POINT, path, NULL, found);
}

bool mountinfo_find_device(const char *mountinfo, dev_t device, const char *inner,
                           struct mount_entry *found)
{
    return find_longest(mountinfo, ROOT, inner, &device, found);
}

char *mountinfo_read(pid_t viewer)
{
    AUTO_FCLOSE FILE *file =
        fopen(viewer ? path_of("/proc/%d/mountinfo", viewer).text : "/proc/self/mountinfo", "re");
    AUTO_FREE char *text = NULL;
    return file && getdelim(&text, &(size_t){0}, '\0', file) > 0 ? xstrdup(text) : NULL;
}

bool mount_of(pid_t viewer, const char *path, struct mount_entry *found)
{
    AUTO_FREE char *text = mountinfo_read(viewer);
    return text && mountinfo_find(text, path, found);
}

/* The kernel reports each mount, unmount and remount in the namespace, but not the renaming of a
 * directory above a mount. */
bool own_mount_of(struct own_mounts *mounts, const char *path, struct mount_entry *found)
{
    const double max_age = 1;
    if (mounts->changes < 0)
        mounts->changes = open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC);
    bool has_changed = mounts->changes < 0 ||
                       poll(&(struct pollfd){.fd = mounts->changes, .events = POLLPRI}, 1, 0) != 0;
    double now = monotonic_now();
    if (has_changed || !mounts->text || now > mounts->read_at + max_age) {
        free(mounts->text);
        mounts->text = mountinfo_read(0);
        mounts->read_at = now;
    }
    return mounts->text && mountinfo_find(mounts->text, path, found);
}

bool mount_is_removable(const struct mount_entry *mount, uid_t user, bool has_own_users)
{
    if (strcmp(mount->point.text, "/") == 0)
        return false;
    if (has_own_users || (mount->is_fuse && mount->fuse_owner == user))
        return true;
    static const char *const SYSTEM[] = {"/usr", "/var", "/tmp", "/var/tmp", "/dev/shm"};
    for (size_t i = 0; i < COUNT(SYSTEM); i++)
        if (strcmp(mount->point.text, SYSTEM[i]) == 0)
            return false;
    return user == 0;
}

bool shares_namespace(pid_t pid, const char *name)
{
    struct stat theirs, ours;
    return stat(path_of("/proc/%d/ns/%s", pid, name).text, &theirs) == 0 &&
           stat(path_of("/proc/self/ns/%s", name).text, &ours) == 0 && theirs.st_ino == ours.st_ino;
}
