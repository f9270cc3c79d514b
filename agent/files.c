#include "agent/files.h"

#include <fcntl.h>
#include <math.h>
#include <search.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/base/files.h"

/* Further files are opened by their paths, so that no job uses up the agent's descriptors. */
enum { MOST_HANDLES = 1024, RESERVE = 512 };

enum { MOST_UNPACK_TRIES = 64, SETTLING_TRIES = 3, MOST_RETRIES = 10 };
static const double FIRST_UNPACK_PAUSE = 0.01, LAST_UNPACK_AGE = 60;

/* CPU time that puts a file ahead of another in the queue. */
static const double URGENCY_STEP = 0.05;

static int by_identity(const void *a, const void *b)
{
    const struct file *p = a, *q = b;
    return p->is_library != q->is_library ? p->is_library - q->is_library
                                          : memcmp(&p->id, &q->id, sizeof p->id);
}

struct file *files_find(const struct files *files, const struct file_id *id, bool is_library)
{
    struct file *const *found =
        tfind(&(struct file){.id = *id, .is_library = is_library}, &files->index, by_identity);
    return found ? *found : NULL;
}

struct file *files_add(struct files *files, const struct sighting *sighting, bool is_library,
                       int handle, pid_t relative, bool is_busy)
{
    AUTO_CLOSE int owned = handle;
    size_t alike = is_library ? files->count - files->executables : files->executables;
    if (alike >= MOST_FILES + (is_busy ? RESERVE : 0)) {
        files->skipped++;
        return NULL;
    }
    struct file *file = xcalloc(1, sizeof *file);
    *file = (struct file){
        .id = sighting->id,
        .is_library = is_library,
        .path = xstrdup(sighting->path),
        .used_at = wall_now() - (monotonic_now() - sighting->time),
        .handle = -1,
        .handle_is_root = true,
        .finding = examination_failed("the job ended long before the file's turn came").finding,
    };
    if (files->handles < MOST_HANDLES + (is_busy ? RESERVE : 0)) {
        file->handle_is_root = handle < 0;
        file->handle = handle >= 0
                           ? take_descriptor(&owned)
                           : open(path_of("/proc/%d/root", relative).text, O_PATH | O_CLOEXEC);
    }
    *APPEND(files->all, files->count) = file;
    tsearch(file, &files->index, by_identity);
    files->handles += file->handle >= 0;
    files->executables += !is_library;
    files->unexamined++;
    return file;
}

struct file *files_add_handle(struct files *files, int handle, bool is_busy)
{
    AUTO_CLOSE int owned = handle;
    /* Asking a network file system's server could block the agent. */
    struct statx status;
    if (statx(handle, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
              STATX_INO | STATX_CTIME | STATX_MTIME | STATX_NLINK, &status) < 0)
        return NULL;
    struct file_id id = {makedev(status.stx_dev_major, status.stx_dev_minor), status.stx_ino,
                         (uint64_t)status.stx_ctime.tv_sec * 1000000000 + status.stx_ctime.tv_nsec};
    struct file *file = files_find(files, &id, false);
    if (file)
        return file;
    char path[PATH_MAX] = "";
    (void)!readlink(path_of("/proc/self/fd/%d", handle).text, path, sizeof path - 1);
    file = files_add(files, &(struct sighting){id, path, monotonic_now()}, false,
                     take_descriptor(&owned), 0, is_busy);
    if (!file)
        return NULL;
    struct timespec modified = {status.stx_mtime.tv_sec, status.stx_mtime.tv_nsec};
    file->first_seen = (struct file_times){id.stamp, nanoseconds_of(modified)};
    /* Some FUSE file systems count no links at all. */
    file->is_fileless = status.stx_nlink == 0 && strstr(path, " (deleted)");
    return file;
}

static void plan_unpacking(struct file *file, double now)
{
    const struct verdict *verdict = &file->finding.part.verdict;
    bool is_open = (verdict->traits & FLAG_BIT(FLAG_PACKED)) &&
                   !(file->is_unpacked &&
                     (verdict_is_named(verdict) || (verdict->traits & FLAG_BIT(FLAG_SUSPECT))));
    double age = now - file->latest_start;
    bool is_worth = is_open && file->latest_pid && file->unpack_tries < MOST_UNPACK_TRIES &&
                    (age < LAST_UNPACK_AGE || !file->unpack_tries);
    file->unpack_at = is_worth ? now + (file->unpack_tries ? age : 0) + FIRST_UNPACK_PAUSE : 0;
}

void file_runs_in(struct file *file, pid_t pid, double time)
{
    file->latest_pid = pid;
    file->latest_start = time;
    plan_unpacking(file, time);
}

static double urgency_of(const struct file *file)
{
    return file->is_awaited && !file->is_examined
               ? INFINITY
               : 2 * (floor(file->cpu_seconds / URGENCY_STEP) + file->has_lasted) +
                     !file->is_library;
}

struct file *files_next(const struct files *files, double now,
                        bool (*is_free)(const void *context, const struct file *file),
                        const void *context)
{
    struct file *next = NULL;
    for (size_t i = 0; i < files->count; i++) {
        struct file *file = files->all[i];
        bool is_due = !file->is_examined || (file->unpack_at > 0 && file->unpack_at <= now);
        if (is_due && !file->is_asked && (!next || urgency_of(file) > urgency_of(next)) &&
            is_free(context, file))
            next = file;
    }
    return next;
}

static void release_handle(struct files *files, struct file *file)
{
    files->handles -= file->handle >= 0;
    close_descriptor(&file->handle);
}

void files_set_examined(struct files *files, struct file *file,
                        const struct examination *examination)
{
    const struct finding *finding = &examination->finding;
    bool is_of_memory = file->is_examined;
    if (!is_of_memory || !finding->problem[0]) {
        file->finding = *finding;
        file->is_unpacked = is_of_memory;
        free(file->fingerprint);
        bool is_wanted = finding->kind == FOUND_EXECUTABLE || finding->kind == FOUND_LOADER ||
                         (finding->kind == FOUND_LIBRARY && finding_flags(finding));
        file->fingerprint =
            is_wanted ? xcopy(&examination->fingerprint, 1, sizeof *file->fingerprint) : NULL;
    }
    if (!finding_flags(&file->finding)) {
        free(file->first_user);
        file->first_user = NULL;
    }
    file->unpack_tries += is_of_memory;
    files->unexamined -= !is_of_memory;
    file->is_examined = true;
    file->examined_at = monotonic_now();
    release_handle(files, file);
    plan_unpacking(file, monotonic_now());
}

bool file_needs_retry(const struct file *file, double pause, double now)
{
    return file->is_examined && !file->is_asked && file->retries < MOST_RETRIES &&
           now >= file->examined_at + pause * (1 << file->retries) &&
           (file->finding.problem[0] || !file->finding.model[0]) &&
           file->finding.kind != FOUND_SCRIPT;
}

void files_retry(struct files *files, struct file *file, int handle)
{
    file->first_seen = (struct file_times){0};
    file->handle = handle;
    file->handle_is_root = false;
    file->is_examined = false;
    file->retries++;
    files->handles++;
    files->unexamined++;
}

double files_due_at(const struct files *files, double now)
{
    double due = files->unexamined ? now : INFINITY;
    for (size_t i = 0; i < files->count; i++)
        if (files->all[i]->unpack_at > 0)
            due = fmin(due, files->all[i]->unpack_at);
    return due;
}

void files_release(struct files *files)
{
    for (size_t i = 0; i < files->count; i++)
        release_handle(files, files->all[i]);
}

bool file_is_settled(const struct file *file)
{
    return file->is_examined && (file->unpack_at == 0 || file->unpack_tries >= SETTLING_TRIES);
}

static void remove_file(struct files *files, struct file *file)
{
    tdelete(file, &files->index, by_identity);
    release_handle(files, file);
    files->executables -= !file->is_library;
    free(file->path);
    free(file->first_user);
    free(file->fingerprint);
    free(file);
}

void files_remove_unused(struct files *files)
{
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++) {
        if (files->all[i]->is_library || files->all[i]->is_in_use)
            files->all[kept++] = files->all[i];
        else
            remove_file(files, files->all[i]);
    }
    files->count = kept;
}

void files_free(struct files *files)
{
    for (size_t i = 0; i < files->count; i++)
        remove_file(files, files->all[i]);
    free(files->all);
}
