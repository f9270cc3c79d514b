#include "agent/examine/opener_pool.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <xxhash.h>

#include "agent/examine/file_queue.h"
#include "agent/examine/open_requests.h"
#include "agent/jobs/processes.h"
#include "common/base/clock.h"
#include "common/os/channel.h"
#include "common/spool/log.h"
#include "common/spool/node_exec.h"

enum { IDLE_WAIT = 30, MAX_PROBLEMS_LOGGED = 20 };
static const double SLOW_ANSWER = 0.1;

void opener_pool_init(struct opener_pool *openers, struct children *children)
{
    *openers = (struct opener_pool){.children = children};
    for (size_t i = 0; i < OPENER_SLOTS; i++)
        openers->slots[i].channel = -1;
}

static uint64_t hash_of_settings(const struct node *node)
{
    return XXH3_64bits(&node->settings, sizeof node->settings);
}

static int start_opener(struct children *children, struct opener_slot *slot, struct node *node)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
        return -1;
    AUTO_CLOSE int ours = pair[0];
    AUTO_CLOSE int theirs = pair[1];
    int niceness = getpriority(PRIO_PROCESS, 0);
    children_disown(children, slot);
    pid_t pid =
        children_fork(children, (struct child){.kind = CHILD_OPENER, .owner = slot}, theirs);
    if (pid == 0) {
        /* A group of its own, so that it can be killed together with its worker. */
        setpgid(0, 0);
        /* It must not be kept waiting for a CPU while it looks at a job's file. */
        setpriority(PRIO_PROCESS, 0, niceness);
        node_exec(node, "jobident-opener", NULL);
    }
    if (pid < 0 || fcntl(ours, F_SETFL, O_NONBLOCK) < 0 || opener_settings_send(ours, node) < 0)
        return -1;
    slot->channel = take_descriptor(&ours);
    slot->settings_hash = hash_of_settings(node);
    return 0;
}

/* An opener does not read the settings, whose file system may hang. It is replaced instead. */
static int ensure_opener(struct children *children, struct opener_slot *slot, struct node *node)
{
    if (slot->settings_hash != hash_of_settings(node))
        close_descriptor(&slot->channel);
    return slot->channel < 0 ? start_opener(children, slot, node) : 0;
}

static void take_examination(struct opener_pool *openers, const struct node *node, struct job *job,
                             struct job_file *file, const struct examination *examination)
{
    bool is_unread = !file->is_examined && !file->is_library && examination->result.problem[0];
    if (is_unread && job->problems_logged++ < MAX_PROBLEMS_LOGGED)
        log_problem(node, "%s: %s", file->path, examination->result.problem);
    openers->examined += !file->is_examined;
    openers->unread += is_unread;
    job_files_set_examined(&job->programs.files, file, examination);
}

static void take_outcome(struct opener_pool *openers, const struct node *node, struct job *job,
                         struct job_file *file, const struct open_answer *answer, int *copy)
{
    struct job_files *files = &job->programs.files;
    if (answer->outcome == OPEN_COPIED || answer->outcome == OPEN_NO_ROOM) {
        file->stamp = answer->stamp;
        file->scope = answer->scope;
        file->needs_copy = answer->needs_copy;
        file->lacked_room = answer->outcome == OPEN_NO_ROOM;
        if (*copy >= 0)
            job_files_set_copy(files, file, take_descriptor(copy));
    } else if (answer->outcome == OPEN_EXAMINED || files->has_ended) {
        take_examination(openers, node, job, file, &answer->examination);
    } else if (answer->outcome == OPEN_TOO_YOUNG && file->read_at == 0) {
        file->read_at = file->use.since + MIN_USE_SECONDS;
    } else {
        job_files_postpone(files, file, &answer->examination);
    }
}

static void finish_request(struct opener_pool *openers, struct opener_slot *slot,
                           const struct node *node, const struct open_answer *answer, int *copy)
{
    if (slot->file) {
        slot->file->is_requested = false;
        /* What was out of reach while the job ran may be within reach in its epilog. */
        bool has_ended_since = slot->job->programs.files.has_ended && !slot->job_had_ended;
        if (!has_ended_since ||
            (answer->outcome != OPEN_TOO_YOUNG && answer->outcome != OPEN_NOT_IN_USE))
            take_outcome(openers, node, slot->job, slot->file, answer, copy);
        slot->job->programs.reviewed = 0;
    }
    *slot = (struct opener_slot){
        .settings_hash = slot->settings_hash, .channel = slot->channel, .since = monotonic_now()};
}

static void fail_request(struct opener_pool *openers, struct opener_slot *slot,
                         const struct node *node, const char *problem)
{
    close_descriptor(&slot->channel);
    struct open_answer failed = {.examination = examination_failed(problem)};
    finish_request(openers, slot, node, &failed, &(int){-1});
}

/* An epilog may have killed the opener, and perhaps for the sake of the file before this one. */
static void handle_opener_end(struct opener_pool *openers, struct opener_slot *slot,
                              const struct node *node)
{
    if (slot->file && !slot->file->was_interrupted) {
        slot->file->was_interrupted = true;
        slot->file->is_requested = false;
        slot->file = NULL;
    }
    fail_request(openers, slot, node, "the opener ended without an answer");
}

/* The first opener stays for as long as the node has a job, so that no task has to wait for an
 * opener to start. */
static double slot_deadline(const struct opener_pool *openers, const struct opener_slot *slot,
                            const struct node *node, const struct job_list *jobs)
{
    if (slot->busy)
        return slot->since + node->settings.read_wait;
    return slot == openers->slots && !TAILQ_EMPTY(jobs) ? INFINITY : slot->since + IDLE_WAIT;
}

static void take_answer(struct opener_pool *openers, struct opener_slot *slot,
                        const struct node *node, const struct job_list *jobs)
{
    struct open_answer answer;
    AUTO_CLOSE int copy = -1;
    ssize_t got = channel_receive(slot->channel, &answer, sizeof answer, &copy);
    bool silent = got < 0 && errno == EAGAIN;
    bool is_overdue = monotonic_now() >= slot_deadline(openers, slot, node, jobs);
    bool is_answer = opener_message_is(&answer, got, OPENER_ANSWER);
    if (is_answer && (answer.outcome != OPEN_COPIED || copy >= 0)) {
        finish_request(openers, slot, node, &answer, &copy);
    } else if (got > 0 && !is_answer) {
        fail_request(openers, slot, node, "the opener belongs to another release than the agent");
    } else if (!silent) {
        handle_opener_end(openers, slot, node);
    } else if (is_overdue && slot->busy) {
        children_kill(openers->children, slot);
        fail_request(openers, slot, node, "reading it took too long");
    } else if (is_overdue) {
        close_descriptor(&slot->channel);
    }
}

static uint64_t room_for(const struct opener_pool *openers, const struct job_list *jobs,
                         const struct job *job, const struct job_file *file)
{
    uint64_t on_node = 0;
    const struct job *other;
    TAILQ_FOREACH (other, jobs, link)
        on_node += other->programs.files.copied_bytes;
    for (const struct opener_slot *slot = openers->slots; slot < openers->slots + OPENER_SLOTS;
         slot++)
        on_node += slot->room;
    return file_queue_copy_room(&job->programs.files, file, on_node);
}

static void send_request(struct opener_pool *openers, struct opener_slot *slot, struct node *node,
                         struct job *job, struct job_file *file, uint64_t room)
{
    struct open_request request = open_request_for(node, job, file, room);
    file->is_requested = true;
    *slot = (struct opener_slot){.settings_hash = slot->settings_hash,
                                 .channel = slot->channel,
                                 .busy = true,
                                 .user = job->user.uid,
                                 .job = job,
                                 .file = file,
                                 .job_had_ended = request.job_has_ended,
                                 .room = room,
                                 .since = monotonic_now()};
    if (ensure_opener(openers->children, slot, node) < 0)
        fail_request(openers, slot, node, "the opener could not be started");
    else if (opener_message_send(slot->channel, OPENER_REQUEST, &request, sizeof request,
                                 file->copy) < 0)
        handle_opener_end(openers, slot, node);
}

/* An idle one, if the job may have it. */
static struct opener_slot *slot_for(struct opener_pool *openers, enum opener_role role,
                                    const struct job *job, double now)
{
    struct opener_slot *idle = NULL, *first = openers->slots + (size_t)role * SLOTS_PER_ROLE;
    size_t of_job = 0, of_user = 0, busy = 0;
    for (struct opener_slot *slot = first; slot < first + SLOTS_PER_ROLE; slot++) {
        if (slot->job == job && now < slot->since + SLOW_ANSWER)
            return NULL;
        of_job += slot->job == job;
        of_user += slot->busy && slot->user == job->user.uid;
        busy += slot->busy;
        if (!slot->busy && (!idle || (idle->channel < 0 && slot->channel >= 0)))
            idle = slot;
    }
    bool is_fair =
        of_user < SLOTS_PER_ROLE - 1 && (!of_job || (of_job == 1 && busy < SLOTS_PER_ROLE - 1));
    return is_fair ? idle : NULL;
}

struct request_turn {
    const struct opener_pool *openers;
    const struct job_list *jobs;
    const struct job *job;
    enum opener_role role;
    double now;
};

/* What another job is having examined will be in the cache soon. */
static bool is_in_a_slot(const struct opener_pool *openers, const struct job_file *file)
{
    for (const struct opener_slot *slot = openers->slots; slot < openers->slots + OPENER_SLOTS;
         slot++)
        if (slot->file && memcmp(&slot->file->id, &file->id, sizeof file->id) == 0)
            return true;
    return false;
}

static bool may_request(const void *context, const struct job_file *file)
{
    const struct request_turn *turn = context;
    enum open_action action = file_queue_action(file);
    if ((action == OPEN_COPY) != (turn->role == ROLE_COPY) ||
        (action != OPEN_EXAMINE && turn->now < turn->job->programs.files.read_at) ||
        is_in_a_slot(turn->openers, file))
        return false;
    return action != OPEN_COPY || !file->lacked_room ||
           file->stamp.size <= room_for(turn->openers, turn->jobs, turn->job, file);
}

/* Gives whether it asked. */
static bool send_next_request(struct opener_pool *openers, enum opener_role role, struct node *node,
                              struct job_list *jobs, double now)
{
    struct job *job;
    TAILQ_FOREACH (job, jobs, link) {
        struct opener_slot *slot = slot_for(openers, role, job, now);
        struct request_turn turn = {openers, jobs, job, role, now};
        struct job_file *file =
            slot ? file_queue_next(&job->programs.files, now, may_request, &turn) : NULL;
        if (!file)
            continue;
        send_request(openers, slot, node, job, file,
                     role == ROLE_COPY ? room_for(openers, jobs, job, file) : 0);
        TAILQ_REMOVE(jobs, job, link);
        TAILQ_INSERT_TAIL(jobs, job, link);
        return true;
    }
    return false;
}

static const double MAX_RETRY_DELAY = 2;

static void retry_failures(struct job *job, double pause, double now)
{
    /* A file that no process runs any more stays due, so not every round may search for one. */
    if (job->sleepers.parked && now < job->retried_at + fmin(pause, MAX_RETRY_DELAY))
        return;
    job->retried_at = now;
    const struct job_files *files = &job->programs.files;
    bool is_any_due = false;
    for (size_t i = 0; i < files->count && !is_any_due; i++)
        is_any_due =
            !files->all[i]->is_library && file_queue_retry_is_due(files->all[i], pause, now);
    if (!is_any_due)
        return;
    const struct process *process;
    TAILQ_FOREACH (process, &job->processes, in_job) {
        struct job_file *file = process->program ? process->program->executable : NULL;
        if (file && file_queue_retry_is_due(file, pause, now) && process_uses(process, file, 0))
            file_queue_retry(&job->programs.files, file, pause);
    }
}

void opener_pool_prepare(struct opener_pool *openers, struct node *node)
{
    struct opener_slot *first = openers->slots;
    if (first->busy)
        return;
    ensure_opener(openers->children, first, node);
    first->since = monotonic_now();
}

double opener_pool_poll(struct opener_pool *openers, struct node *node, struct job_list *jobs)
{
    for (struct opener_slot *slot = openers->slots; slot < openers->slots + OPENER_SLOTS; slot++)
        if (slot->channel >= 0)
            take_answer(openers, slot, node, jobs);
    double now = monotonic_now(), next = INFINITY;
    struct job *job;
    TAILQ_FOREACH (job, jobs, link)
        retry_failures(job, node->settings.read_wait, now);
    for (enum opener_role role = 0; role < OPENER_ROLES; role++)
        while (send_next_request(openers, role, node, jobs, now))
            continue;
    TAILQ_FOREACH (job, jobs, link)
        next = fmin(next, fmax(file_queue_due_at(&job->programs.files, now), now + SLOW_ANSWER));
    for (const struct opener_slot *slot = openers->slots; slot < openers->slots + OPENER_SLOTS;
         slot++)
        if (slot->channel >= 0)
            next = fmin(next, slot_deadline(openers, slot, node, jobs));
    return next;
}

void opener_pool_forget(struct opener_pool *openers, const struct job *job)
{
    for (struct opener_slot *slot = openers->slots; slot < openers->slots + OPENER_SLOTS; slot++) {
        if (slot->job == job) {
            slot->job = NULL;
            slot->file = NULL;
        }
    }
}
