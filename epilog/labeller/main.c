/* jobident-labeller does all that follows a job's end on a node. It runs as root, since it owns the
 * spool and speaks to Slurm. It leaves metrics, models and merging to jobident-summariser.
 *
 * It is called as `jobident-labeller STATE_DIR NODE [MODE]`:
 *
 *   - Without a mode, it works through the spool, and ends once there is no more work.
 *   - With `archive`, it works through the records that wait for the archive, and ends likewise.
 *   - With a JOB, it leaves an early verdict in that running job's entry.
 *   - With JOB-TIME, it tries once to fetch the metrics for the ready entry of that name.
 *
 * The labeller starts the last mode itself, and the agent starts the others.
 */
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/inotify.h>

#include "common/base/clock.h"
#include "common/os/backoff.h"
#include "common/os/privileges.h"
#include "common/spool/log.h"
#include "epilog/labeller/exchange/inbox.h"
#include "epilog/labeller/exchange/outbox.h"
#include "epilog/labeller/exchange/peer_sender.h"
#include "epilog/labeller/summarise/ready_entries.h"
#include "epilog/labeller/summarise/summariser_calls.h"
#include "epilog/labeller/write/archiver.h"
#include "epilog/labeller/write/lost_runs.h"
#include "epilog/labeller/write/pending_runs.h"
#include "epilog/labeller/write/recheck.h"

/* Every mode must be able to kill its summariser. It opens files for it that belong to other users,
 * such as those of LDMS, and Slurm's configuration may be closed to root too. */
#define TO_MEASURE (CAPABILITY(CAP_KILL) | CAPABILITY(CAP_DAC_READ_SEARCH))
/* New files of the archive get the group archive_group. */
#define TO_LABEL (TO_MEASURE | CAPABILITY(CAP_CHOWN))
/* A shared archive may belong to nobody, because other nodes write it with root_squash. */
#define TO_ARCHIVE (TO_LABEL | CAPABILITY(CAP_DAC_OVERRIDE) | CAPABILITY(CAP_FOWNER))

static const double IDLE_WAIT = 10;
/* While jobs keep coming, those that end within this time share a pass. It grows with the time for
 * which they have come, but a summary is still acknowledged before it is sent again. */
static const struct backoff GATHERING = {.longest = 0.8, .factor = 0.25};
/* After so many seconds without an arrival, jobs no longer count as coming. */
static const double LULL = 2;
/* Arrivals cause no pass sooner than this after the last one. */
static const double PASS_INTERVAL = 0.2;
/* If Slurm, a file system or the summariser hangs for so many seconds, the alarm ends the labeller.
 * The agent then starts a new one. */
enum { MAX_PASS = 600 };

struct labeller {
    struct summariser summariser;
    struct metric_fetches fetches;
    struct pending_runs pending;
    struct slurmdbd_pacing slurmdbd;
    /* These are monotonic times. */
    double lost_runs_due, rechecks_paused_until, coming_since, last_arrival;
};

static bool spool_has_work(const struct node *node)
{
    size_t entries = access(node_path(node, FRESH_MARK).text, F_OK) == 0;
    for (enum stage stage = READY; stage <= RECHECKS; stage++) {
        AUTO(listing_free) struct listing listing = spool_list(node, stage);
        entries += listing.count + (listing.failure != 0);
    }
    return entries > 0;
}

/* Makes one round of calls to slurmdbd. Returns the seconds until the next is due, or INFINITY. */
static double run_round(struct labeller *labeller, const struct node *node)
{
    struct slurmdbd_pacing *slurmdbd = &labeller->slurmdbd;
    double now = monotonic_now();
    if (now < slurmdbd->next_round)
        return slurmdbd->next_round - now;
    if (now >= labeller->lost_runs_due)
        labeller->lost_runs_due = now + lost_runs_poll(node, slurmdbd);
    struct writer writer = {node, slurmdbd, &labeller->summariser};
    double next = pending_runs_poll(&labeller->pending, &writer);
    if (!slurmdbd->accounting.has_failed)
        next = fmin(next, recheck_poll(node, slurmdbd, &labeller->rechecks_paused_until));
    bool has_called = slurmdbd->accounting.calls > 0;
    slurmdbd_end_round(slurmdbd, &node->settings, next);
    /* A summary may have been passed on, which the next pass sends. */
    if (has_called && count_directory(spool_path(node, OUTBOX, "").text))
        return 0;
    return fmin(next, labeller->lost_runs_due - now);
}

/* Visits each stage once. Returns the seconds until the next pass is due, or INFINITY. */
static double run_pass(struct labeller *labeller, struct node *node)
{
    alarm(MAX_PASS);
    bool has_bad_setting = !reload_settings(node);
    double next =
        ready_entries_poll(&labeller->summariser, &labeller->fetches, node, has_bad_setting);
    next = fmin(next, inbox_poll(node));
    next = fmin(next, outbox_poll(node));
    next = fmin(next, run_round(labeller, node));
    alarm(0);
    return next;
}

/* Waits up to `seconds` for an event of the inotify descriptor. Returns whether there is any. */
static bool await_arrival(int arrivals, double seconds)
{
    return poll(&(struct pollfd){arrivals, POLLIN, 0}, 1, (int)ceil(1000 * seconds)) != 0;
}

static void forget_arrivals(int arrivals)
{
    for (char events[4096]; read(arrivals, events, sizeof events) > 0;)
        continue;
}

/* Call this at an arrival. It sleeps while more may come, but not beyond the time `due`. */
static void gather(struct labeller *labeller, double last_pass, double due)
{
    double now = monotonic_now();
    if (now > labeller->last_arrival + LULL)
        labeller->coming_since = now;
    double until = fmax(last_pass + PASS_INTERVAL,
                        now + backoff_pause(GATHERING, now - labeller->coming_since));
    usleep((useconds_t)(1e6 * fmax(0, fmin(until, due) - now)));
    labeller->last_arrival = monotonic_now();
}

static int label_jobs(struct node *node)
{
    AUTO_CLOSE int claim = spool_claim(node, READY);
    AUTO_CLOSE int arrivals = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (inotify_add_watch(arrivals, spool_path(node, READY, "").text, IN_MOVED_TO) < 0 ||
        inotify_add_watch(arrivals, spool_path(node, INBOX, "").text, IN_MOVED_TO) < 0) {
        log_problem(node, "%s: cannot watch the directory: %m", spool_path(node, READY, "").text);
        return 1;
    }
    if (!spool_has_work(node))
        return 0;
    signal(SIGPIPE, SIG_IGN);

    static struct labeller labeller;
    while (!state_is_exposed(node)) {
        forget_arrivals(arrivals);
        double wait = fmax(run_pass(&labeller, node), 0), now = monotonic_now();
        if (await_arrival(arrivals, isinf(wait) ? IDLE_WAIT : fmin(wait, MAX_PASS)))
            gather(&labeller, now, now + wait);
        else if (isinf(wait) && !peer_send_is_busy())
            break;
    }
    summariser_stop(&labeller.summariser);
    accounting_close(&labeller.slurmdbd.accounting);
    return 0;
}

/* It stays while records keep coming. If it cannot watch for them, the agent starts it again. */
static int archive_records(struct node *node)
{
    AUTO_CLOSE int arrivals = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    struct path queue = spool_path(node, RECORDS, "");
    bool stays = inotify_add_watch(arrivals, queue.text, IN_MOVED_TO) >= 0 &&
                 count_directory(queue.text) > 0;
    do {
        forget_arrivals(arrivals);
        if (!archiver_work(node))
            return EXIT_WORK_LEFT;
    } while (stays && await_arrival(arrivals, IDLE_WAIT) && !state_is_exposed(node));
    return 0;
}

/* Stores what the summariser measures of a job as `file` in its entry. The result is
 * FETCH_INCOMPLETE if it was stored, but a later try may do better. */
static enum fetch_status store_behaviour(const struct node *node, enum stage stage,
                                         const char *name, const char *file)
{
    AUTO(summariser_stop) struct summariser summariser = {.measures = true};
    AUTO(summariser_answer_free) struct summariser_answer answer;
    struct path entry = spool_path(node, stage, name);
    struct error err;
    if (summariser_measure(&summariser, node, stage, name, &answer, &err) == 0) {
        const char *line = json_line(answer.json);
        if (replace_file_unsynced(path_of("%s/%s", entry.text, file).text, line, strlen(line), 0600,
                                  &err) == 0)
            return answer.reply.should_retry ? FETCH_INCOMPLETE : FETCH_DONE;
    }
    /* A running job may have ended meanwhile. */
    if (!file_is_missing(entry.text))
        log_problem(node, "%s", err.text);
    return summariser.lacks_user ? FETCH_NO_USER : FETCH_FAILED;
}

static int leave_early_verdict(struct node *node, const char *job)
{
    alarm(MAX_PASS);
    /* A mistyped setting may be the one that names the site's model. */
    if (!reload_settings(node))
        return 1;
    if (file_is_missing(spool_path(node, RUNNING, job).text))
        return 0;
    enum fetch_status status = store_behaviour(node, RUNNING, job, EARLY_FILE);
    return status != FETCH_DONE && status != FETCH_INCOMPLETE;
}

static int fetch_metrics(struct node *node, const char *name)
{
    reload_settings(node);
    return (int)store_behaviour(node, READY, name, FETCHED_FILE);
}

int main(int argc, char **argv)
{
    static struct node node;
    struct error err;
    const char *mode = argc == 4 ? argv[3] : NULL;
    if (node_from_command(&node, argc - (mode != NULL), argv, &err) < 0) {
        fprintf(stderr, "jobident-labeller: %s\n", err.text);
        return 2;
    }
    bool archives = mode && strcmp(mode, "archive") == 0;
    uint64_t needed = archives ? TO_ARCHIVE : mode ? TO_MEASURE : TO_LABEL;
    if (privileges_keep(needed, TO_MEASURE | CAPABILITIES_TO_DROP, &err) < 0) {
        log_problem(&node, "jobident-labeller: %s", err.text);
        return 1;
    }
    if (archives)
        return archive_records(&node);
    if (!mode)
        return label_jobs(&node);
    if (strchr(mode, '-'))
        return fetch_metrics(&node, mode);
    return leave_early_verdict(&node, path_of("%u", spool_parse_name(mode).job).text);
}
