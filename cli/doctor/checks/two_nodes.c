/* --job: a second job, on two nodes. Its summary must reach the first through slurmd, and be
 * acknowledged. It is a job of its own, since a label's record is only on the job's first node,
 * which in a job of two need not be this one. */
#include <string.h>

#include "cli/doctor/checks/test_job.h"
#include "common/base/clock.h"
#include "common/slurm/controller.h"
#include "common/slurm/forward.h"
#include "common/slurm/nodelist.h"
#include "common/spool/spool.h"

/* How many seconds a missing summary is waited for. A node sends it again several times in that. */
static const double SUMMARY_WAIT = 30;

#define NO_SECOND_NODE "Slurm gives a job no second node here: %s"

/* The same options have just run a job on one node, so a refusal is about the second. */
void submit_two_node_job(struct host *host, struct findings *findings)
{
    struct error err;
    if (submit_job(host, 0, "--nodes=2", &err) < 0)
        add_finding(findings, STATUS_SKIP, NO_SECOND_NODE, err.text);
}

/* Slurm may accept a job that a limit will never let start. Gives squeue's word for that, or "". */
static struct path node_limit_of(const struct host *host)
{
    struct path jobs = path_of("--jobs=%u", host->job), reason;
    struct error ignored;
    if (run_program((char *[]){"squeue", "--noheader", "--format=%r", jobs.text, NULL}, &reason,
                    &ignored) == 0 &&
        (strstr(reason.text, "PartitionNodeLimit") || strstr(reason.text, "PartitionConfig") ||
         strstr(reason.text, "MaxNodePerJob")))
        return reason;
    return (struct path){""};
}

/* Whether this node has sent its summary, and has had it acknowledged. */
static bool is_acknowledged(const struct host *host)
{
    AUTO(live_job_free) struct live_job job;
    struct error ignored;
    /* Until the epilog has run, there may be no entry yet. */
    if (controller_find(host->job, &job, &ignored) < 0 || job.is_running || job.is_completing)
        return false;
    /* In the order in which an entry moves, so that it cannot slip past. */
    static const enum stage STAGES_OF_SUMMARY[] = {RUNNING, ENDED, READY, OUTBOX, RUNS};
    for (size_t i = 0; i < COUNT(STAGES_OF_SUMMARY); i++) {
        struct path stage = spool_path(&host->node, STAGES_OF_SUMMARY[i], "");
        AUTO(listing_free) struct listing entries = list_directory(stage.text);
        for (size_t j = 0; j < entries.count; j++)
            if (spool_parse_name(entries.entries[j]->d_name).job == host->job)
                return false;
    }
    return true;
}

/* Whether the caller can see the spool of a node that sends its summary to the first. */
static bool is_sender(const struct host *host)
{
    AUTO_FREE char *first = nodelist_at(host->job_nodes.text, 0);
    return can_inspect_node(host) && nodelist_has(host->job_nodes.text, host->node.name) &&
           strcmp(first, host->node.name) != 0;
}

static bool is_complete(const struct host *host)
{
    return comment_nodes_reported(host->job_label.text) >= nodelist_count(host->job_nodes.text);
}

/* In a silent trial, the label may be in an archive that only the first node has. */
static bool needs_label(const struct host *host)
{
    return host->node.settings.comment_field != FIELD_NONE || !is_sender(host);
}

/* It goes on until the way is proved, a summary is overdue, or the time is up. */
void await_two_node_job(struct host *host, struct findings *findings)
{
    AUTO(accounting_close) struct accounting accounting = {0};
    for (double deadline = 0; deadline == 0 || monotonic_now() < deadline; sleep(1)) {
        AUTO(job_rows_free) struct job_rows rows;
        const struct job_row *row = poll_job(host, &accounting, &rows);
        if (host->job_progress == JOB_QUEUED && node_limit_of(host).text[0])
            return;
        if (!row)
            continue;
        if (!row->start || row->node_count < 2)
            return;
        host->job_label = label_of(host, row);
        if ((is_complete(host) || !needs_label(host)) &&
            (!is_sender(host) || is_acknowledged(host))) {
            host->job_progress = JOB_LABELLED;
            return;
        }
        if (deadline == 0 && (host->job_label.text[0] || !needs_label(host)))
            deadline = monotonic_now() + SUMMARY_WAIT;
    }
}

/* Sends the job's nodes an acknowledgement of nothing, as a labeller here would. A failure names
 * its cause, which a missing summary does not. Only SlurmdUser's messages are taken. */
static void probe_nodes(const struct host *host, struct findings *findings)
{
    struct path socket = path_of("%s/" PEERS_SOCKET, host->node.settings.state_dir.text);
    struct path message = path_of("{\"format\":%d,\"received\":{}}", SPOOL_FORMAT);
    struct error err;
    if (!can_inspect_node(host) ||
        forward_to_nodes(NULL, host->job_nodes.text, socket.text, message.text, &err) == 0)
        return;
    add_finding(findings, STATUS_FAIL, "%s", err.text);
    add_advice(findings,
               "run jobident doctor as root there; see that it has the same state_dir, and "
               "that this node may connect to its SlurmdPort");
}

static void report_proof(const struct host *host, struct findings *findings)
{
    if (needs_label(host))
        add_finding(findings, STATUS_OK, "job %u on %s got %s", host->job, host->job_nodes.text,
                    host->job_label.text);
    else
        add_finding(findings, STATUS_OK,
                    "the first node of job %u on %s has acknowledged this node's summary",
                    host->job, host->job_nodes.text);
}

static void report_failure(const struct host *host, struct findings *findings)
{
    const char *nodes = host->job_nodes.text;
    if (is_complete(host) || !needs_label(host))
        add_finding(findings, STATUS_FAIL,
                    "the first node of job %u on %s has not acknowledged this node's summary",
                    host->job, nodes);
    else if (host->job_label.text[0])
        add_finding(findings, STATUS_FAIL, "not all nodes of job %u on %s reported: it got %s",
                    host->job, nodes, host->job_label.text);
    else
        add_finding(findings, STATUS_FAIL, "job %u on %s has ended, but got no label in time",
                    host->job, nodes);
    add_advice(findings,
               "run jobident doctor as root on each of %s, and look for \"cannot reach the "
               "agent\" in jobident.log in their state_dir",
               nodes);
}

void end_two_node_job(struct host *host, struct findings *findings)
{
    findings->count = 0;
    struct path limit = host->job_progress == JOB_QUEUED ? node_limit_of(host) : (struct path){""};
    if (limit.text[0]) {
        add_finding(findings, STATUS_SKIP, NO_SECOND_NODE, limit.text);
        cancel_job(host, findings);
    } else if (host->job_progress < JOB_ENDED) {
        add_finding(
            findings, STATUS_WARN,
            "the way between nodes is not proved: slurmdbd did not see job %u %s in time, so it "
            "is cancelled",
            host->job, host->job_progress == JOB_QUEUED ? "start" : "end");
        add_advice(findings,
                   "try a longer --wait, or name two idle nodes with --nodelist after --");
        cancel_job(host, findings);
    } else if (nodelist_count(host->job_nodes.text) < 2) {
        add_finding(findings, STATUS_SKIP, "job %u got only one node, with the options after --",
                    host->job);
    } else {
        (host->job_progress == JOB_LABELLED ? report_proof : report_failure)(host, findings);
        probe_nodes(host, findings);
    }
}
