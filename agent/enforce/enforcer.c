#include "agent/enforce/enforcer.h"

#include <signal.h>

#include "agent/enforce/ecs_alert.h"
#include "agent/enforce/hashing.h"
#include "agent/settings_reload.h"
#include "common/alert/order_json.h"
#include "common/base/alloc.h"
#include "common/base/text.h"
#include "common/comment/comment.h"
#include "common/os/channel.h"
#include "common/spool/log.h"

/* By then Slurm has cancelled the job, so that it neither fails nor goes on with its script. */
static const double KILL_DELAY = 3;

/* Returns false if the program has had its alert, or if the job has had too many. */
static bool raise_alert(struct job *job, const struct incident *incident)
{
    enum flag flag = incident->decision.flag;
    const char *key = incident_key(incident);
    bool is_first_stop = incident->decision.policy == POLICY_STOP && job->stopped_at == 0;
    const enum flag *gravest = text_map_find(&job->history.alerted, key);
    bool is_new = !gravest || flag < *gravest;
    if (!is_first_stop && (!is_new || job->history.alerts[flag] >= MAX_ALERTS_PER_FLAG))
        return false;
    if (++job->history.alerts[flag] == MAX_ALERTS_PER_FLAG)
        log_info(incident->node, "job %u: further programs flagged %s are archived, with no alert",
                 job->id, FLAG_NAMES[flag]);
    *TEXT_MAP_PUT(&job->history.alerted, key, enum flag) = flag;
    ecs_alert_enqueue(incident);
    return true;
}

/* Only a flag that comments show counts. Otherwise each node of each honest job in a container
 * would call slurmctld. */
static bool brings_new_flag(const struct settings *settings, const struct job *job,
                            const struct verdict *verdict)
{
    unsigned flags = comment_shown_flags(verdict_flags(verdict), settings->comment_flags);
    for (size_t i = 0; i < job->history.flagged_count; i++)
        flags &= ~job->history.flagged[i].flags;
    return flags;
}

static void give_order(struct job *job, const struct incident *incident, bool stops)
{
    struct alert_history *history = &job->history;
    *APPEND(history->flagged, history->flagged_count) = verdict_stored(incident->verdict);
    struct order order = {.kind = stops ? ORDER_CANCEL : ORDER_FLAG,
                          .job = job->id,
                          .uid = job->user.uid,
                          .restarts = incident->origin.restarts,
                          .verdicts = history->flagged,
                          .verdict_count = history->flagged_count,
                          .notice = stops ? job->notice : NULL};
    struct error err;
    if (order_enqueue(incident->node, &order, &err) < 0)
        log_problem(incident->node, "%s; lost: the order to %s job %u", err.text,
                    stops ? "cancel" : "flag", job->id);
}

static void write_notice(struct job *job, const struct incident *incident)
{
    const char *contact = incident->node->settings.contact;
    snprintf(job->notice, sizeof job->notice,
             "jobident: job %u is cancelled, because a program in it was recognised as %s, a %s, "
             "which this site does not allow. If that is a mistake, contact %s.",
             job->id, incident->verdict.label,
             incident->decision.flag == FLAG_MINER ? "cryptocurrency miner" : "password cracker",
             contact[0] ? contact : USUAL_CONTACT);
}

static void find_process(const struct processes *processes, const struct job_program *program,
                         struct incident *incident)
{
    if (program->file->first_user)
        incident->lineage = *program->file->first_user;
    const struct process *process;
    TAILQ_FOREACH (process, &incident->job->processes, in_job) {
        if (process->program != program)
            continue;
        incident->is_refused =
            process->reply >= 0 && !process->executed && incident->decision.policy == POLICY_STOP;
        if (!incident->lineage.line[0].pid)
            incident->lineage = process_lineage(processes, process);
        return;
    }
}

static const struct script_identity *flagged_script(const struct job_program *program)
{
    const struct process_packages *packages = program->packages;
    bool is_flagged =
        packages && (packages->script.indicators.are_enough || program->behaviour_flags);
    return is_flagged ? &packages->script : NULL;
}

static struct incident incident_of(struct node *node, const struct job *job,
                                   const struct job_program *program, const struct verdict *verdict)
{
    struct settings_status status = settings_reload_in_time(node);
    const struct settings *settings = &node->settings;
    struct incident incident = {.node = node,
                                .job = job,
                                .origin = job_origin(job),
                                .executable = program_real_executable(program),
                                .flagged_file = program->file,
                                .script = flagged_script(program),
                                .verdict = *verdict};
    if (!job_is_exempt(settings, &incident.origin, job->user.uid) &&
        !(incident.script && list_has(&settings->exempt_sha256, incident.script->sha256)) &&
        !list_has(&settings->exempt_sha256, job_file_sha256(incident.executable)) &&
        !list_has(&settings->exempt_sha256, job_file_sha256(incident.flagged_file)))
        incident.decision = policy_decide(settings, status.are_good, &incident.origin, verdict);
    if (incident.decision.policy == POLICY_STOP && (job->ended_name[0] || status.is_turned_off))
        incident.decision.policy = POLICY_ALERT;
    return incident;
}

/* Returns whether it raised an alert. */
static bool act_on(struct node *node, const struct processes *processes, struct job *job,
                   struct job_program *program, const struct verdict *verdict, double now)
{
    struct incident incident = incident_of(node, job, program, verdict);
    find_process(processes, program, &incident);

    bool alerted = incident.decision.policy != POLICY_RECORD && raise_alert(job, &incident);
    program->must_stop |= incident.decision.policy == POLICY_STOP;
    bool stops = program->must_stop && job->stopped_at == 0;
    if (stops) {
        job->stopped_at = now;
        write_notice(job, &incident);
    }
    if (!job->ended_name[0] && (stops || brings_new_flag(&node->settings, job, verdict)))
        give_order(job, &incident, stops);
    return alerted;
}

static size_t review(struct node *node, const struct processes *processes, struct job *job,
                     double now)
{
    struct job_programs *programs = &job->programs;
    /* A packed program is held back for a look at its memory, which an ended job has no more. */
    bool has_ended = job->ended_name[0];
    programs->reviewed = has_ended ? 0 : programs->reviewed;
    size_t alerts = 0;
    for (; programs->reviewed < programs->count; programs->reviewed++) {
        struct job_program *program = programs->all[programs->reviewed];
        const struct verdict *own = &program->file->result.classified.verdict;
        if (program->parent) {
            program->flags |= program->parent->flags;
            program->must_stop |= program->parent->must_stop;
        }
        /* Only a flagged file or script can add a flag to what was loaded before it. */
        if (!(verdict_flags(own) || flagged_script(program)) ||
            !(has_ended || job_file_is_settled(program->file)) || !program->executable->is_examined)
            continue;
        struct verdict verdict = program_verdict(program, node->settings.min_confidence);
        if (verdict_flags(&verdict) & ~program->flags)
            alerts += act_on(node, processes, job, program, &verdict, now);
        program->flags |= verdict_flags(&verdict);
    }
    return alerts;
}

/* Behaviour stops no job and sets no flag. Returns whether it raised an alert. */
static bool act_on_behaviour(struct node *node, const struct processes *processes, struct job *job)
{
    const struct verdict *verdict = &job->early.verdict;
    const struct job_program *busiest = NULL;
    for (size_t i = 0; i < job->programs.count; i++)
        if (!busiest || job->programs.all[i]->cpu_seconds > busiest->cpu_seconds)
            busiest = job->programs.all[i];
    if (!busiest || !category_is_unwanted(verdict->category) ||
        job->history.alerts[flag_named(verdict->category)])
        return false;
    struct incident incident = incident_of(node, job, busiest, verdict);
    if (incident.decision.policy == POLICY_RECORD)
        return false;
    incident.decision.policy = POLICY_ALERT;
    incident.flagged_file = incident.executable;
    incident.script = NULL;
    incident.behaviour_model = job->early.model;
    find_process(processes, busiest, &incident);
    ecs_alert_enqueue(&incident);
    return true;
}

/* The policy sees only the flags that come from hashing, so it stops no job here. Returns the
 * number of alerts. */
static size_t act_on_hashing(struct node *node, const struct processes *processes, struct job *job)
{
    size_t alerts = 0;
    for (size_t i = 0; i < job->programs.count; i++) {
        struct job_program *program = job->programs.all[i];
        if (!program->behaviour_flags || !program->hashing.samples)
            continue;
        struct verdict verdict = program_verdict(program, node->settings.min_confidence);
        struct incident incident =
            incident_of(node, job, program, &(struct verdict){.traits = program->behaviour_flags});
        incident.verdict = verdict;
        incident.flagged_file = incident.executable;
        incident.hashing = &program->hashing;
        incident.hashing_sign = hashing_sign(program, &verdict);
        find_process(processes, program, &incident);
        alerts += incident.decision.policy != POLICY_RECORD && raise_alert(job, &incident);
        if (!job->ended_name[0] && brings_new_flag(&node->settings, job, &verdict))
            give_order(job, &incident, false);
        program->flags |= program->behaviour_flags;
    }
    return alerts;
}

static void answer_task(struct job *job, struct process *task)
{
    struct task_reply reply = {TASK_MESSAGE_VERSION, task->program && task->program->must_stop, ""};
    if (reply.refused) {
        SET_TEXT(reply.notice, job->notice);
        job->notice[0] = '\0';
    }
    channel_send(task->reply, &reply, sizeof reply, -1);
    close_descriptor(&task->reply);
}

/* Its pid may have been used again since it was last looked at. */
static void kill_process(const struct process *process)
{
    struct file_stamp running;
    if (file_stamp_of_link(path_of("/proc/%d/exe", process->pid).text, &running, NULL) &&
        same_inode(running.inode, process->program->executable->id.inode))
        kill(process->pid, SIGKILL);
}

size_t enforcer_poll(struct node *node, const struct processes *processes, struct job *job,
                     double now)
{
    size_t alerts = review(node, processes, job, now);
    if (hashing_poll(job, node->settings.min_confidence, now)) {
        alerts += act_on_hashing(node, processes, job);
        job->checkpoint_at = now;
    }
    alerts += job->early.is_news && act_on_behaviour(node, processes, job);
    job->early.is_news = false;
    bool kills = job->stopped_at > 0 && (job->ended_name[0] || now >= job->stopped_at + KILL_DELAY);
    struct process *process;
    for (process = kills ? TAILQ_FIRST(&job->processes) : NULL; process;
         process = TAILQ_NEXT(process, in_job))
        process_activate(process);
    TAILQ_FOREACH (process, &job->active, in_active) {
        const struct job_program *program = process->program;
        /* A task that has stopped waiting has executed its program. */
        if (process->reply >= 0 &&
            (process->executed || !program || program->executable->is_examined))
            answer_task(job, process);
        if (kills && program && program->must_stop && !process->reaped)
            kill_process(process);
    }
    return alerts;
}
