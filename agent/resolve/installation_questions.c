#include "agent/resolve/installation_questions.h"

#include <math.h>
#include <sys/sysmacros.h>

#include "agent/jobs/processes.h"
#include "common/base/alloc.h"
#include "common/os/mountinfo.h"

enum { MAX_FAILURES = 4 };

/* The pause after a question grows with their number, so that files gather for the next one. */
static const double PAUSE_STEP = 0.01, LONGEST_PAUSE = 1, FAILURE_PAUSE = 2;

static bool is_on_device_of_usr(uint64_t device)
{
    static struct {
        bool is_known;
        dev_t by_stat, by_mount;
    } usr;
    if (!usr.is_known) {
        struct file_stamp stamp;
        struct mount_entry mount;
        file_stamp_of_link("/usr/bin/env", &stamp, NULL);
        usr.by_stat = stamp.device;
        usr.by_mount = mount_of(0, "/usr/bin", &mount) ? mount.device : stamp.device;
        usr.is_known = true;
    }
    return device == usr.by_stat || device == usr.by_mount;
}

static bool names_directory_of(const struct list *directories, const char *path)
{
    struct list words = *directories;
    for (char *rest = words.text, *word; (word = strtok_r(rest, LIST_SEPARATORS, &rest));)
        if (strncmp(path, word, strlen(word)) == 0)
            return true;
    return false;
}

/* A container has the same paths. An unpacked image may even lie on the same device, so the inode
 * decides. */
static bool is_systems(const struct job_file *file)
{
    static const char *const SYSTEM[] = {"/usr/bin/", "/usr/sbin/", "/usr/lib", "/bin/",
                                         "/sbin/",    "/lib/",      "/lib64/"};
    struct file_stamp own;
    for (size_t i = 0; i < COUNT(SYSTEM); i++)
        if (strncmp(file->path, SYSTEM[i], strlen(SYSTEM[i])) == 0)
            return is_on_device_of_usr(file->id.device) &&
                   (file->is_library || (file_stamp_of_link(file->path, &own, NULL) &&
                                         same_inode(own.inode, file->id.inode)));
    return false;
}

/* The name of an application's own library begins with "lib". What has no ".so" in its name may be
 * a program that was run through ld.so. */
static bool needs_question(const struct list *software_dirs, const struct job_file *file)
{
    const char *name = base_name(file->path);
    if (!software_dirs->text[0] || file->is_fileless ||
        (file->is_library && strstr(name, ".so") && strncmp(name, "lib", strlen("lib")) != 0))
        return false;
    return !is_systems(file) || names_directory_of(software_dirs, file->path);
}

double installation_question_due_at(const struct node *node, struct job *job)
{
    struct job_files *files = &job->programs.files;
    /* New files stand at the end. */
    for (size_t i = files->count; i-- > 0 && files->all[i]->lookup == LOOKUP_NEW;) {
        bool is_needed = needs_question(&node->settings.software_dirs, files->all[i]);
        files->all[i]->lookup = is_needed ? LOOKUP_OPEN : LOOKUP_DONE;
        files->open_lookups += is_needed;
    }
    double due = INFINITY;
    for (size_t i = 0; files->open_lookups && i < files->count; i++)
        if (files->all[i]->lookup == LOOKUP_OPEN)
            due = fmin(due, files->has_ended
                                ? 0
                                : fmax(files->all[i]->lookup_at, job->questions.lookup_at));
    return due;
}

static const struct process *viewer_of(const struct job *job, const struct job_file *file)
{
    const struct process *process, *viewer = NULL;
    size_t closest = 1 + MAX_ANCESTORS;
    TAILQ_FOREACH (process, &job->processes, in_job) {
        if (process->reaped || process->exited > 0)
            continue;
        if (process->program && process->program->executable == file)
            return process;
        for (size_t i = 0; file->first_user && i < closest; i++)
            if (file->first_user->line[i].pid == process->pid) {
                closest = i;
                viewer = process;
            }
    }
    return viewer;
}

void installation_question_begin(struct job *job, struct resolver_question *question,
                                 struct asked_files *asked, double now)
{
    const struct job_files *files = &job->programs.files;
    asked->count = 0;
    /* Executables come first. */
    for (size_t i = 0; i < 2 * files->count && asked->count < MAX_ASKED_FILES; i++) {
        struct job_file *file = files->all[i < files->count ? i : i - files->count];
        if (file->lookup != LOOKUP_OPEN || file->is_library != (i >= files->count) ||
            (now < file->lookup_at && !files->has_ended) ||
            !resolver_question_add_path(question, file->path))
            continue;
        const struct process *viewer = file->is_library ? NULL : viewer_of(job, file);
        question->files[asked->count] = (struct asked_file){
            .device = file->id.device,
            .inode = file->id.inode,
            .is_from_stat = file->is_from_stat,
            .is_library = file->is_library && strstr(base_name(file->path), ".so"),
            .viewer = viewer ? viewer->pid : 0,
            .since = viewer ? viewer->since : 0};
        asked->all[asked->count++] = file;
    }
    job->questions.lookup_at = now + fmin(PAUSE_STEP * job->questions.lookups++, LONGEST_PAUSE);
}

/* An image names the scripts in it, and a question about packages may have come before it. */
static void ask_again_about_packages(struct job *job, const struct job_file *executable)
{
    struct process *process;
    TAILQ_FOREACH (process, &job->processes, in_job)
        if (process->program && process->program->executable == executable) {
            process->interpreter.has_news = true;
            process_activate(process);
        }
}

void installation_question_end(struct job *job, const struct asked_files *asked,
                               const struct resolver_answer *answer, double now)
{
    for (size_t i = 0; i < asked->count; i++) {
        struct job_file *file = asked->all[i];
        const struct installed_file *found = answer ? &answer->installed[i] : NULL;
        if ((!found || found->was_early) && ++file->failed_lookups < MAX_FAILURES) {
            file->lookup_at =
                now + (found ? MIN_USE_SECONDS : FAILURE_PAUSE * (file->failed_lookups - 1));
            continue;
        }
        if (found && verdict_is_named(&found->verdict))
            file->installed = xcopy(found, 1, sizeof *found);
        if (file->installed && file->installed->image.application.label[0])
            ask_again_about_packages(job, file);
        file->lookup = LOOKUP_DONE;
        job->programs.files.open_lookups--;
    }
}
