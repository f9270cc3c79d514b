#include "agent/examiner.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/socket.h>

#include "agent/children.h"
#include "agent/opener.h"
#include "common/base/clock.h"
#include "common/node/channel.h"
#include "common/node/log.h"

enum { ANSWER_WAIT = 60, IDLE_WAIT = 30 };

static int start_opener(struct examiner *examiner, struct node *node)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
        return -1;
    AUTO_CLOSE int ours = pair[0];
    AUTO_CLOSE int theirs = pair[1];
    examiner->opener = child_fork(&theirs, 1);
    if (examiner->opener == 0) {
        /* A group of its own, so that it can be killed together with its worker. */
        setpgid(0, 0);
        opener_serve(node);
        _exit(0);
    }
    if (examiner->opener < 0 || fcntl(ours, F_SETFL, O_NONBLOCK) < 0)
        return -1;
    examiner->channel = take_descriptor(&ours);
    return 0;
}

static void settle(struct examiner *examiner, const struct node *node,
                   const struct examination *result)
{
    struct file *file = examiner->file;
    if (file) {
        programs_set_examined(&examiner->job->programs, file, result);
        if (result->finding.problem[0] && !file->is_library)
            log_problem(node, "%s: %s", file->path, result->finding.problem);
    }
    examiner->busy = false;
    examiner->job = NULL;
    examiner->file = NULL;
    examiner->since = monotonic_now();
}

static void give_up(struct examiner *examiner, const struct node *node, const char *problem)
{
    close_descriptor(&examiner->channel);
    struct examination failed = examination_failed(problem);
    settle(examiner, node, &failed);
}

static void take_answer(struct examiner *examiner, const struct node *node)
{
    struct examination result;
    ssize_t got = channel_receive(examiner->channel, &result, sizeof result, NULL);
    bool silent = got < 0 && errno == EAGAIN;
    double waited = monotonic_now() - examiner->since;
    if (got == sizeof result) {
        settle(examiner, node, &result);
    } else if (!silent) {
        give_up(examiner, node, "the opener ended without an answer");
    } else if (examiner->busy && waited >= ANSWER_WAIT) {
        kill(-examiner->opener, SIGKILL);
        give_up(examiner, node, "reading it took too long");
    } else if (!examiner->busy && waited >= IDLE_WAIT) {
        close_descriptor(&examiner->channel);
    }
}

static void ask(struct examiner *examiner, struct node *node, struct job *job, struct file *file)
{
    struct open_request request = {job->user,      file->is_library, file->handle_is_root,
                                   file->id.inode, file->used_at,    path_of("%s", file->path)};
    file->state = ASKED;
    examiner->busy = true;
    examiner->job = job;
    examiner->file = file;
    examiner->since = monotonic_now();
    if ((examiner->channel < 0 && start_opener(examiner, node) < 0) ||
        channel_send(examiner->channel, &request, sizeof request, file->handle) < 0)
        give_up(examiner, node, "the opener could not be started");
}

double examiner_advance(struct examiner *examiner, struct node *node, struct job_list *jobs)
{
    if (examiner->channel >= 0)
        take_answer(examiner, node);
    for (struct job *job = TAILQ_FIRST(jobs); job && !examiner->busy; job = TAILQ_NEXT(job, link)) {
        struct file *file = programs_next_waiting(&job->programs);
        if (!file)
            continue;
        ask(examiner, node, job, file);
        TAILQ_REMOVE(jobs, job, link);
        TAILQ_INSERT_TAIL(jobs, job, link);
    }
    if (examiner->channel < 0)
        return INFINITY;
    return examiner->since + (examiner->busy ? ANSWER_WAIT : IDLE_WAIT);
}

void examiner_forget(struct examiner *examiner, const struct job *job)
{
    if (examiner->job == job) {
        examiner->job = NULL;
        examiner->file = NULL;
    }
}
