#include "agent/jobs/processes.h"

#include <math.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/os/procfs.h"

static const double MIN_READING = 0.01, MAX_READING = 5, SHARE_OF_AGE = 0.1;
static const double BUSY_SECONDS = 0.05, LASTING_SECONDS = 0.5;

/* Each sleeper beyond these few adds to the shortest interval, so that all of the node's sleepers
 * together are read about 500 times a second. A job that has few of them is not slowed by its
 * neighbours. Nor is a task, because no parent would tell what it has used at last. */
enum { FEW_SLEEPERS = 64, FEW_SLEEPERS_OF_JOB = 16 };
static const double INTERVAL_PER_SLEEPER = 0.002;

/* The job's sample reads all sleepers, and comes first if it has its usual interval. */
static const double WAIT_FOR_SAMPLE = 1;

/* A check of a parent looks at all of the job's processes. So each sleeper adds to the estimated
 * CPU time that is worth a check. */
static const double CHECK_SECONDS_PER_SLEEPER = 0.001;

struct process *processes_find(const struct processes *processes, pid_t pid)
{
    struct process *process;
    LIST_FOREACH (process, &processes->buckets[(unsigned)pid % PROCESS_BUCKETS], in_bucket)
        if (process->pid == pid)
            return process;
    return NULL;
}

static struct process *add_process(struct processes *processes, struct job *job, pid_t pid,
                                   double time)
{
    struct process *process = processes_find(processes, pid);
    if (process)
        processes_remove(processes, process);
    process = xcalloc(1, sizeof *process);
    process->job = job;
    process->pid = pid;
    process->started_at = process->since = process->read_at = time;
    process->number = processes->added++;
    process->rate = process->used = -1;
    process->reply = -1;
    process->reaped = clock_getcpuclockid(pid, &process->clock) != 0;
    LIST_INSERT_HEAD(&processes->buckets[(unsigned)pid % PROCESS_BUCKETS], process, in_bucket);
    TAILQ_INSERT_TAIL(&job->processes, process, in_job);
    TAILQ_INSERT_TAIL(&job->active, process, in_active);
    return process;
}

struct process *processes_add_task(struct processes *processes, struct job *job, pid_t pid,
                                   double time)
{
    processes->tasks_added++;
    job->last_task = processes->added;
    return add_process(processes, job, pid, time);
}

struct process *processes_add_child(struct processes *processes, struct process *parent, pid_t pid,
                                    double time)
{
    struct process *child = add_process(processes, parent->job, pid, time);
    child->parent = parent->pid;
    child->program = parent->program;
    child->interpreter = (struct interpreter_state){.execution = parent->interpreter.execution,
                                                    .packages = parent->interpreter.packages,
                                                    .has_news = parent->interpreter.has_news};
    const struct code_map *map = &parent->code_map;
    child->code_map = parent->job->code.ranges + map->count <= MAX_CODE_RANGES_OF_JOB
                          ? code_map_copy(map)
                          : (struct code_map){.has_gaps = true, .is_64_bit = map->is_64_bit};
    parent->job->code.ranges += child->code_map.count;
    parent->has_children = true;
    process_wake(parent);
    return child;
}

/* What it has done so far moves with it: the start-up of a PyTorch job is PyTorch's too. */
static void move_to(struct process *process, struct job_program *program)
{
    if (program != process->program)
        program_move(process->program, program, process->program_seconds, process->executed);
    process->program = program;
}

void process_set_packages(struct process *process, const struct process_packages *packages)
{
    process->interpreter.packages = packages;
    if (process->program)
        move_to(process,
                programs_add_packages(&process->job->programs, process->program, packages));
}

/* The answer to a question about the process may still come. */
static void leave_program(struct process *process)
{
    struct asked_process *asked = &process->job->questions.asked;
    if (asked->pid == process->pid && asked->execution == process->interpreter.execution)
        *asked = (struct asked_process){asked->pid, asked->execution, process->program,
                                        process->program_seconds, process->executed};
    process->interpreter = (struct interpreter_state){0};
}

static void charge(struct process *process, double seconds)
{
    /* It leaves its packages with each library. A leaf for each of those would be wasted. */
    process_set_packages(process, process->interpreter.packages);
    process->charged += fmax(0, seconds);
    process->program_seconds += fmax(0, seconds);
    if (process->program)
        program_charge(process->program, fmax(0, seconds));
}

/* An interpreter whose turn never came counts as its like did. */
static void compare_with_others(struct process *process)
{
    const struct interpreter_state *state = &process->interpreter;
    if (!process->program || !process->executed)
        return;
    process_set_packages(process, state->packages);
    if (state->is_answered)
        programs_add_sample(&process->job->programs, process->program);
    else if (!state->packages &&
             fmax(process->exited, process->read_at) >= process->since + FIRST_QUESTION_AGE)
        process_set_packages(process, program_usual_packages(process->program));
}

static void free_code_map(struct process *process)
{
    process->job->code.ranges -= process->code_map.count;
    code_map_free(&process->code_map);
}

static struct process *parent_in_job(const struct processes *processes,
                                     const struct process *process)
{
    struct process *parent = processes_find(processes, process->parent);
    return parent && parent->job == process->job ? parent : NULL;
}

void process_end_readings(const struct processes *processes, struct process *process)
{
    struct process *parent = parent_in_job(processes, process);
    readings_end(&process->readings, parent ? &parent->readings : NULL);
    process->readings = (struct process_readings){0};
}

void processes_remove(struct processes *processes, struct process *process)
{
    compare_with_others(process);
    double presumed_rate = process->has_children ? 0 : 1;
    double estimated = fmax(0, (process->exited - process->read_at) *
                                   (process->rate < 0 ? presumed_rate : process->rate));
    charge(process, estimated);
    if (process->program)
        process->program->estimated_seconds += estimated;
    leave_program(process);
    struct process *parent = parent_in_job(processes, process);
    if (parent) {
        child_time_add(&parent->child_time, &process->child_time, process->charged, estimated);
        process_activate(parent);
    }
    process_end_readings(processes, process);
    close_descriptor(&process->reply);
    free_code_map(process);
    process_wake(process);
    LIST_REMOVE(process, in_bucket);
    TAILQ_REMOVE(&process->job->active, process, in_active);
    TAILQ_REMOVE(&process->job->processes, process, in_job);
    free(process);
}

struct lineage process_lineage(const struct processes *processes, const struct process *process)
{
    struct lineage lineage = {{{process->pid, ""}}};
    for (size_t i = 1; i < COUNT(lineage.line) && process; i++) {
        lineage.line[i].pid = process->parent ? process->parent : process->stepd;
        if (!process->parent)
            SET_TEXT(lineage.line[i].executable, "slurmstepd");
        const struct process *parent = processes_find(processes, process->parent);
        process = parent && parent->job == process->job && parent->started_at <= process->started_at
                      ? parent
                      : NULL;
        if (process && process->program)
            SET_TEXT(lineage.line[i].executable, process->program->executable->path);
    }
    return lineage;
}

/* The verdict may come when the process and its parents are long gone. */
static void record_first_user(const struct processes *processes, const struct process *process,
                              struct job_file *file)
{
    if (file->first_user || file->is_examined)
        return;
    struct lineage lineage = process_lineage(processes, process);
    file->first_user = xcopy(&lineage, 1, sizeof lineage);
}

/* The process that has had it longest is the best. */
static void record_use(const struct processes *processes, struct job_file *file,
                       struct file_use use)
{
    const struct process *earlier = processes_find(processes, file->use.pid);
    file->resumptions = 0;
    file->read_at = file->use.pid ? file->read_at : 0;
    if (!earlier || earlier->pid == use.pid || earlier->reaped || earlier->exited > 0 ||
        earlier->since > file->use.since)
        file->use = use;
}

void process_runs(const struct processes *processes, struct process *process, struct job_file *file)
{
    process->program = programs_of_executable(&process->job->programs, file);
    process->program_seconds = 0;
    process->executed = true;
    process->interpreter = (struct interpreter_state){
        .execution = ++process->job->programs.executions, .has_news = true};
    if (!file)
        return;
    process->program->executions++;
    record_first_user(processes, process, file);
    record_use(processes, file, (struct file_use){.pid = process->pid, .since = process->since});
    job_file_runs_in(file, process->pid, process->since);
}

bool process_is_busy(const struct process *process)
{
    return process->charged >= BUSY_SECONDS || process->read_at - process->since >= LASTING_SECONDS;
}

bool process_uses(const struct process *process, struct job_file *file, double seconds)
{
    double since = file->is_library ? fmax(process->since, process->loaded_at) : process->since;
    if (process->reaped || process->exited > 0 || monotonic_now() < since + seconds ||
        !program_has_file(process->program, file))
        return false;
    if (file->use.pid != process->pid)
        file->use = (struct file_use){.pid = process->pid, .since = since};
    return true;
}

void process_loads(const struct processes *processes, struct process *process,
                   const struct seen_file *library, uint64_t start, uint64_t end)
{
    struct job_program *before = process->program;
    if (!before || library->id.inode == before->executable->id.inode)
        return;
    struct job_programs *programs = &process->job->programs;
    struct job_file *file = job_files_find(&programs->files, &library->id, true);
    file = file ? file : job_files_add(&programs->files, library, true, false);
    if (!file)
        return;
    record_first_user(processes, process, file);
    if (program_has_file(before, file))
        return;
    record_use(processes, file, (struct file_use){process->pid, 0, start, end, library->time});
    process->loaded_at = library->time;
    process->interpreter.has_news = true;
    move_to(process, programs_add_library(programs, before, file));
}

void process_maps_code(struct process *process, const struct seen_file *seen, uint64_t start,
                       uint64_t end)
{
    struct code_range range = {start, end, code_mapping_of_path(seen->path), NULL};
    const struct job_program *program = process->program;
    if (program && seen->id.inode && same_inode(seen->id.inode, program->executable->id.inode))
        range.mapping = MAPPING_EXECUTABLE;
    else if (range.mapping == MAPPING_LIBRARY)
        range.library = job_files_find(&process->job->programs.files, &seen->id, true);
    size_t others = process->job->code.ranges - process->code_map.count;
    if (process->job->code.ranges < MAX_CODE_RANGES_OF_JOB)
        code_map_add(&process->code_map, range);
    else
        process->code_map.has_gaps = true;
    process->job->code.ranges = others + process->code_map.count;
}

void process_execs(struct process *process, double time)
{
    charge(process, (time - process->read_at) * fmax(0, process->rate));
    leave_program(process);
    process->program = NULL;
    process->since = time;
    process->read_at = fmax(time, process->read_at);
    process->rate = -1;
    process->has_children = false;
    process->virtual_size = 0;
    free_code_map(process);
}

double process_due_at(const struct process *process)
{
    double interval = (process->read_at - process->since) * SHARE_OF_AGE;
    if (process->exited > 0)
        return process->read_at;
    if (interval < MIN_READING)
        return process->read_at + MIN_READING;
    size_t sleepers = process->job->sleepers.on_node;
    if (process->is_asleep && sleepers > FEW_SLEEPERS && process->parent &&
        process->job->sleepers.count > FEW_SLEEPERS_OF_JOB)
        interval = fmax(interval, (double)(sleepers - FEW_SLEEPERS) * INTERVAL_PER_SLEEPER);
    if (process->is_asleep && interval >= MAX_READING)
        return process->read_at + MAX_READING + WAIT_FOR_SAMPLE;
    /* On a common beat, so that one wake-up serves many processes. */
    double beat = MAX_READING / exp2(fmax(0, ceil(log2(MAX_READING / interval))));
    return (floor(process->read_at / beat) + 1) * beat;
}

void process_read_clock(struct process *process, double now)
{
    struct timespec used;
    process->reaped = process->reaped || clock_gettime(process->clock, &used) < 0;
    bool has_run = process->reaped || seconds_of(used) != process->used;
    if (has_run)
        process_wake(process);
    if (process->reaped)
        return;
    process->used = seconds_of(used);
    double gain = process->used - process->charged;
    /* A reading that follows the last one closely says little of the rate. */
    if (process->rate < 0 || now - process->read_at >= MIN_READING / 2)
        process->rate =
            fmax(0, gain) / fmax(now - process->read_at, process->rate < 0 ? MIN_READING : 0);
    process->read_at = now;
    /* If it has exited, this reading was exact, and nothing is left to estimate. */
    process->exited = 0;
    charge(process, gain);
    if (process->program && now - process->since >= LASTING_SECONDS)
        process->program->executable->is_long_running = true;
    if (!has_run && !process->is_asleep && process->rate == 0 &&
        now - process->since >= LASTING_SECONDS) {
        process->is_asleep = true;
        process->job->sleepers.count++;
    }
}

bool process_sleeps_on(struct process *process, double now)
{
    struct timespec used;
    if (process->is_asleep && clock_gettime(process->clock, &used) == 0 &&
        seconds_of(used) == process->used)
        process->read_at = now;
    else
        process_wake(process);
    return process->is_asleep;
}

bool process_is_unchanged(const struct process *process, double now)
{
    return process->is_asleep && process->read_at >= now;
}

void process_activate(struct process *process)
{
    if (!process->is_parked)
        return;
    process->is_parked = false;
    process->job->sleepers.parked--;
    TAILQ_INSERT_TAIL(&process->job->active, process, in_active);
}

void process_wake(struct process *process)
{
    process_activate(process);
    process->job->changes++;
    process->job->sleepers.count -= process->is_asleep;
    process->is_asleep = false;
    process->facts = (struct process_facts){0};
}

void process_park(struct process *process)
{
    const struct interpreter_state *state = &process->interpreter;
    if (!process->is_asleep || process->is_parked || process->reply >= 0 ||
        (process->program && (state->has_news || state->repeat_at > 0)))
        return;
    struct sleepers *sleepers = &process->job->sleepers;
    sleepers->due = fmin(sleepers->parked++ ? sleepers->due : INFINITY, process_due_at(process));
    process->is_parked = true;
    TAILQ_REMOVE(&process->job->active, process, in_active);
}

void process_check_children(struct process *process)
{
    uint64_t fields[PROC_FIELDS];
    if (!child_time_is_due(&process->child_time) || process->reaped ||
        process->child_time.estimated <
            (double)process->job->sleepers.count * CHECK_SECONDS_PER_SLEEPER ||
        !proc_stat_of(process->pid, fields))
        return;
    /* The kernel counts a child as soon as it is reaped, which may be before we know of that. */
    const struct process *child;
    TAILQ_FOREACH (child, &process->job->processes, in_job)
        if (child->parent == process->pid && (process_is_busy(child) || child->has_children) &&
            clock_gettime(child->clock, &(struct timespec){0}) < 0)
            return;
    double ticks = (double)(fields[PROC_CHILD_USER_TICKS] + fields[PROC_CHILD_SYSTEM_TICKS]);
    child_time_check(&process->child_time, ticks / (double)sysconf(_SC_CLK_TCK),
                     &process->job->programs.estimates);
}
