#include "agent/sockets/hooks.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/os/channel.h"
#include "common/os/install_paths.h"
#include "common/protocol/file_holds.h"

static const double SETTINGS_SECONDS = 0.1;

/* After a change of state_dir, the hooks belong to another agent. */
static bool owns_state_dir(const struct node *node)
{
    return strcmp(for_node(&node->settings.state_dir, node->name).text, node->state_dir.text) == 0;
}

/* The agent's umask leaves the socket to root. */
static void follow_notes_dir(struct hook_server *server, const struct node *node)
{
    if (strcmp(server->notes_dir.text, node->notes_dir.text) == 0 || !owns_state_dir(node))
        return;
    server->notes_dir = node->notes_dir;
    close_descriptor(&server->socket);
    struct error ignored;
    if (make_directory(node->notes_dir.text, 0755, &ignored) < 0 ||
        check_trusted(node->notes_dir.text, &ignored) < 0)
        return;
    struct path path = path_of("%s/" HOOKS_SOCKET, node->notes_dir.text);
    struct sockaddr_un address = channel_address(path.text);
    unlink(path.text);
    server->socket = socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (bind(server->socket, (struct sockaddr *)&address, sizeof address) < 0)
        close_descriptor(&server->socket);
}

/* Another installation on this host has other default settings. */
static bool is_our_plugin(const char *path)
{
    static char last_accepted[MAX_PLUGIN_PATH];
    if (path[0] && strcmp(path, last_accepted) == 0)
        return true;
    struct stat ours, theirs;
    bool is_ours = stat(installed_data("../../lib/jobident").text, &ours) == 0 &&
                   stat(path_of("%.*s", (int)(base_name(path) - path), path).text, &theirs) == 0 &&
                   ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
    if (is_ours)
        SET_TEXT(last_accepted, path);
    return is_ours;
}

/* A hook that has given up has had its child do the work, and the job may have ended since. */
static bool still_waits(int answer)
{
    return answer >= 0 && poll(&(struct pollfd){.fd = answer}, 1, 0) == 0;
}

/* The socket for the reply tells who has made it. */
static bool is_from_own_user(int answer)
{
    struct ucred peer;
    return getsockopt(answer, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
           peer.uid == geteuid();
}

bool hooks_receive(struct hook_server *server, const struct node *node, struct received_hook *hook)
{
    follow_notes_dir(server, node);
    hook->answer = -1;
    for (ssize_t size; server->socket >= 0 &&
                       (size = channel_receive(server->socket, &hook->request, sizeof hook->request,
                                               &hook->answer)) >= 0;) {
        hook->reply = (struct agent_reply){.outcome = REQUEST_DECLINED};
        if (is_from_own_user(hook->answer) && agent_request_is_sound(&hook->request, size) &&
            is_our_plugin(hook->request.plugin) && still_waits(hook->answer))
            return true;
        hook_reply(hook);
    }
    return false;
}

/* The socket's place stands for the arguments on the plugin's line. */
static bool has_hooks_settings(const struct hook_server *server, const struct node *node)
{
    return strcmp(server->notes_dir.text, node->notes_dir.text) == 0 && owns_state_dir(node);
}

static bool mark_spool(const struct node *node, const struct agent_request *request)
{
    struct error ignored;
    return spool_prepare(node, &ignored) == 0 &&
           hook_call_mark_spool(node, &request->call, request->nodes, &ignored) >= 0;
}

/* The name service may hang, so the hook's child asks it about a user who is new here. */
static bool name_user(struct hook_call *call, const struct requeued_jobs *past)
{
    const struct ended_run *run = requeued_jobs_last_of_user(past, call->uid);
    if (!run)
        return false;
    SET_TEXT(call->origin.user, run->user);
    if (!call->origin.cluster[0])
        SET_TEXT(call->origin.cluster, run->cluster);
    return true;
}

/* A job's first step follows its prolog at once, and need not have the settings read again. */
static struct settings_status settings_for(struct hook_server *server, const struct hook_call *call,
                                           struct node *node)
{
    bool follows_prolog = call->event == STEP_STARTS && call->job == server->prolog.job &&
                          monotonic_now() < server->prolog.time + SETTINGS_SECONDS;
    if (follows_prolog)
        return server->prolog.status;
    double now = monotonic_now();
    struct settings_status status = settings_reload_in_time(node);
    server->prolog.job = call->event == JOB_STARTS ? call->job : 0;
    server->prolog.time = now;
    server->prolog.status = status;
    return status;
}

bool hook_do_start(struct hook_server *server, struct received_hook *hook, struct node *node,
                   const struct requeued_jobs *past)
{
    struct hook_call *call = &hook->request.call;
    struct settings_status status = settings_for(server, call, node);
    if (!status.are_good || !has_hooks_settings(server, node) || !still_waits(hook->answer))
        return false;
    if (!status.is_turned_off && hook_call_marks_spool(node, call) &&
        ((call->event == STEP_STARTS && !name_user(call, past)) ||
         !mark_spool(node, &hook->request)))
        return true;
    hook->reply.outcome = REQUEST_DONE;
    if (call->event == STEP_STARTS)
        hook->reply.step = hook_call_step_info(node, call, status.is_turned_off);
    return true;
}

static bool has_nothing_to_open(const struct job_list *jobs, uint32_t id)
{
    bool is_running = false;
    const struct job *job;
    TAILQ_FOREACH (job, jobs, link) {
        if (job->id != id)
            continue;
        const struct job_files *files = &job->programs.files;
        if (job_files_need_opening(files) || files->postponed || job_awaits_resolver(job))
            return false;
        is_running |= !job->ended_name[0];
    }
    return is_running;
}

void hook_do_end(const struct hook_server *server, struct received_hook *hook,
                 const struct node *node, const struct job_list *jobs)
{
    uint32_t job = hook->request.call.job;
    if (!has_hooks_settings(server, node) || !has_nothing_to_open(jobs, job) ||
        !still_waits(hook->answer) || !spool_has_job(node, job))
        return;
    /* In this order, since a helper takes its hold before it looks for the entry. */
    bool is_done = mark_spool(node, &hook->request) && !file_is_held(node, job);
    hook->reply.outcome = is_done ? REQUEST_DONE : REQUEST_UNFINISHED;
}

void hook_reply(struct received_hook *hook)
{
    if (hook->answer >= 0)
        channel_send(hook->answer, &hook->reply, sizeof hook->reply, -1);
    close_descriptor(&hook->answer);
}
