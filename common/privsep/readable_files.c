#include "common/privsep/readable_files.h"

#include <byteswap.h>
#include <elf.h>
#include <fcntl.h>
#include <string.h>

#include "common/base/scope.h"

static bool is_listed(char *const *paths, const char *path)
{
    for (; paths && *paths; paths++)
        if (strcmp(*paths, path) == 0)
            return true;
    return false;
}

/* Returns NAME if the path is DIRECTORY/NAME, or else NULL. */
static const char *name_within(const char *directory, const char *path)
{
    size_t length = directory ? strlen(directory) : 0;
    if (!length || strncmp(path, directory, length) != 0 || path[length] != '/')
        return NULL;
    const char *name = path + length + 1;
    return strchr(name, '/') ? NULL : name;
}

/* The type keeps out core dumps and /proc/kcore. The size keeps out the other files of /proc, for
 * some of which even a read has an effect. */
static bool is_library(int fd, const struct stat *status)
{
    Elf32_Ehdr header;
    return status->st_size >= (off_t)sizeof header &&
           pread(fd, &header, sizeof header, 0) == sizeof header &&
           memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 &&
           (header.e_type == ET_DYN || header.e_type == bswap_16(ET_DYN));
}

static int refuse(const char *path, struct error *err)
{
    errno = EPERM;
    return fail(err, "%s: not among the files that this command reads", path);
}

static int open_directory(const char *path, struct error *err)
{
    int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return fd < 0 ? fail(err, "%s: %m", path) : fd;
}

int readable_file_open(const struct readable_files *readable, const char *path,
                       struct path *real_path, struct error *err)
{
    const char *name = name_within(readable->directory, path);
    bool is_named = name || is_listed(readable->paths, path) ||
                    (readable->allows && readable->allows(readable->context, path));
    if (!is_named && !readable->any_library)
        return refuse(path, err);
    struct stat status = {0};
    AUTO_CLOSE int fd = name && strcmp(name, ".") == 0 ? open_directory(path, err)
                                                       : open_regular(path, &status, err);
    if (fd < 0)
        return -1;
    if (!is_named && !is_library(fd, &status))
        return refuse(path, err);
    if (readable->omits_real_paths || !realpath(path, real_path->text))
        real_path->text[0] = '\0';
    return take_descriptor(&fd);
}
