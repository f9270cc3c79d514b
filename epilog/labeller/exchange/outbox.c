#include "epilog/labeller/exchange/outbox.h"

#include <math.h>
#include <string.h>
#include <sys/time.h>

#include "common/base/clock.h"
#include "common/os/backoff.h"
#include "common/slurm/nodelist.h"
#include "common/spool/log.h"
#include "epilog/labeller/exchange/collected_summaries.h"
#include "epilog/labeller/exchange/peer_sender.h"

static const struct backoff RESENDING = {.shortest = 1.5, .longest = 120, .factor = 0.5};
static const double JITTER = 0.5;
/* So many nodes of one job send to its writer in a second. */
static const double SENDERS_PER_SECOND = 500;
enum { LIKELY_WRITERS = 8 };

static struct path outbox_path(const struct node *node, const struct summary_head *summary)
{
    return spool_path(node, OUTBOX, summary_name(summary).text);
}

/* Returns the node whose turn it is, which the caller frees. Returns NULL if that is this node, at
 * which the turns end. */
static char *writer_of(const struct node *node, const struct summary_head *summary)
{
    char *writer = nodelist_at(summary->job_nodes, summary->turn);
    if (writer && strcmp(writer, node->name) != 0)
        return writer;
    free(writer);
    return NULL;
}

int outbox_add(const struct node *node, const struct summary_head *summary, struct error *err)
{
    AUTO_FREE char *writer = writer_of(node, summary);
    if (!writer && summary->job_nodes[0])
        return collected_summary_add(node, summary, err);
    return summary_save(outbox_path(node, summary).text, summary, err);
}

enum file_state outbox_find_own(const struct node *node, const struct summary_head *summary,
                                struct error *err)
{
    const struct path places[] = {outbox_path(node, summary),
                                  collected_summary_path(node, summary, COLLECTED_NEW),
                                  collected_summary_path(node, summary, COLLECTED_USED)};
    for (size_t i = 0; i < COUNT(places); i++) {
        if (file_is_missing(places[i].text))
            continue;
        AUTO(summary_head_free) struct summary_head stored;
        enum file_state state = summary_load(places[i].text, &stored, err);
        if (must_be_kept(state) || strcmp(stored.node, node->name) == 0)
            return state;
    }
    return FILE_MISSING;
}

static char *untried_writer(const char *nodes, const struct summary_head *summary)
{
    for (size_t i = 0; i < LIKELY_WRITERS; i++) {
        char *name = nodelist_at(nodes, i);
        if (!name || !summary_head_was_passed_by(summary, name))
            return name;
        free(name);
    }
    return NULL;
}

bool outbox_pass_on(const struct node *node, const struct summary_head *summary, const char *nodes,
                    bool seeks_writer)
{
    if (summary->is_lost || summary_head_was_passed_by(summary, node->name))
        return false;
    AUTO(summary_head_free) struct summary_head copy = summary_head_copy(summary);
    if (seeks_writer)
        summary_head_mark_passed_by(&copy, node->name);
    AUTO_FREE char *next = untried_writer(nodes, &copy);
    if (!next || strcmp(next, node->name) == 0)
        return false;
    /* The summary comes back here if the next node stays silent. */
    struct path there_and_back = path_of("%s,%s", next, node->name);
    copy.job_nodes = seeks_writer ? there_and_back.text : nodes;
    copy.summarised_after = summary_age(&copy);
    copy.is_unplaced = false;
    while (access(outbox_path(node, &copy).text, F_OK) == 0)
        copy.ended += 0.001;
    struct error ignored;
    return summary_save(outbox_path(node, &copy).text, &copy, &ignored) == 0;
}

/* Only a node that has been tried loses its turn, so that all senders come to the same next one. */
static void note_silence(const struct node *node, const char *path, struct summary_head *summary,
                         double age)
{
    bool is_first = !summary->tried_since.is_set;
    if (!is_first && age < summary->tried_since.value + node->settings.takeover_wait)
        return;
    summary->turn += !is_first;
    summary->tried_since = SOME_NUMBER(age);
    struct error ignored;
    summary_save(path, summary, &ignored);
}

/* Makes one try. Returns the seconds until the next, or INFINITY if there is none. */
static double deliver(const struct node *node, const char *path, struct summary_head summary)
{
    double age = summary_age(&summary), silence = fmax(0, age - summary.summarised_after);
    size_t node_count = nodelist_count(summary.job_nodes);
    /* The nodes of a large job must not all send at the same moment. */
    double spread = (double)node_count / SENDERS_PER_SECOND;
    double delay = spread * fmod(summary.uptime * 997 + getpid() / 991.0, 1);
    /* The first try may come before the writer's own epilog has started its agent. */
    bool is_overdue = silence >= RESENDING.shortest;
    AUTO_FREE char *writer = writer_of(node, &summary);
    if (writer && silence < delay)
        return delay - silence;
    if (writer && is_overdue) {
        note_silence(node, path, &summary, age);
        free(writer);
        writer = writer_of(node, &summary);
    }
    /* The turns are this node's own business. */
    summary.job_nodes = NULL;
    summary.turn = 0;
    summary.tried_since.is_set = false;
    summary.is_unplaced |= !node_count;
    summary.from = node->name;
    summary.ended_by_now = SOME_NUMBER(wall_now() - summary_age(&summary));
    struct peer_message message = {.type = PEER_SUMMARY, .summary = summary};
    struct error err;
    if (writer)
        peer_send(node, writer, &message, is_overdue);
    else if (collected_summary_add(node, &summary, &err) < 0)
        log_problem(node, "%s", err.text);
    else if (unlink(path) == 0)
        return INFINITY;
    struct backoff rule = RESENDING;
    rule.shortest += spread;
    return backoff_jitter(backoff_pause(rule, silence), JITTER, fmod(wall_now() * 1e4, 1));
}

static double load_and_deliver(const struct node *node, const char *path)
{
    struct error err;
    AUTO(summary_head_free) struct summary_head summary;
    enum file_state state = summary_load(path, &summary, &err);
    if (state == FILE_SOUND && summary_age(&summary) <= GIVE_UP_SECONDS)
        return deliver(node, path, summary);
    if (state == FILE_SOUND)
        log_problem(node, "giving up a summary: %s: it has waited for seven days", path);
    if (state == FILE_SOUND || state == FILE_DAMAGED)
        unlink(path);
    return spool_report(node, state, &err);
}

double outbox_poll(const struct node *node)
{
    AUTO(listing_free) struct listing outbox = spool_list(node, OUTBOX);
    double next = spool_report_listing(node, OUTBOX, &outbox);
    for (size_t i = 0; i < outbox.count; i++) {
        struct path path = spool_path(node, OUTBOX, outbox.entries[i]->d_name);
        /* The modification time of a summary's file is the time at which it is next due. */
        struct stat status;
        double wait = stat(path.text, &status) == 0 ? seconds_of(status.st_mtim) - wall_now() : 0;
        if (wait <= 0 || wait > 2 * RESENDING.longest) {
            wait = load_and_deliver(node, path.text);
            if (isinf(wait))
                continue;
            double due = wall_now() + wait;
            struct timeval time = {(time_t)due, (suseconds_t)(fmod(due, 1) * 1e6)};
            utimes(path.text, (struct timeval[]){time, time});
        }
        next = fmin(next, wait);
    }
    return next;
}
