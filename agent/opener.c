#include "agent/opener.h"

#include <fcntl.h>
#include <grp.h>
#include <signal.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/vfs.h>
#include <sys/wait.h>

#include "agent/cache.h"
#include "agent/evidence.h"
#include "agent/procfs.h"
#include "agent/proxy.h"
#include "agent/way.h"
#include "common/base/clock.h"
#include "common/base/install.h"
#include "common/base/text.h"
#include "common/node/channel.h"
#include "common/node/children.h"
#include "common/node/log.h"

enum { STORES_BETWEEN_PRUNES = 1024, FUSE_SUPER_MAGIC = 0x65735546 };

struct opener {
    struct node *node;
    pid_t worker;
    int channel;                      /* to the worker, or -1 */
    struct knowledge_state knowledge; /* what the worker has */
    unsigned stores;
    struct evidence evidence;
};

static int act_as(const struct credentials *user)
{
    if (geteuid() != 0)
        return 0;
    if (setgroups(user->group_count, user->groups) < 0)
        return -1;
    setfsgid(user->gid);
    setfsuid(user->uid);
    return 0;
}

/* Passes on `result`, and errno. */
static int act_as_root(int result)
{
    int cause = errno;
    if (geteuid() == 0) {
        setfsuid(0);
        setfsgid(getegid());
        setgroups(0, NULL);
    }
    errno = cause;
    return result;
}

static int reopen(int handle)
{
    return open(path_of("/proc/self/fd/%d", handle).text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

static int reopen_as(const struct credentials *user, int handle)
{
    return act_as(user) < 0 ? -1 : act_as_root(reopen(handle));
}

/* Only an inode's number says that this is the file that ran, and a user can choose that. So they
 * must be able to read it themselves, or its label could tell them of a secret. */
static int find_by_path(const struct open_request *request, int root)
{
    AUTO_CLOSE int file =
        act_as(&request->user) < 0 ? -1 : act_as_root(open_without_links(root, request->path.text));
    struct stat status;
    if (file < 0 || fstat(file, &status) < 0)
        return -1;
    AUTO_CLOSE int readable = S_ISREG(status.st_mode) ? reopen_as(&request->user, file) : -1;
    return readable >= 0 || !S_ISREG(status.st_mode) ? take_descriptor(&file) : -1;
}

/* A descriptor keeps the file, but its contents only while a process runs it. Deleting it is a
 * change too, and no reason for doubt. */
static bool is_unchanged(const struct open_request *request, const struct stat *status)
{
    const struct file_times *seen = &request->first_seen;
    if (!seen->changed || seen->changed == nanoseconds_of(status->st_ctim) ||
        (!status->st_nlink && seen->modified == nanoseconds_of(status->st_mtim)))
        return true;
    AUTO_CLOSE int running = proc_open_executable(request->used_by);
    return handle_has_inode(running, status->st_ino);
}

/* Overlay file systems may report an inode with other high bits than the kernel's record has. */
static bool is_what_ran(const struct open_request *request, const struct stat *status)
{
    if (!request->by_path)
        return is_unchanged(request, status);
    return (uint32_t)status->st_ino == (uint32_t)request->inode &&
           seconds_of(status->st_ctim) <= request->used_at;
}

/* After a failure, errno is ENOENT where the file that ran is no more. Where it must be read
 * through a proxy, the handle stays as it came. */
static int locate(const struct open_request *request, int *handle, struct stat *status,
                  bool *needs_proxy, struct error *err)
{
    AUTO_CLOSE int file = request->by_path ? find_by_path(request, *handle) : -1;
    bool opened =
        (file >= 0 || !request->by_path) && fstat(request->by_path ? file : *handle, status) == 0;
    *needs_proxy = !opened && errno == EACCES && geteuid() == 0;
    if (*needs_proxy) {
        opened = proxy_read(request, *handle, status, -1) == 0;
    } else if (opened && request->by_path) {
        close_descriptor(handle);
        *handle = take_descriptor(&file);
    }
    int cause = opened || errno == ENOTDIR || errno == ELOOP ? ENOENT : errno;
    if (opened && S_ISREG(status->st_mode) && is_what_ran(request, status))
        return 0;
    error_set(err, "%s",
              cause == ENOENT ? "gone or changed before it could be read" : strerror(cause));
    errno = cause;
    return -1;
}

static int open_copy(const struct open_request *request, int handle, const struct stat *located)
{
    AUTO_CLOSE int copy = memfd_create("copy", MFD_CLOEXEC);
    struct stat status;
    if (copy < 0 || proxy_read(request, handle, &status, copy) < 0)
        return -1;
    struct file_state before = file_state_of(located), after = file_state_of(&status);
    errno = ESTALE;
    return memcmp(&before, &after, sizeof before) == 0 ? take_descriptor(&copy) : -1;
}

/* Root can read what the user may only run, and the user what lies on a root_squash mount. */
static int open_to_read(const struct open_request *request, int handle)
{
    int fd = reopen(handle);
    return fd >= 0 ? fd : reopen_as(&request->user, handle);
}

static void stop_worker(struct opener *opener)
{
    if (opener->channel < 0)
        return;
    close_descriptor(&opener->channel);
    kill(opener->worker, SIGKILL);
    waitpid(opener->worker, NULL, 0);
}

static int start_worker(struct opener *opener, struct error *err)
{
    const struct settings *settings = &opener->node->settings;
    struct path program = installed_program("jobident-worker");
    struct path model_path = for_node(&settings->static_model, opener->node->name);
    int pair[2];
    if (check_trusted(program.text, err) < 0)
        return -1;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair) < 0)
        return fail(err, "%s: %m", program.text);
    AUTO_CLOSE int ours = pair[0];
    AUTO_CLOSE int theirs = pair[1];
    struct stat status;
    AUTO_CLOSE int model = opener->knowledge.model.inode && check_trusted(model_path.text, err) == 0
                               ? open_regular(model_path.text, &status, err)
                               : -1;
    const char *indicators =
        opener->knowledge.own_indicators.inode ? settings->indicators_file.text : "";
    opener->worker = child_fork((int[]){theirs, model}, 2);
    if (opener->worker == 0) {
        execl(program.text, program.text, settings->worker_user, model_path.text, indicators, NULL);
        _exit(1);
    }
    if (opener->worker < 0)
        return fail(err, "cannot start the worker: %m");
    opener->channel = take_descriptor(&ours);
    return 0;
}

/* All zeroes for a file that must not be used. */
static struct file_state state_at(const struct node *node, const char *path,
                                  const struct file_state *trusted)
{
    struct stat status = {0};
    if (!path[0])
        return (struct file_state){0};
    struct file_state state =
        stat(path, &status) == 0 ? file_state_of(&status) : (struct file_state){0};
    struct error err;
    if ((state.inode && memcmp(&state, trusted, sizeof state) == 0) ||
        check_trusted(path, &err) == 0)
        return state;
    log_problem(node, "%s", err.text);
    return (struct file_state){0};
}

/* Ends a worker whose model or indicators have been replaced. */
static void refresh_knowledge(struct opener *opener)
{
    struct node *node = opener->node;
    reload_settings(node);
    struct knowledge_state now = {
        state_at(node, for_node(&node->settings.static_model, node->name).text,
                 &opener->knowledge.model),
        state_at(node, installed_data("indicators.conf").text,
                 &opener->knowledge.shipped_indicators),
        state_at(node, node->settings.indicators_file.text, &opener->knowledge.own_indicators)};
    if (memcmp(&now, &opener->knowledge, sizeof now) != 0)
        stop_worker(opener);
    opener->knowledge = now;
}

static struct examination ask_worker(struct opener *opener, const struct work *work, int fd)
{
    struct error err;
    if (opener->channel < 0 && start_worker(opener, &err) < 0)
        return examination_failed(err.text);
    struct examination result;
    if (channel_send(opener->channel, work, sizeof *work, fd) < 0 ||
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

/* There a user may choose a file's inode and times, and so pass it off as another user's file. */
static bool is_on_fuse(int fd)
{
    struct statfs system;
    return fstatfs(fd, &system) < 0 || system.f_type == FUSE_SUPER_MAGIC;
}

static struct examination examine_file(struct opener *opener, const struct open_request *request,
                                       int *handle)
{
    struct error err;
    struct stat status;
    bool needs_proxy;
    if (locate(request, handle, &status, &needs_proxy, &err) < 0) {
        bool is_gone = errno == ENOENT && !request->is_library;
        struct examination unread = examination_failed(err.text);
        unread.finding.part.verdict.traits = is_gone ? FLAG_BIT(FLAG_FILELESS) : 0;
        return unread;
    }
    struct cache_key key = {file_state_of(&status), opener->knowledge, request->is_library, 0};
    struct examination result;
    struct cache_key own_key = key;
    own_key.only_for = (uint64_t)request->user.uid + 1;
    if ((!needs_proxy && cache_find(opener->node, &key, &result)) ||
        cache_find(opener->node, &own_key, &result))
        return result;
    AUTO_CLOSE int fd =
        needs_proxy ? open_copy(request, *handle, &status) : open_to_read(request, *handle);
    if (fd < 0) {
        error_set(&err, "cannot read: %m");
        return examination_failed(err.text);
    }
    /* Evidence is made from the handle. */
    if (needs_proxy) {
        close_descriptor(handle);
        *handle = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    }
    struct work work = {.version = EXAMINATION_VERSION, .is_library = request->is_library};
    SET_TEXT(work.name, base_name(request->path.text));
    bool had_worker = opener->channel >= 0;
    result = ask_worker(opener, &work, fd);
    /* That one may have been killed while it waited. */
    if (had_worker && opener->channel < 0)
        result = ask_worker(opener, &work, fd);
    /* Each job brings a script of its own, and a problem may pass. */
    if (result.finding.kind != FOUND_SCRIPT && !result.finding.problem[0] && status.st_nlink) {
        cache_store(opener->node, needs_proxy || is_on_fuse(fd) ? &own_key : &key, &result);
        if (opener->stores++ % STORES_BETWEEN_PRUNES == 0)
            cache_prune(opener->node);
    }
    return result;
}

static void add_region(void *context, const struct mapping *mapping)
{
    struct regions *regions = context;
    bool is_backed = mapping->inode && strncmp(mapping->path, "/memfd:", strlen("/memfd:")) != 0;
    bool is_kernels = mapping->path[0] == '[';
    if (!is_backed && !is_kernels && mapping->readable &&
        (mapping->executable || !mapping->writable) && regions->count < MOST_REGIONS)
        regions->all[regions->count++] = (struct region){mapping->start, mapping->end};
}

/* What memory holds is the process's to choose, so it says nothing of the file, and is not cached.
 * The descriptor stays with the program that ran as it was opened, so that is checked afterwards.
 */
static struct examination examine_memory(struct opener *opener, const struct open_request *request,
                                         int *handle)
{
    pid_t pid = request->unpacked_in;
    struct work work = {.version = EXAMINATION_VERSION};
    AUTO_CLOSE int memory = proc_open(pid, "mem");
    proc_visit_mappings(pid, add_region, &work.unpacked);
    close_descriptor(handle);
    *handle = proc_open_executable(pid);
    struct examination file = examination_failed("its memory could not be read");
    if (memory < 0 || !work.unpacked.count || !handle_has_inode(*handle, request->inode))
        return file;
    struct examination image = ask_worker(opener, &work, memory);
    struct open_request whole = *request;
    whole.by_path = false;
    file = examine_file(opener, &whole, handle);
    image.fingerprint.digests = file.fingerprint.digests;
    image.finding.part.verdict.traits |= FLAG_BIT(FLAG_PACKED);
    return image;
}

static void answer(struct opener *opener, const struct open_request *request, int *handle)
{
    refresh_knowledge(opener);
    struct examination result = request->unpacked_in ? examine_memory(opener, request, handle)
                                                     : examine_file(opener, request, handle);
    if (request->is_fileless)
        result.finding.part.verdict.traits |= FLAG_BIT(FLAG_FILELESS);
    channel_send(OPENER_CHANNEL, &result, sizeof result, -1);

    if (opener->knowledge.model.inode && result.model_problem[0])
        log_problem(opener->node, "%s", result.model_problem);
    struct verdict verdict =
        process_verdict(&result.finding.part, NULL, 0, opener->node->settings.min_confidence);
    unsigned flags = verdict_flags(&verdict);
    if (flags && request->wants_evidence && result.fingerprint.digests.sha256[0]) {
        AUTO_CLOSE int fd = open_to_read(request, *handle);
        evidence_keep(&opener->evidence, opener->node, fd, result.fingerprint.digests.sha256,
                      flags);
    }
}

void opener_serve(struct node *node)
{
    struct opener opener = {.node = node, .channel = -1};
    refresh_knowledge(&opener);
    for (;;) {
        struct open_request request;
        AUTO_CLOSE int handle = -1;
        if (channel_receive(OPENER_CHANNEL, &request, sizeof request, &handle) != sizeof request)
            break;
        answer(&opener, &request, &handle);
    }
    stop_worker(&opener);
    evidence_finish(&opener.evidence);
}
