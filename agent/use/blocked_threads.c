#include "agent/use/blocked_threads.h"

#include <fcntl.h>
#include <string.h>

#include "common/base/scope.h"
#include "common/os/procfs.h"

/* These clients wait for their servers in a sleep that a signal can end, so the state is not D. */
static const char *const FILE_SYSTEM_WAITS[] = {
    "ptlrpc_",
    "ldlm_",
    "cl_sync_io",
    "osc_",
    "obd_",
    "mdc_",
    "ll_", /* Lustre */
    "rpc_",
    "nfs",   /* NFS */
    "cxi",   /* Storage Scale (GPFS) */
    "ceph_", /* CephFS */
    "request_wait_answer",
    "fuse_simple_",
    "__fuse_simple_", /* FUSE */
    "io_getevents",
    "read_events", /* asynchronous I/O */
};

bool thread_is_blocked(char state, const char *wchan)
{
    /* Lustre also sleeps in the state I, which adds nothing to the load average. */
    if (state != 'S')
        return state == 'R' || state == 'D' || state == 'I';
    for (size_t i = 0; i < COUNT(FILE_SYSTEM_WAITS); i++)
        if (strncmp(wchan, FILE_SYSTEM_WAITS[i], strlen(FILE_SYSTEM_WAITS[i])) == 0)
            return true;
    return false;
}

/* `directory` is the process's task/. */
static bool is_blocked(int directory, long thread, uint64_t fields[PROC_FIELDS])
{
    char name[32];
    snprintf(name, sizeof name, "%ld/stat", thread);
    AUTO_CLOSE int stat = openat(directory, name, O_RDONLY | O_CLOEXEC);
    if (!proc_read_stat(stat, fields))
        return false;
    snprintf(name, sizeof name, "%ld/wchan", thread);
    AUTO_CLOSE int wait = openat(directory, name, O_RDONLY | O_CLOEXEC);
    struct proc_text wchan;
    proc_read(wait, &wchan);
    return thread_is_blocked((char)fields[PROC_STATE], wchan.text);
}

bool process_is_blocked(pid_t pid, size_t *threads_left)
{
    uint64_t fields[PROC_FIELDS] = {0};
    AUTO_CLOSE int directory = proc_open(pid, "task");
    bool found = is_blocked(directory, pid, fields);
    DIR *threads =
        found || !*threads_left || fields[PROC_THREADS] == 1 ? NULL : fdopendir(directory);
    if (!threads)
        return found;
    take_descriptor(&directory);
    for (const struct dirent *entry; !found && *threads_left && (entry = readdir(threads));) {
        long thread = strtol(entry->d_name, NULL, 10);
        if (thread <= 0 || thread == pid)
            continue;
        --*threads_left;
        found = is_blocked(dirfd(threads), thread, fields);
    }
    closedir(threads);
    return found;
}
