#include "agent/watch/proc_scan.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>

#include "agent/watch/cgroup_adopt.h"
#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/os/procfs.h"

/* PF_FORKNOEXEC: such a process runs what its parent ran, which for a task is still slurmstepd. */
enum { FORKED_WITHOUT_EXEC = 0x40 };

/* sshd moves a new session into the job's control group once its user has logged in. */
static const double ADOPTABLE_SECONDS = 2;

/* A fork takes its pid a while before the process can be found. */
static const double FORK_SECONDS = 1;

/* Beyond the first two, any pid may be new. The listing also finds a fork that took even longer,
 * and a process that has chosen its pid. */
enum { MAX_NEW_PIDS = 2048 };
static const double MAX_SCAN_PAUSE = 1, LISTING_PAUSE = 60;

struct foreign_process {
    pid_t pid;
    bool is_described;
    ino_t inode; /* of its directory, which a new process with the same pid doesn't share; or 0 */
    pid_t parent, group;
    double young_until; /* Each scan looks at it until then. */
};

struct mapping_visit {
    const struct processes *processes;
    struct process *process;
    double now;
};

static void take_mapping(void *context, const struct mapping *mapping)
{
    const struct mapping_visit *visit = context;
    struct seen_file library = {{mapping->device, mapping->inode, 0}, mapping->path, visit->now};
    if (mapping->executable && mapping->inode)
        process_loads(visit->processes, visit->process, &library, mapping->start, mapping->end);
    if (mapping->executable)
        process_maps_code(visit->process, &library, mapping->start, mapping->end);
}

struct executable_search {
    struct path path;
    struct file_id id;
};

static void match_executable(void *context, const struct mapping *mapping)
{
    struct executable_search *search = context;
    if (mapping->executable && strcmp(mapping->path, search->path.text) == 0)
        search->id = (struct file_id){mapping->device, mapping->inode, 0};
}

/* Root may not look at a file on a user's own FUSE mount, but the maps give its inode. */
static struct job_file *executable_of(const struct process *process, double now)
{
    struct job_files *files = &process->job->programs.files;
    struct job_file *file = job_files_add_running(files, process->pid, 0, process_is_busy(process));
    struct path link = path_of("/proc/%d/exe", process->pid);
    struct executable_search search = {0};
    if (file || file_stamp_of_link(link.text, &(struct file_stamp){0}, NULL) || errno != EACCES ||
        readlink(link.text, search.path.text, sizeof search.path.text - 1) < 0)
        return file;
    if (process->program && strcmp(process->program->executable->path, search.path.text) == 0)
        return process->program->executable;
    proc_visit_mappings(process->pid, match_executable, &search);
    struct seen_file seen = {search.id, search.path.text, now};
    return search.id.inode ? job_files_add_mapped(files, seen, process_is_busy(process)) : NULL;
}

void proc_scan_inspect(const struct processes *processes, struct process *process, double now)
{
    uint64_t fields[PROC_FIELDS];
    if (!proc_stat_of(process->pid, fields))
        return;
    bool only_forked = fields[PROC_FLAGS] & FORKED_WITHOUT_EXEC;
    if (only_forked && !process->parent)
        return;
    struct job_file *file = executable_of(process, now);
    if (!file)
        return;
    bool is_same = process->program && process->program->executable == file;
    if (is_same && only_forked)
        return;
    if (!is_same || !process->executed) {
        process_wake(process);
        process_execs(process, process->rate < 0 ? process->read_at : now);
        process_runs(processes, process, file);
    }
    if (fields[PROC_VIRTUAL_SIZE] != process->virtual_size)
        proc_visit_mappings(process->pid, take_mapping,
                            &(struct mapping_visit){processes, process, now});
    process->virtual_size = fields[PROC_VIRTUAL_SIZE];
}

static long newest_pid(void)
{
    static int load = -1;
    load = load >= 0 ? load : open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
    struct proc_text text;
    const char *last = proc_read(load, &text) ? strrchr(text.text, ' ') : NULL;
    return last ? strtol(last, NULL, 10) : 0;
}

/* lxcfs makes up the file, and its number need not be the last pid. */
static bool is_newest_pid_exact(void)
{
    struct statfs status;
    return statfs("/proc/loadavg", &status) == 0 && status.f_type == PROC_SUPER_MAGIC;
}

/* Returns where the pid stands, or would stand. */
static size_t place_of(const struct proc_scan *scan, pid_t pid)
{
    size_t low = 0, high = scan->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (scan->foreign[middle].pid < pid)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct foreign_process new_candidate(pid_t pid, ino_t inode, double now)
{
    return (struct foreign_process){.pid = pid, .inode = inode, .young_until = now + FORK_SECONDS};
}

/* /proc lists its processes in the order of their pids. */
static bool list_processes(struct proc_scan *scan, const struct processes *processes, double now)
{
    DIR *proc = opendir("/proc");
    if (!proc)
        return false;
    struct foreign_process *listed = NULL;
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(proc));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid <= 0 || processes_find(processes, pid))
            continue;
        size_t at = place_of(scan, pid);
        bool is_known = at < scan->count && scan->foreign[at].pid == pid &&
                        scan->foreign[at].inode == entry->d_ino;
        *APPEND(listed, count) =
            is_known ? scan->foreign[at] : new_candidate(pid, entry->d_ino, now);
    }
    closedir(proc);
    free(scan->foreign);
    scan->foreign = listed;
    scan->count = count;
    scan->listed_at = now;
    return true;
}

/* They replace what is remembered of their earlier owners. */
static void add_new_pids(struct proc_scan *scan, pid_t first, pid_t last, double now)
{
    size_t from = place_of(scan, first), to = place_of(scan, last + 1), later = scan->count - to;
    size_t added = (size_t)last - (size_t)first + 1, count = from + added + later;
    while (scan->count < count)
        (void)APPEND(scan->foreign, scan->count);
    memmove(scan->foreign + from + added, scan->foreign + to, later * sizeof *scan->foreign);
    for (size_t i = 0; i < added; i++)
        scan->foreign[from + i] = new_candidate(first + (pid_t)i, 0, now);
    scan->count = count;
    scan->first_young = scan->first_young && scan->first_young < first ? scan->first_young : first;
}

/* A thread has a directory in /proc too, but no clock that another process can read. */
static bool is_process(pid_t pid)
{
    return clock_getcpuclockid(pid, &(clockid_t){0}) == 0;
}

static bool describe(struct foreign_process *candidate, double now)
{
    uint64_t fields[PROC_FIELDS];
    if (!is_process(candidate->pid) || !proc_stat_of(candidate->pid, fields))
        return false;
    double age = uptime_now() - (double)fields[PROC_START_TICKS] / (double)sysconf(_SC_CLK_TCK);
    candidate->is_described = true;
    candidate->parent = (pid_t)fields[PROC_PARENT];
    candidate->group = (pid_t)fields[PROC_GROUP];
    /* An old process gets one look at its control group. */
    candidate->young_until = age < ADOPTABLE_SECONDS ? now + ADOPTABLE_SECONDS : now;
    return true;
}

static struct process *add_if_related(const struct foreign_process *candidate,
                                      struct processes *processes, const struct job_list *jobs,
                                      double now)
{
    struct process *parent = processes_find(processes, candidate->parent);
    struct process *kin = parent ? parent : processes_find(processes, candidate->group);
    if (!kin)
        return now <= candidate->young_until ? adopt_by_cgroup(processes, jobs, candidate->pid, now)
                                             : NULL;
    struct process *child = processes_add_child(processes, kin, candidate->pid, now);
    child->parent = candidate->parent;
    return child;
}

/* Returns whether the candidate is to be remembered. */
static bool look_at(struct foreign_process *candidate, struct processes *processes,
                    const struct job_list *jobs, double now)
{
    /* A task counts as foreign from its fork until it announces itself. */
    if (processes_find(processes, candidate->pid))
        return false;
    if (!candidate->is_described && !describe(candidate, now))
        return now < candidate->young_until;
    if (now <= candidate->young_until && !is_process(candidate->pid))
        return false;
    struct process *process = add_if_related(candidate, processes, jobs, now);
    if (process) {
        proc_scan_inspect(processes, process, now);
        process_read_clock(process, now);
    }
    return !process;
}

/* An old process can become a job's only through a new task, or through another old one. Gives
 * whether any was added, since a child's pid may be lower than its parent's. */
static bool add_foreign_processes(struct proc_scan *scan, struct processes *processes,
                                  const struct job_list *jobs, bool with_old, double now)
{
    uint64_t added = processes->added;
    size_t kept = with_old ? 0 : place_of(scan, scan->first_young);
    scan->first_young = 0;
    for (struct foreign_process *at = scan->foreign + kept; at < scan->foreign + scan->count;
         at++) {
        bool is_old = at->is_described && now > at->young_until;
        if ((!is_old || with_old) && !look_at(at, processes, jobs, now))
            continue;
        if (!is_old && !scan->first_young)
            scan->first_young = at->pid;
        scan->foreign[kept++] = *at;
    }
    scan->count = kept;
    return processes->added > added;
}

/* Returns whether /proc was listed. */
static bool find_candidates(struct proc_scan *scan, const struct processes *processes, double now)
{
    long newest = newest_pid(), news = newest - scan->newest_pid;
    bool is_unclear = !newest || !scan->newest_pid || news < 0 || news > MAX_NEW_PIDS ||
                      (news > 0 && (now > scan->scanned_at + MAX_SCAN_PAUSE || !scan->is_exact));
    bool must_list = is_unclear || (scan->is_behind && now >= scan->listed_at + LISTING_PAUSE);
    scan->scanned_at = now;
    if (must_list && !list_processes(scan, processes, now))
        return false;
    if (must_list)
        scan->is_exact = is_newest_pid_exact();
    if (news > 0 && !is_unclear)
        add_new_pids(scan, (pid_t)scan->newest_pid + 1, (pid_t)newest, now);
    scan->is_behind = news != 0 || (scan->is_behind && !must_list);
    scan->newest_pid = newest;
    return must_list;
}

void proc_scan_find_processes(struct proc_scan *scan, struct processes *processes,
                              const struct job_list *jobs, double now)
{
    bool with_old = find_candidates(scan, processes, now);
    if (!with_old && !scan->first_young && scan->tasks_added == processes->tasks_added)
        return;
    do {
        with_old |= scan->tasks_added != processes->tasks_added;
        scan->tasks_added = processes->tasks_added;
    } while (add_foreign_processes(scan, processes, jobs, with_old, now));
}
