#include "common/node/notes.h"

#include <fcntl.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/base/scope.h"
#include "common/base/small_hash.h"

enum { REMEMBERED = 251, QUIET_SECONDS = 3600, MOST_MISSED = 10000 };

struct path missed_epilogs(const struct node *node)
{
    struct path path = path_of("%s/missed", node->notes_dir.text);
    struct error ignored;
    return node->notes_dir.text[0] && make_directory(path.text, 0700, &ignored) == 0
               ? path
               : (struct path){""};
}

void note_missed_epilog(const struct node *node, uint32_t job)
{
    struct path directory = missed_epilogs(node);
    if (directory.text[0] && count_directory(directory.text) < MOST_MISSED)
        mknod(path_of("%s/%u-%.0f", directory.text, job, wall_now() * 1000).text, S_IFREG | 0600,
              0);
}

static uint64_t hash_of_cause(const char *message)
{
    const char *entry = strstr(message, "/spool/");
    if (!entry)
        return small_hash(0, message, strlen(message));
    const char *cause = entry + strcspn(entry, ":");
    return small_hash(small_hash(0, message, (size_t)(entry - message)), cause, strlen(cause));
}

/* Gives 1 for a repeat, else 0 if it has been noted and -1 if not. */
static int note_problem(const char *path, uint64_t hash)
{
    struct {
        uint64_t hash;
        int64_t time;
    } last = {0}, now = {hash, time(NULL)};
    off_t slot = (off_t)(hash % REMEMBERED * sizeof now);
    AUTO_CLOSE int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (pread(fd, &last, sizeof last, slot) > 0 && last.hash == now.hash &&
        llabs(now.time - last.time) < QUIET_SECONDS)
        return 1;
    return pwrite(fd, &now, sizeof now, slot) == sizeof now ? 0 : -1;
}

bool problem_is_repeat(const struct node *node, const char *message)
{
    uint64_t hash = hash_of_cause(message);
    int result =
        node->state_dir.text[0] ? note_problem(node_path(node, "run/logged").text, hash) : -1;
    if (result < 0 && missed_epilogs(node).text[0])
        result = note_problem(path_of("%s/logged", node->notes_dir.text).text, hash);
    return result > 0;
}
