#include "agent/walk.h"

#include <fcntl.h>
#include <string.h>
#include <sys/sysmacros.h>

#include "agent/procfs.h"
#include "common/base/alloc.h"

/* PF_FORKNOEXEC: such a process runs what its parent ran, which for a task is still slurmstepd. */
enum { FORKED_WITHOUT_EXEC = 0x40 };

struct stranger {
    pid_t pid;
    ino_t inode; /* of its directory, which a new process with the same pid doesn't share */
    pid_t parent, group;
};

int open_executable_of(pid_t pid)
{
    return open(path_of("/proc/%d/exe", pid).text, O_PATH | O_CLOEXEC);
}

/* START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH */
static void take_mapping(struct process *process, char *line, double now)
{
    uint64_t start = strtoull(line, &line, 16), end = strtoull(line + 1, &line, 16);
    if (strlen(line) < strlen(" r-xp ") || line[3] != 'x')
        return;
    strtoull(line + strlen(" r-xp "), &line, 16);
    unsigned major = (unsigned)strtoul(line, &line, 16),
             minor = (unsigned)strtoul(line + 1, &line, 16);
    uint64_t inode = strtoull(line, &line, 10);
    line[strcspn(line, "\n")] = '\0';
    struct sighting sighting = {{makedev(major, minor), inode, 0}, line + strspn(line, " "), now};
    if (inode)
        process_loads(process, &sighting, start, end);
}

static void read_mappings(struct process *process, double now)
{
    AUTO_FCLOSE FILE *maps = fopen(path_of("/proc/%d/maps", process->pid).text, "re");
    AUTO_FREE char *line = NULL;
    size_t size = 0;
    while (maps && getline(&line, &size, maps) > 0)
        take_mapping(process, line, now);
}

void walk_inspect(struct process *process, double now)
{
    uint64_t fields[PROC_FIELDS];
    if (!proc_stat_of(process->pid, fields) || (fields[PROC_FLAGS] & FORKED_WITHOUT_EXEC))
        return;
    struct program *program =
        programs_add_handle(&process->job->programs, open_executable_of(process->pid), 0);
    if (!program)
        return;
    if (!process->executed || !process->program ||
        process->program->executable != program->executable) {
        process_execs(process, process->rate < 0 ? process->read_at : now);
        process_runs(process, program);
    }
    if (fields[PROC_VIRTUAL_SIZE] != process->virtual_size)
        read_mappings(process, now);
    process->virtual_size = fields[PROC_VIRTUAL_SIZE];
}

static long newest_pid(void)
{
    struct proc_text text;
    AUTO_CLOSE int fd = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
    const char *last = proc_read(fd, &text) ? strrchr(text.text, ' ') : NULL;
    return last ? strtol(last, NULL, 10) : 0;
}

static int by_pid(const void *a, const void *b)
{
    return ((const struct stranger *)a)->pid - ((const struct stranger *)b)->pid;
}

static bool describe(const struct walk *walk, struct stranger *stranger)
{
    const struct stranger *known =
        walk->count ? bsearch(stranger, walk->strangers, walk->count, sizeof *known, by_pid) : NULL;
    if (known && known->inode == stranger->inode)
        return true;
    uint64_t fields[PROC_FIELDS];
    if (!proc_stat_of(stranger->pid, fields))
        return false;
    stranger->parent = (pid_t)fields[PROC_PARENT];
    stranger->group = (pid_t)fields[PROC_GROUP];
    return true;
}

/* Gives whether any was adopted, since a child's pid may be lower than its parent's. */
static bool adopt(struct walk *walk, struct processes *processes, double now)
{
    size_t kept = 0, before = walk->count;
    for (size_t i = 0; i < before; i++) {
        struct stranger stranger = walk->strangers[i];
        struct process *parent = processes_find(processes, stranger.parent);
        struct process *kin = parent ? parent : processes_find(processes, stranger.group);
        if (!kin) {
            walk->strangers[kept++] = stranger;
            continue;
        }
        struct process *child = processes_add_child(processes, kin, stranger.pid, now);
        child->parent = stranger.parent;
        walk_inspect(child, now);
        process_read_clock(child, now);
    }
    walk->count = kept;
    return kept < before;
}

void walk_find_processes(struct walk *walk, struct processes *processes, double now)
{
    long newest = newest_pid();
    DIR *proc = newest && newest == walk->newest_pid ? NULL : opendir("/proc");
    if (!proc)
        return;
    struct walk next = {.newest_pid = newest};
    for (const struct dirent *entry; (entry = readdir(proc));) {
        struct stranger stranger = {.pid = (pid_t)strtol(entry->d_name, NULL, 10),
                                    .inode = entry->d_ino};
        if (stranger.pid > 0 && !processes_find(processes, stranger.pid) &&
            describe(walk, &stranger))
            *APPEND(next.strangers, next.count) = stranger;
    }
    closedir(proc);
    walk_forget(walk);
    *walk = next;
    while (adopt(walk, processes, now))
        continue;
}

void walk_forget(struct walk *walk)
{
    free(walk->strangers);
    *walk = (struct walk){0};
}
