#include "agent/programs.h"

#include <fcntl.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/base/files.h"

enum { MOST_FILES = 4096 };

static struct file *find(const struct programs *programs, const struct file_id *id, bool is_library)
{
    for (size_t i = 0; i < programs->count; i++) {
        struct file *file = programs->files[i];
        if (memcmp(&file->id, id, sizeof *id) == 0 && file->is_library == is_library)
            return file;
    }
    return NULL;
}

static struct file *add(struct programs *programs, const struct sighting *sighting)
{
    if (programs->count >= MOST_FILES) {
        programs->skipped++;
        return NULL;
    }
    struct file *file = xcalloc(1, sizeof *file);
    file->id = sighting->id;
    file->path = xstrdup(sighting->path);
    file->used_at = wall_now() - (monotonic_now() - sighting->time);
    file->handle = -1;
    file->examination = examination_failed("the job ended long before the file's turn came");
    *APPEND(programs->files, programs->count) = file;
    programs->unexamined++;
    return file;
}

struct file *programs_add_handle(struct programs *programs, int handle, uint64_t expected_inode)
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
    struct file *file = find(programs, &id, false);
    if (file)
        return file;
    char path[PATH_MAX] = "";
    (void)!readlink(path_of("/proc/self/fd/%d", handle).text, path, sizeof path - 1);
    file = add(programs, &(struct sighting){id, path, monotonic_now()});
    if (file)
        file->handle = take_descriptor(&owned);
    return file;
}

struct file *programs_add_path(struct programs *programs, const struct sighting *sighting)
{
    struct file *file = find(programs, &sighting->id, false);
    return file ? file : add(programs, sighting);
}

void programs_add_library(struct programs *programs, struct file *executable,
                          const struct sighting *sighting, const char *link)
{
    struct file *library = find(programs, &sighting->id, true);
    if (!library && (library = add(programs, sighting))) {
        library->is_library = true;
        library->handle = open(link, O_PATH | O_CLOEXEC);
    }
    for (size_t i = 0; i < executable->library_count; i++)
        if (executable->libraries[i] == library)
            return;
    if (library)
        *APPEND(executable->libraries, executable->library_count) = library;
}

struct file *programs_next_waiting(const struct programs *programs)
{
    struct file *library = NULL;
    for (size_t i = 0; programs->unexamined && i < programs->count; i++) {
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
    file->examination = *examination;
    file->state = EXAMINED;
    close_descriptor(&file->handle);
    programs->unexamined--;
}

static json_object *program_to_json(const struct file *file)
{
    AUTO_FREE struct part *libraries = xcalloc(file->library_count, sizeof *libraries);
    for (size_t i = 0; i < file->library_count; i++)
        libraries[i] = file->libraries[i]->examination.part;
    struct verdict verdict =
        process_verdict(&file->examination.part, libraries, file->library_count);

    json_object *program = json_object_new_object();
    json_set_text(program, "path", file->path);
    verdict_to_json(&verdict, program);
    json_set_number(program, "cpu_seconds", file->cpu_seconds, 4);
    json_set_integer(program, "executions", file->executions);
    digests_to_json(&file->examination.digests, program);
    if (file->examination.problem[0])
        json_set_text(program, "problem", file->examination.problem);
    return program;
}

void programs_to_json(const struct programs *programs, json_object *record)
{
    json_object *list = json_add_array(record, "programs");
    for (size_t i = 0; i < programs->count; i++) {
        const struct file *file = programs->files[i];
        if (!file->is_library && !file->examination.is_script)
            json_object_array_add(list, program_to_json(file));
        if (file->examination.model[0])
            json_set_text(record, "static_model", file->examination.model);
    }
    json_set_integer(record, "skipped", (int64_t)programs->skipped);
}

void programs_free(struct programs *programs)
{
    for (size_t i = 0; i < programs->count; i++) {
        struct file *file = programs->files[i];
        close_descriptor(&file->handle);
        free(file->path);
        free(file->libraries);
        free(file);
    }
    free(programs->files);
}
