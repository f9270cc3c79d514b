#include "agent/opener.h"

#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "agent/cache.h"
#include "agent/children.h"
#include "common/base/clock.h"
#include "common/base/install.h"
#include "common/base/text.h"
#include "common/node/channel.h"
#include "common/node/log.h"

enum { STORES_BETWEEN_PRUNES = 1024 };

struct opener {
    struct node *node;
    pid_t worker;
    int channel;             /* to the worker, or -1 */
    struct file_state model; /* the one that the worker has */
    unsigned stores;
};

static int open_as(const struct credentials *user, int directory, const char *path, int flags)
{
    if (geteuid() != 0)
        return openat(directory, path, flags);
    if (setgroups(user->group_count, user->groups) < 0)
        return -1;
    setfsgid(user->gid);
    setfsuid(user->uid);
    int fd = openat(directory, path, flags), cause = errno;
    setfsuid(0);
    setfsgid(getegid());
    setgroups(0, NULL);
    errno = cause;
    return fd;
}

/* Overlay file systems may report an inode with other high bits than the kernel's record has. */
static bool is_what_ran(const struct open_request *request, const struct stat *status)
{
    return (uint32_t)status->st_ino == (uint32_t)request->inode &&
           seconds_of(status->st_ctim) <= request->used_at;
}

static int locate(const struct open_request *request, int *handle, struct stat *status,
                  struct error *err)
{
    bool by_path = request->by_path;
    if (by_path) {
        AUTO_CLOSE int root = take_descriptor(handle);
        const char *path = request->path.text;
        *handle = open_as(&request->user, root, path + (root >= 0 ? strspn(path, "/") : 0),
                          O_PATH | O_CLOEXEC);
    }
    if (*handle < 0 || fstat(*handle, status) < 0)
        return fail(err, "cannot open: %m");
    if (!S_ISREG(status->st_mode))
        return fail(err, "not a regular file");
    if (by_path && !is_what_ran(request, status))
        return fail(err, "the file changed after it ran");
    return 0;
}

/* Root can read what the user may only run, and the user what lies on a root_squash mount. */
static int open_to_read(const struct open_request *request, int handle)
{
    struct path path = path_of("/proc/self/fd/%d", handle);
    int flags = O_RDONLY | O_NONBLOCK | O_CLOEXEC, fd = open(path.text, flags);
    return fd >= 0 ? fd : open_as(&request->user, AT_FDCWD, path.text, flags);
}

static void stop_worker(struct opener *opener)
{
    if (opener->channel < 0)
        return;
    close_descriptor(&opener->channel);
    kill(opener->worker, SIGKILL);
    waitpid(opener->worker, NULL, 0);
}

static int start_worker(struct opener *opener, const char *model_path, struct error *err)
{
    struct path program = installed_program("jobident-worker");
    int pair[2];
    if (access(program.text, X_OK) < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair) < 0)
        return fail(err, "%s: %m", program.text);
    AUTO_CLOSE int ours = pair[0];
    AUTO_CLOSE int theirs = pair[1];
    struct stat status;
    AUTO_CLOSE int model = open_regular(model_path, &status, err);
    opener->worker = child_fork((int[]){theirs, model}, 2);
    if (opener->worker == 0) {
        execl(program.text, program.text, opener->node->settings.worker_user, model_path, NULL);
        _exit(1);
    }
    if (opener->worker < 0)
        return fail(err, "cannot start the worker: %m");
    opener->channel = take_descriptor(&ours);
    return 0;
}

static struct examination ask_worker(struct opener *opener, const struct cache_key *key,
                                     const char *model_path, int fd, const char *name)
{
    struct error err;
    if (memcmp(&key->model, &opener->model, sizeof key->model) != 0)
        stop_worker(opener);
    opener->model = key->model;
    if (opener->channel < 0 && start_worker(opener, model_path, &err) < 0)
        return examination_failed(err.text);

    struct work work = {EXAMINATION_VERSION, (uint32_t)key->is_library, ""};
    SET_TEXT(work.name, name);
    struct examination result;
    if (channel_send(opener->channel, &work, sizeof work, fd) < 0 ||
        channel_receive(opener->channel, &result, sizeof result, NULL) != sizeof result ||
        !examination_is_sound(&result)) {
        stop_worker(opener);
        return examination_failed("the worker ended without an answer");
    }
    /* It may have refused to work for the sake of a setting, which a new one reads again. */
    if (result.finding.problem[0] && result.model_problem[0])
        stop_worker(opener);
    return result;
}

static struct examination examine(struct opener *opener, const struct open_request *request,
                                  int *handle)
{
    struct node *node = opener->node;
    struct error err;
    struct stat status, model_status = {0};
    if (locate(request, handle, &status, &err) < 0)
        return examination_failed(err.text);

    reload_settings(node);
    struct path model = for_node(&node->settings.static_model, node->name);
    bool model_exists = stat(model.text, &model_status) == 0;
    if (!model_exists)
        log_problem(node, "%s: %m", model.text);
    struct cache_key key = {file_state_of(&status), file_state_of(&model_status),
                            request->is_library};
    struct examination result;
    if (!cache_find(node, &key, &result)) {
        AUTO_CLOSE int fd = open_to_read(request, *handle);
        if (fd < 0) {
            error_set(&err, "cannot read: %m");
            return examination_failed(err.text);
        }
        result = ask_worker(opener, &key, model.text, fd, base_name(request->path.text));
        /* Each job brings a script of its own, and a problem may pass. */
        if (result.finding.kind != FOUND_SCRIPT && !result.finding.problem[0]) {
            cache_store(node, &key, &result);
            if (opener->stores++ % STORES_BETWEEN_PRUNES == 0)
                cache_prune(node);
        }
    }
    if (model_exists && result.model_problem[0])
        log_problem(node, "%s", result.model_problem);
    return result;
}

void opener_serve(struct node *node)
{
    struct opener opener = {.node = node, .channel = -1};
    for (;;) {
        struct open_request request;
        AUTO_CLOSE int handle = -1;
        if (channel_receive(OPENER_CHANNEL, &request, sizeof request, &handle) != sizeof request)
            break;
        struct examination result = examine(&opener, &request, &handle);
        channel_send(OPENER_CHANNEL, &result, sizeof result, -1);
    }
    stop_worker(&opener);
}
