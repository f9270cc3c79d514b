#include "agent/resolve/package_questions.h"

#include <math.h>

#include "common/base/text.h"

static const double SHORTEST_PAUSE = 0.1, LONGEST_PAUSE = 60, SHARE_OF_AGE = 0.5;
static const double BURST = 32, QUESTIONS_PER_SECOND = 2;

/* A process that has used this much CPU time since its last question has earned one. */
static const double EARNING_SECONDS = 2;

/* A job waits this many times as long as its questions took of a CPU. The resolver and its worker
 * are ended before they have used MAX_COST seconds. */
static const double COST_RATIO = 20, MAX_COST = 10;

/* Java opens its jars, and Julia most packages, without loading a library. */
static const double REPEAT_AGES[] = {1, 10};
enum { MAX_FAILURES = 3 };

/* A short process cannot wait for the verdict on its executable. The answer counts only if that
 * verdict agrees. */
static enum catalogue_list language_by_name(const char *path)
{
    char name[LABEL_SIZE];
    SET_TEXT(name, strcmp(base_name(path), "R") == 0 ? "r" : base_name(path));
    name[strcspn(name, "0123456789")] = '\0';
    return script_language_of(name);
}

static bool awaits_verdicts(const struct job_program *program)
{
    for (; program; program = program->parent)
        if (!program->file->is_examined || program->file->is_postponed ||
            program->file->lookup != LOOKUP_DONE)
            return true;
    return false;
}

static enum catalogue_list language_of(const struct node *node, const struct job_program *program)
{
    struct verdict verdict = program_verdict(program, node->settings.min_confidence);
    enum catalogue_list language = script_language_of(verdict.label);
    return language == CATALOGUE_LISTS && awaits_verdicts(program)
               ? language_by_name(program->executable->path)
               : language;
}

static bool has_earned_question(const struct process *process)
{
    double price = fmax(EARNING_SECONDS, COST_RATIO * process->job->questions.last_cost);
    return process->program_seconds >= process->interpreter.asked_seconds + price;
}

static double due_at(const struct process *process)
{
    const struct interpreter_state *state = &process->interpreter;
    if (!process->program || process->reaped || process->exited > 0)
        return INFINITY;
    double due =
        state->has_news ? fmax(process->since + FIRST_QUESTION_AGE, state->pause_until) : INFINITY;
    due = state->repeat_at > 0 ? fmin(due, state->repeat_at) : due;
    double allowed_at = process->job->questions.paid_until - (BURST - 1) / QUESTIONS_PER_SECOND;
    return has_earned_question(process) ? due : fmax(due, allowed_at);
}

static void start_pause(struct process *process, double now)
{
    double pause = fmin(fmax((now - process->since) * SHARE_OF_AGE, SHORTEST_PAUSE), LONGEST_PAUSE);
    process->interpreter.pause_until = now + pause;
    process->interpreter.repeat_at = 0;
}

/* A process that is no interpreter may turn out to be one, when the verdicts on its files come. */
static bool is_interpreter(const struct node *node, struct process *process, double now)
{
    process->interpreter.language = language_of(node, process->program);
    if (process->interpreter.language != CATALOGUE_LISTS)
        return true;
    process->interpreter.has_news = awaits_verdicts(process->program);
    start_pause(process, now);
    return false;
}

double package_question_due_at(const struct node *node, struct job *job, double now,
                               struct process **next)
{
    *next = NULL;
    if (job->programs.files.has_ended)
        return INFINITY;
    double due = INFINITY;
    struct process *process;
    TAILQ_FOREACH (process, &job->active, in_active) {
        if (due_at(process) <= now &&
            (!*next || process->program_seconds > (*next)->program_seconds) &&
            is_interpreter(node, process, now))
            *next = process;
        due = fmin(due, due_at(process));
    }
    return due;
}

void package_question_begin(struct process *process, struct resolver_question *question, double now)
{
    const struct job_file *executable = process->program->executable;
    struct interpreter_state *state = &process->interpreter;
    question->pid = process->pid;
    question->since = process->since;
    question->language = state->language;
    if (executable->installed)
        question->image = executable->installed->image;
    question->files[0] =
        (struct asked_file){.device = executable->id.device, .inode = executable->id.inode};
    resolver_question_add_path(question, program_real_executable(process->program)->path);
    for (const struct job_program *at = process->program; at; at = at->parent)
        if (at->file->is_library)
            resolver_question_add_path(question, at->file->path);

    /* The answer is also that for the children which have loaded nothing more. */
    struct process *kin;
    TAILQ_FOREACH (kin, &process->job->processes, in_job)
        if (kin->interpreter.execution == state->execution && kin->program == process->program)
            kin->interpreter.has_news = false;
    start_pause(process, now);
    bool loads_quietly = state->language == CATALOGUE_JAVA || state->language == CATALOGUE_JULIA;
    for (size_t i = COUNT(REPEAT_AGES); loads_quietly && i-- > 0;)
        if (now < process->since + REPEAT_AGES[i])
            state->repeat_at = process->since + REPEAT_AGES[i];
    struct job_questions *questions = &process->job->questions;
    if (!has_earned_question(process))
        questions->paid_until = fmax(questions->paid_until, now) + 1 / QUESTIONS_PER_SECOND;
    state->asked_seconds = process->program_seconds;
    questions->asked = (struct asked_process){.pid = process->pid, .execution = state->execution};
}

static const struct process_packages *merged(struct job *job, const struct process_packages *known,
                                             const struct process_packages *found)
{
    struct process_packages sum = known ? *known : (struct process_packages){0};
    const struct indicator_counts *old = &sum.script.indicators, *new = &found->script.indicators;
    if (!old->are_enough && (new->are_enough || (!sum.script.path[0] && (found->script.path[0] ||
                                                                         new->groups[new->kind]))))
        sum.script = found->script;
    for (size_t i = 0; i < found->count; i++)
        process_packages_add(&sum, &found->items[i]);
    return programs_keep_packages(&job->programs, &sum) ?: known;
}

static const struct process *process_of(const struct job *job, pid_t pid)
{
    const struct process *process;
    TAILQ_FOREACH (process, &job->processes, in_job)
        if (process->pid == pid)
            return process;
    return NULL;
}

/* A worker of multiprocessing has no script on its command line. */
static struct process_packages with_those_of_parent(const struct job *job, pid_t pid,
                                                    const struct process_packages *found)
{
    const struct process *child = found->works_for_parent ? process_of(job, pid) : NULL;
    const struct process *parent = child ? process_of(job, child->parent) : NULL;
    if (!parent || !parent->interpreter.packages)
        return *found;
    struct process_packages sum = *parent->interpreter.packages;
    for (size_t i = 0; i < found->count; i++)
        process_packages_add(&sum, &found->items[i]);
    return sum;
}

void package_question_end(struct job *job, const struct resolver_answer *answer, double cost)
{
    /* An ordinary question has been paid for when it began. */
    job->questions.last_cost = fmin(fmax(cost, 0), MAX_COST);
    job->questions.paid_until +=
        fmax(0, COST_RATIO * job->questions.last_cost - 1 / QUESTIONS_PER_SECOND);
    struct asked_process asked = job->questions.asked;
    job->questions.asked = (struct asked_process){0};
    struct process_packages found = answer ? with_those_of_parent(job, asked.pid, &answer->packages)
                                           : (struct process_packages){0};
    if (answer && asked.program) {
        const struct process_packages *packages = merged(job, asked.program->packages, &found);
        struct job_program *program =
            programs_add_packages(&job->programs, asked.program, packages);
        program_move(asked.program, program, asked.seconds, asked.executed);
        /* An empty answer may only mean that the process had ended. */
        if (found.count || found.script.path[0])
            programs_add_sample(&job->programs, program);
    }
    const struct process_packages *before = NULL, *after = NULL;
    struct process *process;
    TAILQ_FOREACH (process, &job->processes, in_job) {
        struct interpreter_state *state = &process->interpreter;
        if (state->execution != asked.execution || !process->program)
            continue;
        if (answer && (!after || state->packages != before)) {
            before = state->packages;
            after = merged(job, before, &found);
        }
        if (answer)
            process_set_packages(process, after);
        if (process->pid != asked.pid)
            continue;
        process_activate(process);
        state->is_answered |=
            answer && !answer->was_early && !process->reaped && process->exited == 0;
        state->has_news |= !answer && ++state->failures < MAX_FAILURES;
        if (answer && answer->was_early)
            state->repeat_at = process->since + MIN_USE_SECONDS;
    }
}
