#include "agent/examiner.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>

#include "agent/opener.h"
#include "agent/policy.h"
#include "agent/processes.h"
#include "agent/procfs.h"
#include "common/base/clock.h"
#include "common/node/channel.h"
#include "common/node/children.h"
#include "common/node/log.h"

enum { IDLE_WAIT = 30, MOST_PROBLEMS_LOGGED = 20 };
static const double SLOW_ANSWER = 0.1;

void examiner_init(struct examiner *examiner)
{
    *examiner = (struct examiner){0};
    for (size_t i = 0; i < LANES; i++)
        examiner->lanes[i].channel = -1;
}

static int start_opener(struct lane *lane, struct node *node)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
        return -1;
    AUTO_CLOSE int ours = pair[0];
    AUTO_CLOSE int theirs = pair[1];
    lane->opener = child_fork(&theirs, 1);
    if (lane->opener == 0) {
        /* A group of its own, so that it can be killed together with its worker. */
        setpgid(0, 0);
        opener_serve(node);
        _exit(0);
    }
    if (lane->opener < 0 || fcntl(ours, F_SETFL, O_NONBLOCK) < 0)
        return -1;
    lane->channel = take_descriptor(&ours);
    return 0;
}

static void settle(struct examiner *examiner, struct lane *lane, const struct node *node,
                   const struct examination *result)
{
    struct file *file = lane->file;
    if (file) {
        bool is_unread = !file->is_examined && !file->is_library && result->finding.problem[0];
        if (is_unread && lane->job->problems_logged++ < MOST_PROBLEMS_LOGGED)
            log_problem(node, "%s: %s", file->path, result->finding.problem);
        examiner->examined += !file->is_examined;
        examiner->unread += is_unread;
        file->is_asked = false;
        files_set_examined(&lane->job->programs.files, file, result);
        lane->job->programs.reviewed = 0;
    }
    *lane =
        (struct lane){.opener = lane->opener, .channel = lane->channel, .since = monotonic_now()};
}

static void give_up(struct examiner *examiner, struct lane *lane, const struct node *node,
                    const char *problem)
{
    close_descriptor(&lane->channel);
    struct examination failed = examination_failed(problem);
    settle(examiner, lane, node, &failed);
}

static void take_answer(struct examiner *examiner, struct lane *lane, const struct node *node)
{
    struct examination result;
    ssize_t got = channel_receive(lane->channel, &result, sizeof result, NULL);
    bool silent = got < 0 && errno == EAGAIN;
    double waited = monotonic_now() - lane->since;
    if (got == sizeof result) {
        settle(examiner, lane, node, &result);
    } else if (!silent) {
        give_up(examiner, lane, node, "the opener ended without an answer");
    } else if (lane->busy && waited >= node->settings.read_wait) {
        kill(-lane->opener, SIGKILL);
        give_up(examiner, lane, node, "reading it took too long");
    } else if (!lane->busy && waited >= IDLE_WAIT) {
        close_descriptor(&lane->channel);
    }
}

static void ask(struct examiner *examiner, struct lane *lane, struct node *node, struct job *job,
                struct file *file)
{
    struct open_request request = {
        .user = job->user,
        .is_library = file->is_library,
        .by_path = file->handle_is_root,
        .inode = file->id.inode,
        .used_at = file->used_at,
        .used_by = file->first_user ? file->first_user->line[0].pid : 0,
        .first_seen = file->first_seen,
        .unpacked_in = file->is_examined ? file->latest_pid : 0,
        .is_fileless = file->is_fileless,
        .path = path_of("%s", file->path),
    };
    if (node->settings.evidence_dir.text[0]) {
        struct origin origin = job_origin(job);
        request.wants_evidence = !job_is_exempt(&node->settings, &origin, job->user.uid);
    }
    file->is_asked = true;
    *lane =
        (struct lane){lane->opener, lane->channel, true, job->user.uid, job, file, monotonic_now()};
    if ((lane->channel < 0 && start_opener(lane, node) < 0) ||
        channel_send(lane->channel, &request, sizeof request, file->handle) < 0)
        give_up(examiner, lane, node, "the opener could not be started");
}

/* An idle one, if the job may have it. */
static struct lane *lane_for(struct examiner *examiner, const struct job *job, double now)
{
    struct lane *idle = NULL;
    size_t of_job = 0, of_user = 0, busy = 0;
    for (struct lane *lane = examiner->lanes; lane < examiner->lanes + LANES; lane++) {
        if (lane->job == job && now < lane->since + SLOW_ANSWER)
            return NULL;
        of_job += lane->job == job;
        of_user += lane->busy && lane->user == job->user.uid;
        busy += lane->busy;
        if (!lane->busy && (!idle || (idle->channel < 0 && lane->channel >= 0)))
            idle = lane;
    }
    bool is_fair = of_user < LANES - 1 && (!of_job || (of_job == 1 && busy < LANES - 1));
    return is_fair ? idle : NULL;
}

/* What another job is having examined will be in the cache soon. */
static bool is_in_no_lane(const void *context, const struct file *file)
{
    const struct examiner *examiner = context;
    for (const struct lane *lane = examiner->lanes; lane < examiner->lanes + LANES; lane++)
        if (lane->file && memcmp(&lane->file->id, &file->id, sizeof file->id) == 0)
            return false;
    return true;
}

/* Gives whether it asked. */
static bool ask_next(struct examiner *examiner, struct node *node, struct job_list *jobs,
                     double now)
{
    struct job *job;
    TAILQ_FOREACH (job, jobs, link) {
        struct lane *lane = lane_for(examiner, job, now);
        struct file *file =
            lane ? files_next(&job->programs.files, now, is_in_no_lane, examiner) : NULL;
        if (!file)
            continue;
        ask(examiner, lane, node, job, file);
        TAILQ_REMOVE(jobs, job, link);
        TAILQ_INSERT_TAIL(jobs, job, link);
        return true;
    }
    return false;
}

static void retry_failures(struct job *job, double pause, double now)
{
    const struct process *process;
    TAILQ_FOREACH (process, &job->processes, in_job) {
        struct file *file = process->program ? process->program->executable : NULL;
        if (!file || !file_needs_retry(file, pause, now))
            continue;
        AUTO_CLOSE int handle = proc_open_executable(process->pid);
        if (handle_has_inode(handle, file->id.inode))
            files_retry(&job->programs.files, file, take_descriptor(&handle));
    }
}

void examiner_prepare(struct examiner *examiner, struct node *node)
{
    struct lane *first = examiner->lanes;
    if (first->channel < 0)
        start_opener(first, node);
    if (!first->busy)
        first->since = monotonic_now();
}

double examiner_advance(struct examiner *examiner, struct node *node, struct job_list *jobs)
{
    for (struct lane *lane = examiner->lanes; lane < examiner->lanes + LANES; lane++)
        if (lane->channel >= 0)
            take_answer(examiner, lane, node);
    double now = monotonic_now(), next = INFINITY;
    struct job *job;
    TAILQ_FOREACH (job, jobs, link)
        retry_failures(job, node->settings.read_wait, now);
    while (ask_next(examiner, node, jobs, now))
        continue;
    TAILQ_FOREACH (job, jobs, link)
        next = fmin(next, fmax(files_due_at(&job->programs.files, now), now + SLOW_ANSWER));
    for (const struct lane *lane = examiner->lanes; lane < examiner->lanes + LANES; lane++)
        if (lane->channel >= 0)
            next = fmin(next, lane->since + (lane->busy ? node->settings.read_wait : IDLE_WAIT));
    return next;
}

void examiner_forget(struct examiner *examiner, const struct job *job)
{
    for (struct lane *lane = examiner->lanes; lane < examiner->lanes + LANES; lane++) {
        if (lane->job == job) {
            lane->job = NULL;
            lane->file = NULL;
        }
    }
}
