#include "common/record/lines.h"

#include <fcntl.h>
#include <string.h>

#include "common/base/files.h"
#include "common/base/scope.h"
#include "common/base/text.h"

enum { MOST_TRIES = 100 };

static bool still_has_name(int fd, const char *path)
{
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && opened.st_nlink && stat(path, &named) == 0 &&
           opened.st_ino == named.st_ino;
}

int lines_open(const char *path, int flags)
{
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        AUTO_CLOSE int fd = open(path, O_RDWR | O_APPEND | O_CLOEXEC | flags, 0600);
        if (fd < 0)
            return -1;
        /* Where a file system has no locks, it goes on without. */
        (void)fcntl(fd, F_OFD_SETLKW, &(struct flock){.l_type = F_WRLCK});
        if (still_has_name(fd, path))
            return take_descriptor(&fd);
    }
    errno = ESTALE;
    return -1;
}

static int copy_lines(FILE *old, FILE *draft, const struct line_filter *filter)
{
    AUTO_FREE char *line = NULL;
    size_t size = 0;
    for (ssize_t length; (length = getline(&line, &size, old)) > 0;) {
        const char *kept = filter->change(filter->context, line);
        if (kept)
            fwrite(kept, 1, kept == line ? (size_t)length : strlen(kept), draft);
    }
    return ferror(old) || fflush(draft) != 0 || ferror(draft) ? -1 : 0;
}

static int put_in_place(FILE *old, FILE *draft, const char *draft_path, const char *path,
                        const struct line_filter *filter)
{
    struct stat status;
    if (copy_lines(old, draft, filter) < 0 || fdatasync(fileno(draft)) < 0 ||
        fstat(fileno(old), &status) < 0 ||
        fchown(fileno(draft), status.st_uid, status.st_gid) < 0 ||
        fchmod(fileno(draft), status.st_mode & ALLPERMS) < 0)
        return -1;
    /* Only where locks don't work can the file have grown. */
    if (status.st_size != ftello(old)) {
        errno = EBUSY;
        return -1;
    }
    if (filter->removes_empty_file && ftello(draft) == 0)
        return unlink(path) < 0 ? -1 : unlink(draft_path);
    return rename(draft_path, path);
}

int lines_rewrite(const char *path, const struct line_filter *filter, struct error *err)
{
    /* Replacing a symbolic link would leave the lines where they are. */
    AUTO_FREE char *real = realpath(path, NULL);
    int fd = real ? lines_open(real, 0) : -1;
    AUTO_FCLOSE FILE *old = fd >= 0 ? fdopen(fd, "r") : NULL;
    if (!old)
        return fail(err, "%s: cannot rewrite: %m", path);
    const char *name = base_name(real);
    struct path draft_path = path_of("%.*s.%s.%s", (int)(name - real), real, name, "XXXXXX");
    fd = mkostemp(draft_path.text, O_CLOEXEC);
    AUTO_FCLOSE FILE *draft = fd >= 0 ? fdopen(fd, "w") : NULL;
    if (!draft)
        return fail(err, "%s: cannot rewrite: %m", path);
    if (put_in_place(old, draft, draft_path.text, real, filter) == 0)
        return 0;
    error_set(err, "%s: cannot rewrite: %m", path);
    unlink(draft_path.text);
    return -1;
}

int lines_read(const char *path, int (*take)(void *context, const char *line, struct error *err),
               void *context, struct error *err)
{
    AUTO_FCLOSE FILE *file = fopen(path, "re");
    if (!file)
        return fail(err, "%s: %m", path);
    AUTO_FREE char *line = NULL;
    for (size_t size = 0, number = 1; getline(&line, &size, file) > 0; number++) {
        const char *text = without_byte_order_mark(line);
        if (text[strspn(text, " \t\r\n")] && take(context, text, err) < 0)
            return fail(err, "%s:%zu: %s", path, number, err->text);
    }
    return ferror(file) ? fail(err, "%s: %m", path) : 0;
}
