#include "agent/loop.h"

#include <math.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <sys/resource.h>

#include "agent/heartbeat.h"
#include "agent/job_tracker.h"
#include "agent/recover/missed_epilogs.h"
#include "agent/recover/self_upgrade.h"
#include "agent/settings_reload.h"
#include "agent/sockets/peers.h"
#include "agent/spool_workers.h"
#include "common/base/clock.h"
#include "common/spool/log.h"

/* The agent needs little CPU time, but needs it at once. While it waits for a CPU, events are lost
 * and files are deleted. */
enum { NICENESS = -10 };

static const double TRUST_SECONDS = 1;

struct agent {
    struct node *node;
    struct children children;
    struct job_tracker tracker;
    struct socket_server peers;
    struct spool_workers spool_workers;
    struct heartbeat heartbeat;
    int changes; /* The next two share this inotify descriptor, since a user may have only 128. */
    struct missed_epilogs_watch missed_epilogs;
    struct self_upgrade upgrade;
    int rare_sources; /* This epoll descriptor stands for five, which saves time in each wait. */
    double trusted_until; /* The owners and modes of the state directory are checked again then. */
};

static bool state_has_become_exposed(struct agent *agent)
{
    double now = monotonic_now();
    if (now < agent->trusted_until)
        return false;
    agent->trusted_until = now + TRUST_SECONDS;
    return state_is_exposed(agent->node);
}

/* Does all that is due, and returns the time of the next round. */
static double run_round(struct agent *agent, enum installation_state *installation)
{
    double next = job_tracker_poll(&agent->tracker), now = monotonic_now();
    peers_receive(&agent->peers, agent->node);
    children_reap(&agent->children, agent->node, now);
    bool has_event = false;
    for (char events[4096]; read(agent->changes, events, sizeof events) > 0;)
        has_event = true;
    next = fmin(next, missed_epilogs_poll(&agent->missed_epilogs, agent->node, agent->changes,
                                          has_event, now));
    next =
        fmin(next, spool_workers_poll(&agent->spool_workers, &agent->children, agent->node, now));
    next = fmin(next, heartbeat_poll(&agent->heartbeat, &agent->tracker, now));
    *installation =
        self_upgrade_poll(&agent->upgrade, has_event, job_tracker_is_busy(&agent->tracker), now);
    return fmin(next, agent->upgrade.due);
}

static int milliseconds_until(double time)
{
    return isinf(time) ? -1 : (int)ceil(1000 * fmax(0, time - monotonic_now()));
}

/* Waits until `time`, or until one of `waits` is readable. The last of them is perf's. Returns
 * whether it has ended early, and only for events or for a scan of /proc. */
static bool wait_for_events(struct watcher *watcher, struct pollfd *waits, size_t count,
                            double time)
{
    bool listens = watcher->perf && watcher->follows_any;
    if (listens && perf_has_events(watcher->perf))
        return true;
    if (listens)
        perf_set_wakeup(watcher->perf, true);
    /* One may have come just before the wake-up was set. */
    bool has_events = listens && perf_has_events(watcher->perf);
    if (!has_events) {
        double scan_at = watcher_scan_due_at(watcher);
        int ready = poll(waits, count, milliseconds_until(fmin(time, scan_at)));
        has_events = ready == 0 ? scan_at < time : ready == 1 && waits[count - 1].revents;
    }
    if (listens)
        perf_set_wakeup(watcher->perf, false);
    return has_events;
}

static void wait_until(struct agent *agent, double time)
{
    struct watcher *watcher = &agent->tracker.watcher;
    int sources[] = {agent->rare_sources, agent->tracker.hooks.socket, agent->tracker.tasks.epoll,
                     watcher->perf ? perf_descriptor(watcher->perf) : -1};
    struct pollfd waits[OPENER_SLOTS + RESOLVER_SLOTS + COUNT(sources)], *wait = waits;
    for (size_t i = 0; i < OPENER_SLOTS; i++)
        *wait++ = (struct pollfd){agent->tracker.openers.slots[i].channel, POLLIN, 0};
    for (size_t i = 0; i < RESOLVER_SLOTS; i++)
        *wait++ = (struct pollfd){agent->tracker.resolvers.slots[i].channel, POLLIN, 0};
    for (size_t i = 0; i < COUNT(sources); i++)
        *wait++ = (struct pollfd){sources[i], POLLIN, 0};
    /* More events are likely to follow the last. They stand last, and are left to gather. So are
     * tasks that wait for nothing. */
    size_t deferred = stops_jobs(&agent->node->settings) ? 1 : 2;
    for (bool gathers = watcher->had_news;; gathers = watcher->perf) {
        if (gathers && poll(waits, COUNT(waits) - deferred,
                            milliseconds_until(fmin(time, monotonic_now() + MIN_ROUND_SECONDS))))
            return;
        if (monotonic_now() >= time || !wait_for_events(watcher, waits, COUNT(waits), time))
            return;
        /* The events of other processes need no round. A task is no job's until it is received. */
        double now = monotonic_now();
        if ((watcher->perf && poll(waits, COUNT(waits) - 1, 0) != 0) ||
            watcher_take_events(watcher, now))
            return;
    }
}

static int join_rare_sources(struct agent *agent, struct error *err)
{
    int sources[] = {agent->tracker.spool_changes, agent->children.signals, agent->peers.epoll,
                     agent->spool_workers.arrivals, agent->changes};
    agent->rare_sources = epoll_create1(EPOLL_CLOEXEC);
    for (size_t i = 0; i < COUNT(sources); i++)
        if (sources[i] >= 0 && epoll_ctl(agent->rare_sources, EPOLL_CTL_ADD, sources[i],
                                         &(struct epoll_event){.events = EPOLLIN}) < 0)
            return fail(err, "cannot wait for events: %m");
    return 0;
}

static int agent_init(struct agent *agent, struct node *node, struct error *err)
{
    agent->node = node;
    if (children_init(&agent->children, err) < 0)
        return -1;
    settings_reload_in_time(node);
    if (spool_workers_init(&agent->spool_workers, node, err) < 0 ||
        socket_server_init(&agent->peers, AGENT_PEERS, err) < 0 ||
        job_tracker_init(&agent->tracker, node, &agent->children, AGENT_TASKS, err) < 0)
        return -1;
    agent->changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    self_upgrade_init(&agent->upgrade, agent->changes);
    return join_rare_sources(agent, err);
}

enum agent_end agent_run(struct node *node, struct error *err)
{
    static struct agent agent;
    setpriority(PRIO_PROCESS, 0, NICENESS);
    if (agent_init(&agent, node, err) < 0)
        return AGENT_FAILED;
    close(AGENT_READY);
    while (!state_has_become_exposed(&agent)) {
        enum installation_state installation;
        double next = run_round(&agent, &installation);
        if (agent.tracker.spool_is_gone)
            break;
        if (installation != INSTALLATION_SAME) {
            job_tracker_checkpoint_all(&agent.tracker);
            return installation == INSTALLATION_REPLACED ? AGENT_REPLACED : AGENT_ENDED;
        }
        wait_until(&agent, next);
    }
    return AGENT_ENDED;
}
