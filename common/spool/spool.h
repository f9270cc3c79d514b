/* The spool, in which a job's data waits between the steps of its way.
 *
 * Each stage is a directory. Each step ends with a rename, so any process may be killed at any
 * time.
 *
 *   running/JOB/      The prolog hook makes it, with ORIGIN_FILE. The agent and its probes fill it.
 *   ended/JOB-TIME/   The epilog hook adds EPILOG_FILE and renames it. TIME is in milliseconds.
 *   ready/JOB-TIME/   The agent renames it once PROGRAMS_FILE is complete.
 *   ready/.JOB-TIME/  The labeller renames it when it has made the summary, and then removes it.
 *   outbox/JOB-TIME   The node's summary stays here until the job's writer acknowledges it.
 *   inbox/            Messages from other nodes wait here as they arrived.
 *   runs/JOB/         The writer keeps the summaries here until it has written the comment.
 *   looks/JOB-TIME    A comment stays here until the writer has checked it again.
 *   records/TIME      A run's record stays here until it is in the archive.
 *   ignored/JOB       This marks a running job that is in none of `partitions`.
 *
 *   alerts/TIME       An alert stays here until it is in syslog and in the next two queues.
 *   filings/TIME      A copy of it stays here until it is in alert_file.
 *   posts/TIME        A copy of it stays here until the webhook has accepted it.
 *   orders/TIME       An order stays here until it has been carried out.
 *   arrays/           Each job array that has had an alert has a mark here.
 *
 * The plugin uses this module, so nothing here ends the process.
 */
#pragma once

#include <stdint.h>

#include "common/spool/origin.h"

/* Every JSON file of the spool holds this version. It also covers the other files of its entry. */
enum { SPOOL_FORMAT = 1 };

/* A summary, alert or order that could not be delivered for this long is given up. A record is
 * never given up, and neither is a file that spool_file.h says to keep. */
enum { GIVE_UP_SECONDS = 7 * 86400 };

/* These hold the series of the job's processes, of its node and of its GPUs. A long job's series
 * are thinned: see common/series/thinning.h. A probe's file is empty until it has a sample. */
#define SERIES_FILE "series.csv"
#define NODE_SERIES_FILE "node.csv"
#define GPU_SERIES_FILE "gpu.csv"
/* This empty file says that another job has been on the node together with this one. */
#define SHARED_FILE "shared"
/* This holds a struct task_message, for the job's user and control group. */
#define TASK_FILE "task"
/* This holds the job's processes. See agent/recover/checkpoint.h. */
#define PROCESSES_FILE "processes"
/* This holds the job's behaviour on the node, as it was some minutes after the start. */
#define EARLY_FILE "early.json"
/* This holds the job's code profile. See common/profile/code_profile_json.h. */
#define CODE_PROFILE_FILE "code.json"
/* This holds the behaviour of the whole run, where the metrics come from Prometheus or LDMS. */
#define FETCHED_FILE "fetched.json"
/* This has four lines: the cluster, the job's nodes, the boot id, and the uptime at the end. */
#define EPILOG_FILE "place"
/* This holds what the job ran. See common/record/programs_file_json.h. */
#define PROGRAMS_FILE "programs.json"

/* The agent passes a job's spool entry to jobident-probe as this descriptor. */
enum { PROBE_ENTRY = 3 };

enum stage {
    RUNNING,
    ENDED,
    READY,
    OUTBOX,
    INBOX,
    RUNS,
    RECHECKS,
    RECORDS,
    IGNORED,
    ALERTS,
    ALERT_FILE_QUEUE,
    WEBHOOK_QUEUE,
    ORDERS,
    ARRAYS,
    STAGES
};

/* Returns the path of a name in a stage. For "" it returns the directory of the stage. */
struct path spool_path(const struct node *node, enum stage stage, const char *name);
struct listing spool_list(const struct node *node, enum stage stage);

/* Calls node_prepare(), and creates the directories of all stages. */
int spool_prepare(const struct node *node, struct error *err);

/* Locks the stage, so that the caller is its only reader while the returned descriptor is open. It
 * returns -1 if the directory cannot be opened. A killed agent's children outlive it for a moment,
 * and their successors wait here. After half a minute they go on without the lock, since a process
 * that the kernel holds for so long will do no more. */
int spool_claim(const struct node *node, enum stage stage);

struct entry_name {
    uint32_t job; /* This is 0 if the name is none of ours. */
    double ended; /* This is 0 for a running job. */
};
struct entry_name spool_parse_name(const char *name);

bool spool_has_job(const struct node *node, uint32_t job);
bool spool_ignores_job(const struct node *node, uint32_t job);

/* All is unknown if the job has no running entry. */
struct origin spool_running_origin(const struct node *node, uint32_t job);

/* These do the work of the prolog hook and the epilog hook. Each may be called twice for one job.
 * They make no new entry while `spool_limit` jobs wait for their labels. `start` is a wall time,
 * and for spool_open_job() it is now. `told` is what Slurm has told the epilog hook. */
int spool_open_job_at(const struct node *node, uint32_t job, const struct origin *origin,
                      double start, struct error *err);
int spool_open_job(const struct node *node, uint32_t job, const struct origin *origin,
                   struct error *err);
int spool_end_job(const struct node *node, uint32_t job, const struct origin *told,
                  const char *nodes, struct error *err);

/* Ends the entry of a job that has ended without an epilog hook. The job's last sign of life counts
 * as its end. */
int spool_abandon_job(const struct node *node, uint32_t job, struct error *err);

/* Ends the entry in place of an epilog hook that could not do so. See notes.h. */
int spool_end_late(const struct node *node, struct entry_name run, struct error *err);
