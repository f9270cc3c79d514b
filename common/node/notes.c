#include "common/node/notes.h"

#include <fcntl.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/scope.h"

enum { REMEMBERED = 251, QUIET_SECONDS = 3600, MOST_MISSED = 10000 };

struct path notes_path(const char *node, const char *relative)
{
    return path_of("/run/jobident/%s/%s", node, relative);
}

int notes_prepare(const char *node, struct error *err)
{
    return make_directory(notes_path(node, MISSED_NOTES).text, 0700, err);
}

/* FNV-1a, since the plugin links no library for it. */
static uint64_t hash_of_cause(const char *message)
{
    const char *entry = strstr(message, "/spool/");
    uint64_t hash = 0xcbf29ce484222325;
    for (const char *at = message; *at; at += at == entry ? strcspn(at, ":") : 1)
        hash = (hash ^ (unsigned char)*at) * 0x100000001b3;
    return hash;
}

bool problem_is_repeat(const char *node, const char *elsewhere, const char *message)
{
    struct {
        uint64_t hash;
        int64_t time;
    } last = {0}, now = {hash_of_cause(message), time(NULL)};
    off_t slot = (off_t)(now.hash % REMEMBERED * sizeof now);
    struct error ignored;
    struct path path =
        notes_prepare(node, &ignored) == 0 ? notes_path(node, "logged") : path_of("%s", elsewhere);
    AUTO_CLOSE int fd = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (pread(fd, &last, sizeof last, slot) > 0 && last.hash == now.hash &&
        llabs(now.time - last.time) < QUIET_SECONDS)
        return true;
    (void)!pwrite(fd, &now, sizeof now, slot);
    return false;
}

void note_missed_epilog(const char *node, uint32_t job)
{
    struct error ignored;
    struct path directory = notes_path(node, MISSED_NOTES);
    if (notes_prepare(node, &ignored) == 0 && count_directory(directory.text) < MOST_MISSED)
        mknod(path_of("%s/%u-%.0f", directory.text, job, wall_now() * 1000).text, S_IFREG | 0600,
              0);
}
