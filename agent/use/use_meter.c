#include "agent/use/use_meter.h"

#include <math.h>
#include <string.h>

#include "agent/jobs/processes.h"
#include "agent/use/blocked_threads.h"
#include "agent/use/cgroup_memory.h"
#include "agent/use/tcp_traffic.h"
#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/os/backoff.h"
#include "common/use/job_use.h"

/* The schedule comes by every 6 s at the latest, and a new agent starts within this time too. */
static const double MAX_PAUSE = 10;
static const struct backoff CLOSER_LOOKS = {.shortest = 0, .longest = 60, .factor = 0.02};
/* Counters grow in steps, so a little may always be added to what the limits of idleness allow. */
static const double CPU_STEP = 0.03, IO_STEP = 65536;
/* Only a flow far above the limit of idleness moves more than this. */
static const double MAX_TCP_BYTES_PER_CPU_SECOND = 1e9;
enum { MAX_THREADS = 1024 };
/* Until one is found blocked, each thread that was looked at puts off the next look by this share
 * of an interval. */
static const double PAUSE_PER_THREAD = 0.005;

/* Goes on from what an earlier agent has saved, or else from the prolog. */
static void begin(struct job *job, double now)
{
    struct use_meter *meter = &job->use;
    struct node_use *use = &meter->counted;
    *use = job->earlier.use;
    use->original = NULL;
    meter->advanced_at = now;
    bool was_saved = use->saved_at > 0;
    double since = was_saved ? use->saved_at : job->prolog_at;
    /* After a reboot, or an agent that saved no use, nothing says how much is missing. */
    meter->is_lost = job->prolog_at == 0 || (!was_saved && job->earlier.first_task > 0);
    double end = job->ended_name[0] ? spool_parse_name(job->ended_name).ended : wall_now();
    double gap = fmax(0, end - since);
    use->seconds += gap;
    use->task_seconds += use->task_seconds > 0 ? gap : 0;
    /* Tasks wait in the socket while an agent starts, but one that has died has lost its count. */
    use->unseen_seconds += was_saved || gap > MAX_PAUSE ? gap : 0;
}

void use_meter_advance(struct job *job, double now)
{
    struct use_meter *meter = &job->use;
    struct node_use *use = &meter->counted;
    if (meter->advanced_at == 0)
        begin(job, now);
    now = job->ended_name[0] ? fmin(now, job->ended_at) : now;
    double pause = fmax(0, now - meter->advanced_at);
    meter->advanced_at += pause;
    use->saved_at = meter->is_lost ? 0 : wall_now();
    if (!job->suspension.is_suspended) {
        use->seconds += pause;
        use->task_seconds += meter->has_had_task ? pause : 0;
        use->unseen_seconds += meter->has_had_task && pause > MAX_PAUSE ? pause : 0;
    }
    meter->has_had_task = job->first_task > 0;
}

static bool has_gpu_driver(const struct job_files *files)
{
    static const char *const DRIVERS[] = {"libcuda.so", "libhsa-runtime64.so", "libze_loader.so"};
    for (size_t i = 0; i < files->count; i++)
        for (size_t d = 0; files->all[i]->is_library && d < COUNT(DRIVERS); d++)
            if (strncmp(base_name(files->all[i]->path), DRIVERS[d], strlen(DRIVERS[d])) == 0)
                return true;
    return false;
}

/* A thread that only waits must run before it can be blocked. */
static bool has_blocked_thread(struct job *job, size_t *threads_left, double now)
{
    struct process *process;
    TAILQ_FOREACH (process, &job->processes, in_job) {
        if (process->reaped || (process_is_unchanged(process, now) && process->facts.only_waits))
            continue;
        if (process_is_blocked(process->pid, threads_left))
            return true;
        process->facts.only_waits = true;
    }
    return false;
}

/* Unlike the ticks in /proc, these clocks show a single wake-up. */
static double sum_of_cpu_clocks(const struct job *job, double now)
{
    double sum = 0;
    const struct process *process;
    struct timespec used;
    TAILQ_FOREACH (process, &job->processes, in_job) {
        if (process_is_unchanged(process, now))
            sum += process->used;
        else if (!process->reaped && clock_gettime(process->clock, &used) == 0)
            sum += seconds_of(used);
    }
    return sum;
}

/* The traffic may be that of the user's other jobs, so it counts only as far as this job's
 * processes have had the CPU time to move it. */
static void add_tcp_traffic(struct job *job, double now)
{
    struct use_meter *meter = &job->use;
    double clocks = sum_of_cpu_clocks(job, now);
    double most = MAX_TCP_BYTES_PER_CPU_SECOND * fmax(0, clocks - meter->cpu_clocks);
    meter->cpu_clocks = clocks;
    /* Where Slurm runs as the job's user, its own daemons talk over the loopback. */
    uint64_t before = meter->tcp_bytes;
    bool had_count = meter->has_tcp_bytes;
    meter->has_tcp_bytes = tcp_traffic_of(job->user.uid, job->user.uid != geteuid(),
                                          job->sampler.interval, &meter->tcp_bytes);
    if (had_count && meter->tcp_bytes > before)
        meter->counted.io_bytes += (uint64_t)fmin((double)(meter->tcp_bytes - before), most);
}

static void look_closer(struct job *job, double now)
{
    struct use_meter *meter = &job->use;
    struct node_use *use = &meter->counted;
    use->has_gpu_driver = use->has_gpu_driver || has_gpu_driver(&job->programs.files);
    bool has_run = meter->look_changes != job->changes;
    meter->look_changes = job->changes;
    size_t threads_left = MAX_THREADS;
    if (has_run || meter->is_blocked || job->sleepers.on_node <= MAX_ALWAYS_READ)
        meter->is_blocked = has_blocked_thread(job, &threads_left, now);
    /* An answer holds until the next look, so a pause that went by it would favour one of them. */
    meter->was_ever_blocked |= meter->is_blocked;
    double pause = meter->was_ever_blocked ? 0
                                           : PAUSE_PER_THREAD * job->sampler.interval *
                                                 (double)(MAX_THREADS - threads_left);
    pause = fmin(pause, CLOSER_LOOKS.longest);
    meter->closer_look_at = now + fmax(pause, backoff_pause(CLOSER_LOOKS, use->task_seconds));
    if (has_run || !meter->has_tcp_bytes)
        add_tcp_traffic(job, now);
}

static bool is_quiet(double cpu_seconds, uint64_t io_bytes, double seconds)
{
    return cpu_seconds <= MAX_IDLE_CPU * seconds + CPU_STEP &&
           (double)io_bytes <= MAX_IDLE_IO * seconds + IO_STEP;
}

static void extend_start_up(struct node_use *use)
{
    double since = use->task_seconds - use->start_up_seconds;
    if (use->task_seconds > MAX_START_UP_SECONDS ||
        (is_quiet(use->cpu_seconds - use->start_up_cpu_seconds, use->io_bytes, since) &&
         use->blocked_seconds <= MAX_IDLE_BLOCKED * since))
        return;
    use->start_up_seconds = use->task_seconds;
    use->start_up_cpu_seconds = use->cpu_seconds;
    use->io_bytes = 0;
    use->blocked_seconds = 0;
}

static void add_memory(struct node_use *use, const struct sample_gains *gains,
                       const struct cgroup *cgroup)
{
    uint64_t bytes = gains->anonymous_bytes + gains->shared_bytes;
    /* Processes that were forked from one another each count the pages that they have in common. */
    uint64_t by_cgroup = bytes > use->peak_memory_bytes ? cgroup_memory_bytes("", cgroup) : 0;
    bytes = by_cgroup && by_cgroup < bytes ? by_cgroup : bytes;
    use->peak_memory_bytes = bytes > use->peak_memory_bytes ? bytes : use->peak_memory_bytes;
}

void use_meter_add_sample(struct job *job, double now)
{
    struct use_meter *meter = &job->use;
    struct node_use *use = &meter->counted;
    const struct sample_gains *gains = &job->sampler.gains;
    double seconds = use->samples ? use->seconds - use->sampled_seconds : 0;
    use->samples++;
    use->sampled_seconds = use->seconds;
    if (meter->memory_changes != job->changes || use->samples == 1)
        add_memory(use, gains, &job->cgroup);
    meter->memory_changes = job->changes;
    /* These gains are the processes' whole past. */
    if (job->sampler.is_resumed)
        return;
    use->cpu_seconds += gains->cpu_seconds;
    use->io_bytes += gains->io_bytes;
    if (seconds > 0 && is_quiet(gains->cpu_seconds, gains->io_bytes, seconds)) {
        if (now >= meter->closer_look_at)
            look_closer(job, now);
        use->blocked_seconds += meter->is_blocked || gains->lacks_io ? seconds : 0;
    }
    extend_start_up(use);
}

static bool have_word_in_common(const char *list, const char *other)
{
    struct path padded = path_of(",%s,", other);
    for (size_t length; (length = strcspn(list, ",")); list += length + (list[length] != 0))
        if (strstr(padded.text, path_of(",%.*s,", (int)length, list).text))
            return true;
    return false;
}

void use_meter_find_shared_gpus(struct job *job, const char *gpus, const struct job_list *jobs)
{
    struct job *other;
    TAILQ_FOREACH (other, jobs, link) {
        if (other == job || other->ended_name[0])
            continue;
        struct origin origin = job_origin(other);
        if (have_word_in_common(gpus, origin.gpus))
            job->use.counted.shares_gpus = other->use.counted.shares_gpus = true;
    }
}
