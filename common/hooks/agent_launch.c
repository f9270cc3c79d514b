#include "common/hooks/agent_launch.h"

#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include "common/base/clock.h"
#include "common/base/scope.h"
#include "common/hooks/agent_unit.h"
#include "common/os/cgroup.h"
#include "common/os/install_paths.h"
#include "common/os/procfs.h"

static const double START_WAIT = 2;

static bool agent_runs(const struct node *node)
{
    AUTO_CLOSE int fd = open(node_path(node, AGENT_PID).text, O_RDONLY | O_CLOEXEC);
    struct flock lock = {.l_type = F_WRLCK};
    return fd >= 0 && fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* /run/systemd alone would mislead: a cluster in namespaces of its own sees the host's. */
static bool under_systemd(void)
{
    struct proc_text name;
    return geteuid() == 0 && proc_read_of(1, "comm", &name) && strcmp(name.text, "systemd\n") == 0;
}

/* The outermost slurmd or slurmstepd above this process, or 0. */
static pid_t slurm_ancestor(void)
{
    enum { MAX_ANCESTORS = 32 };
    pid_t found = 0, pid = getppid();
    struct proc_text name;
    uint64_t fields[PROC_FIELDS];
    for (int i = 0;
         i < MAX_ANCESTORS && proc_read_of(pid, "comm", &name) && proc_stat_of(pid, fields); i++) {
        if (strcmp(name.text, "slurmd\n") == 0 || strcmp(name.text, "slurmstepd\n") == 0)
            found = pid;
        pid = (pid_t)fields[PROC_PARENT];
    }
    return found;
}

/* With job_container/tmpfs, slurmd runs a hook in the job's mount namespace if that still exists.
 * An agent born there would keep the job's mounts for ever, and take its /tmp for the node's. */
static void join_slurmds_mounts(void)
{
    AUTO_CLOSE int theirs =
        open(path_of("/proc/%d/ns/mnt", slurm_ancestor()).text, O_RDONLY | O_CLOEXEC);
    struct stat ours, wanted;
    if (fstat(theirs, &wanted) == 0 && stat("/proc/self/ns/mnt", &ours) == 0 &&
        ours.st_ino != wanted.st_ino)
        setns(theirs, CLONE_NEWNS);
}

static int await_success(pid_t child, const char *program, struct error *err)
{
    for (double deadline = monotonic_now() + START_WAIT; monotonic_now() < deadline; usleep(1000)) {
        int status = 0;
        if (waitpid(child, &status, WNOHANG) != 0)
            return status == 0 ? 0 : fail(err, "%s failed; see jobident.log in state_dir", program);
    }
    return 0;
}

static int run(char *const argv[], char *const environment[], struct error *err)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    errno = posix_spawn(&child, argv[0], &files, &attributes, argv, environment);
    int result = errno ? fail(err, "%s: %m", argv[0]) : 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return result < 0 ? -1 : await_success(child, argv[0], err);
}

static int start_agent(const struct node *node, bool may_be_our_child, struct error *err)
{
    struct path program = installed_program("jobident-agent");
    join_slurmds_mounts();
    if (check_trusted(program.text, err) < 0)
        return -1;
    char *command[] = {program.text, (char *)node->state_dir.text, (char *)node->name, NULL};
    /* The job's variables stay behind: libslurm needs only this one. */
    const char *slurm_conf = getenv("SLURM_CONF");
    struct path variable = path_of("SLURM_CONF=%s", slurm_conf ? slurm_conf : "");
    char *environment[] = {slurm_conf ? variable.text : NULL, NULL};

    /* In slurmd's cgroup, the agent would be killed when slurmd stops, or keep it from restarting.
     */
    for (int attempt = under_systemd() ? 0 : UNIT_ATTEMPTS; attempt < UNIT_ATTEMPTS; attempt++) {
        struct unit_command unit;
        agent_unit_command(&unit, attempt, command, environment[0]);
        if (run(unit.argv, environment, err) == 0 || agent_runs(node))
            return 0;
    }
    if (!may_be_our_child)
        return fail(err, "a step can start the agent only through systemd, so it starts when a job "
                         "ends, and that job gets none:no-data");
    return run(command, environment, err);
}

int agent_ensure(const struct node *node, struct error *err)
{
    return agent_runs(node) ? 0 : start_agent(node, true, err);
}

/* A child would be killed with the job's control group, or keep the job's mounts for ever. */
static bool is_inside_job(uint32_t job)
{
    struct proc_text memberships;
    struct stat ours, first;
    return !proc_read_file("/proc/self/cgroup", &memberships) ||
           cgroup_of_job(memberships.text, job).line[0] || stat("/proc/self/ns/mnt", &ours) < 0 ||
           stat("/proc/1/ns/mnt", &first) < 0 || ours.st_ino != first.st_ino;
}

int agent_ensure_from_step(const struct node *node, uint32_t job, struct error *err)
{
    return agent_runs(node) ? 0 : start_agent(node, !is_inside_job(job), err);
}

static struct path host_prefix(void)
{
    struct utsname host = {.nodename = ""};
    uname(&host);
    return path_of("%s ", host.nodename);
}

int agent_record_host(const struct node *node, struct error *err)
{
    struct path note = path_of("%s%s", host_prefix().text, node->name);
    struct path owner = node_path(node, NODE_OWNER);
    AUTO_FREE char *old = read_file(owner.text, PATH_MAX, NULL, err);
    if (old && strcmp(old, note.text) == 0)
        return 0;
    mknod(node_path(node, FRESH_MARK).text, S_IFREG | 0600, 0);
    return replace_file_unsynced(owner.text, note.text, strlen(note.text), 0600, err);
}

int agents_resume(const struct settings *settings, struct error *err)
{
    AUTO(globfree) glob_t notes = {0};
    glob(path_of("%s/" NODE_OWNER, for_node(&settings->state_dir, "*").text).text, 0, NULL, &notes);
    struct path host = host_prefix();
    for (size_t i = 0; i < notes.gl_pathc; i++) {
        AUTO_FREE char *note = read_file(notes.gl_pathv[i], PATH_MAX, NULL, err);
        if (!note || strncmp(note, host.text, strlen(host.text)) != 0)
            continue;
        struct node node;
        snprintf(node.name, sizeof node.name, "%s", note + strlen(host.text));
        node.state_dir = for_node(&settings->state_dir, node.name);
        if (node_prepare(&node, err) < 0 || agent_ensure(&node, err) < 0)
            return -1;
    }
    return 0;
}
