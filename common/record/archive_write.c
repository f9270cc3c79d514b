#include <fcntl.h>
#include <grp.h>
#include <string.h>
#include <time.h>

#include "common/base/alloc.h"
#include "common/base/files.h"
#include "common/record/archive.h"

static const gid_t NO_GROUP = (gid_t)-1;

static int make_readable_directory(const char *path, gid_t group, struct error *err)
{
    if (access(path, F_OK) == 0)
        return 0;
    if (make_directory(path, 0750, err) < 0)
        return -1;
    return chown(path, (uid_t)-1, group) < 0 ? fail(err, "%s: cannot set archive_group: %m", path)
                                             : 0;
}

static int append_line(int fd, const char *line, gid_t group)
{
    /* Appending is not atomic on NFS. Where a file system has no locks, it goes on without. */
    (void)fcntl(fd, F_OFD_SETLKW, &(struct flock){.l_type = F_WRLCK});
    off_t size = lseek(fd, 0, SEEK_END);
    if (size == 0 && (fchmod(fd, 0640) < 0 || fchown(fd, (uid_t)-1, group) < 0))
        return -1;
    /* Half a line that a crash left must not spoil this one. */
    char last = '\n';
    if (size > 0 && pread(fd, &last, 1, size - 1) < 0)
        return -1;
    AUTO_FREE char *text = xprintf("%s%s\n", last == '\n' ? "" : "\n", line);
    return write_all(fd, text, strlen(text)) < 0 ? -1 : fdatasync(fd);
}

int archive_append(const char *directory, const char *group, json_object *record, struct error *err)
{
    const struct group *known = group[0] ? getgrnam(group) : NULL;
    gid_t gid = known ? known->gr_gid : NO_GROUP;
    struct path cluster = path_of("%s/%s", directory, base_name(json_text(record, "cluster")));
    if (make_readable_directory(directory, gid, err) < 0 ||
        make_readable_directory(cluster.text, gid, err) < 0)
        return -1;

    char day[16];
    struct tm end;
    strftime(day, sizeof day, "%F", gmtime_r(&(time_t){(time_t)json_number(record, "end")}, &end));
    struct path path = path_of("%s/%s.jsonl", cluster.text, day);
    AUTO_CLOSE int fd = open(path.text, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd < 0 || append_line(fd, json_line(record), gid) < 0)
        return fail(err, "%s: cannot write: %m", path.text);
    if (group[0] && !known)
        return fail(err, "archive_group is \"%s\", but there is no such group", group);
    return 0;
}

void archive_prune(const char *directory, const char *cluster, double megabytes)
{
    AUTO(listing_free)
    struct listing days = list_directory(path_of("%s/%s", directory, cluster).text);
    double bytes = 0;
    for (size_t i = days.count; i-- > 0;) {
        struct path path = path_of("%s/%s/%s", directory, cluster, days.entries[i]->d_name);
        struct stat status;
        bytes += stat(path.text, &status) == 0 ? (double)status.st_size : 0;
        if (bytes > megabytes * 1e6 && i + 1 < days.count)
            unlink(path.text);
    }
}
