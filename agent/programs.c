#include "agent/programs.h"

#include <fcntl.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/base/files.h"

enum { MOST_FILES = 4096, MOST_PROGRAMS = 65536 };

static struct file *find_file(const struct programs *programs, const struct file_id *id,
                              bool is_library)
{
    for (size_t i = 0; i < programs->file_count; i++) {
        struct file *file = programs->files[i];
        if (memcmp(&file->id, id, sizeof *id) == 0 && file->is_library == is_library)
            return file;
    }
    return NULL;
}

static struct program *add_program(struct programs *programs, struct file *file,
                                   struct program *without)
{
    struct program *program = xcalloc(1, sizeof *program);
    *program = (struct program){.file = file, .executable = file, .without = without};
    if (without) {
        program->executable = without->executable;
        program->next = without->with;
        without->with = program;
    }
    *APPEND(programs->all, programs->count) = program;
    return program;
}

/* Takes over `handle`. */
static struct file *add_file(struct programs *programs, const struct sighting *sighting,
                             bool is_library, int handle, pid_t relative)
{
    if (programs->file_count >= MOST_FILES) {
        programs->skipped++;
        close_descriptor(&handle);
        return NULL;
    }
    struct file *file = xcalloc(1, sizeof *file);
    *file = (struct file){
        .id = sighting->id,
        .path = xstrdup(sighting->path),
        .used_at = wall_now() - (monotonic_now() - sighting->time),
        .handle = handle >= 0 ? handle
                              : open(path_of("/proc/%d/root", relative).text, O_PATH | O_CLOEXEC),
        .handle_is_root = handle < 0,
        .is_library = is_library,
        .finding = examination_failed("the job ended long before the file's turn came").finding,
    };
    file->bare = is_library ? NULL : add_program(programs, file, NULL);
    *APPEND(programs->files, programs->file_count) = file;
    programs->unexamined++;
    return file;
}

struct program *programs_add_handle(struct programs *programs, int handle, uint64_t expected_inode)
{
    AUTO_CLOSE int owned = handle;
    /* Asking a network file system's server could block the agent. */
    struct statx status;
    if (statx(handle, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_INO | STATX_CTIME, &status) <
            0 ||
        (expected_inode && (uint32_t)expected_inode != (uint32_t)status.stx_ino))
        return NULL;
    struct file_id id = {makedev(status.stx_dev_major, status.stx_dev_minor), status.stx_ino,
                         (uint64_t)status.stx_ctime.tv_sec * 1000000000 + status.stx_ctime.tv_nsec};
    struct file *file = find_file(programs, &id, false);
    if (!file) {
        char path[PATH_MAX] = "";
        (void)!readlink(path_of("/proc/self/fd/%d", handle).text, path, sizeof path - 1);
        file = add_file(programs, &(struct sighting){id, path, monotonic_now()}, false,
                        take_descriptor(&owned), 0);
    }
    return file ? file->bare : NULL;
}

struct program *programs_add_path(struct programs *programs, const struct sighting *sighting,
                                  pid_t relative)
{
    struct file *file = find_file(programs, &sighting->id, false);
    file = file ? file : add_file(programs, sighting, false, -1, relative);
    return file ? file->bare : NULL;
}

static bool has_loaded(const struct program *program, const struct file *library)
{
    while (program->without && program->file != library)
        program = program->without;
    return program->file == library;
}

struct program *programs_add_library(struct programs *programs, struct program *program,
                                     const struct sighting *sighting, const char *link,
                                     pid_t relative)
{
    struct file *library = find_file(programs, &sighting->id, true);
    library = library
                  ? library
                  : add_file(programs, sighting, true, open(link, O_PATH | O_CLOEXEC), relative);
    if (!library || has_loaded(program, library))
        return program;
    for (struct program *known = program->with; known; known = known->next)
        if (known->file == library)
            return known;
    if (programs->count < MOST_PROGRAMS)
        return add_program(programs, library, program);
    programs->skipped++;
    return program;
}

struct file *programs_next_waiting(const struct programs *programs)
{
    struct file *library = NULL;
    for (size_t i = 0; programs->unexamined && i < programs->file_count; i++) {
        struct file *file = programs->files[i];
        if (file->state == WAITING && !file->is_library)
            return file;
        if (file->state == WAITING && !library)
            library = file;
    }
    return library;
}

void programs_set_examined(struct programs *programs, struct file *file,
                           const struct examination *examination)
{
    file->finding = examination->finding;
    if (examination->finding.kind == FOUND_EXECUTABLE || examination->finding.kind == FOUND_LOADER)
        file->fingerprint = xcopy(&examination->fingerprint, 1, sizeof examination->fingerprint);
    file->state = EXAMINED;
    close_descriptor(&file->handle);
    programs->unexamined--;
}

void programs_free(struct programs *programs)
{
    for (size_t i = 0; i < programs->file_count; i++) {
        struct file *file = programs->files[i];
        close_descriptor(&file->handle);
        free(file->path);
        free(file->fingerprint);
        free(file);
    }
    for (size_t i = 0; i < programs->count; i++)
        free(programs->all[i]);
    free(programs->files);
    free(programs->all);
}
