#include "common/spool/spool.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>

#include "common/base/clock.h"
#include "common/base/scope.h"

static const double CLAIM_WAIT = 30;

static const char *const STAGE_NAMES[STAGES] = {
    [RUNNING] = "running",
    [ENDED] = "ended",
    [READY] = "ready",
    [OUTBOX] = "outbox",
    [INBOX] = "inbox",
    [RUNS] = "runs",
    [RECHECKS] = "looks",
    [RECORDS] = "records",
    [IGNORED] = "ignored",
    [ALERTS] = "alerts",
    [ALERT_FILE_QUEUE] = "filings",
    [WEBHOOK_QUEUE] = "posts",
    [ORDERS] = "orders",
    [ARRAYS] = "arrays",
};

struct path spool_path(const struct node *node, enum stage stage, const char *name)
{
    return path_of("%s/spool/%s%s%s", node->state_dir.text, STAGE_NAMES[stage], name[0] ? "/" : "",
                   name);
}

struct listing spool_list(const struct node *node, enum stage stage)
{
    return list_directory(spool_path(node, stage, "").text);
}

int spool_prepare(const struct node *node, struct error *err)
{
    if (node_prepare(node, err) < 0)
        return -1;
    for (int stage = 0; stage < STAGES; stage++)
        if (make_directory(spool_path(node, stage, "").text, 0700, err) < 0)
            return -1;
    return 0;
}

int spool_claim(const struct node *node, enum stage stage)
{
    int fd = open(spool_path(node, stage, "").text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    double deadline = monotonic_now() + CLAIM_WAIT;
    while (flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK && monotonic_now() < deadline)
        usleep(20000);
    return fd;
}

struct entry_name spool_parse_name(const char *name)
{
    char *rest;
    struct entry_name entry = {.job = (uint32_t)strtoul(name, &rest, 10)};
    if (*rest == '-')
        entry.ended = (double)strtoull(rest + 1, &rest, 10) / 1000;
    return *rest ? (struct entry_name){0} : entry;
}

static struct path running_entry(const struct node *node, uint32_t job)
{
    return spool_path(node, RUNNING, path_of("%u", job).text);
}

static struct path ended_entry(const struct node *node, struct entry_name run)
{
    return spool_path(node, ENDED, path_of("%u-%.0f", run.job, run.ended * 1000).text);
}

bool spool_has_job(const struct node *node, uint32_t job)
{
    return access(running_entry(node, job).text, F_OK) == 0;
}

bool spool_ignores_job(const struct node *node, uint32_t job)
{
    return access(spool_path(node, IGNORED, path_of("%u", job).text).text, F_OK) == 0;
}

static int make_entry(const struct node *node, const char *path, struct error *err)
{
    static const enum stage WAITING[] = {ENDED, READY, OUTBOX, RUNS};
    size_t jobs = 0;
    for (size_t i = 0; i < COUNT(WAITING); i++)
        jobs += count_directory(spool_path(node, WAITING[i], "").text);
    if ((double)jobs >= node->settings.spool_limit)
        return fail(err,
                    "%.0f jobs wait for their labels, which is spool_limit; new ones are not "
                    "looked at",
                    node->settings.spool_limit);
    return make_directory(path, 0700, err);
}

/* 0 where there is no such file. */
static double written_at(const char *entry, const char *name)
{
    struct stat status;
    return stat(path_of("%s/%s", entry, name).text, &status) == 0 ? seconds_of(status.st_mtim) : 0;
}

static int move_on(const struct node *node, struct entry_name run, struct error *err)
{
    struct path ended = ended_entry(node, run);
    if (rename(running_entry(node, run.job).text, ended.text) < 0 && errno != ENOENT)
        return fail(err, "%s: %m", ended.text);
    return 0;
}

int spool_abandon_job(const struct node *node, uint32_t job, struct error *err)
{
    struct path entry = running_entry(node, job);
    double changed = written_at(entry.text, "."), sampled = written_at(entry.text, SERIES_FILE);
    return move_on(node, (struct entry_name){job, changed > sampled ? changed : sampled}, err);
}

struct origin spool_running_origin(const struct node *node, uint32_t job)
{
    return spool_origin(running_entry(node, job).text);
}

static int save_origin(const struct origin *origin, const char *entry, double start,
                       struct error *err)
{
    if (origin_save(origin, entry, err) < 0)
        return -1;
    struct timespec time = {(time_t)start, (long)(1e9 * (start - (double)(time_t)start))};
    utimensat(AT_FDCWD, path_of("%s/" ORIGIN_FILE, entry).text, (struct timespec[]){time, time}, 0);
    return 0;
}

int spool_open_job_at(const struct node *node, uint32_t job, const struct origin *origin,
                      double start, struct error *err)
{
    struct path entry = running_entry(node, job);
    struct origin old = spool_origin(entry.text);
    /* A prolog program or another step may have come first, and have been told more. */
    if (origin->is_from_step && old.boot.text[0] && !origin_is_before_boot(&old) &&
        (!old.is_from_step || old.partition[0]))
        return 0;
    bool differs = old.restarts != origin->restarts || strcmp(old.user, origin->user) != 0;
    bool is_other_run =
        old.boot.text[0] && (origin_is_before_boot(&old) || (differs && !old.is_from_step));
    if (old.is_from_step && !is_other_run)
        start = written_at(entry.text, ORIGIN_FILE);
    if ((is_other_run && spool_abandon_job(node, job, err) < 0) ||
        (!spool_has_job(node, job) && make_entry(node, entry.text, err) < 0))
        return -1;
    return save_origin(origin, entry.text, start, err);
}

int spool_open_job(const struct node *node, uint32_t job, const struct origin *origin,
                   struct error *err)
{
    return spool_open_job_at(node, job, origin, wall_now(), err);
}

static void complete_origin(const char *entry, const struct origin *told)
{
    struct origin old = spool_origin(entry);
    if (!old.is_from_step)
        return;
    struct origin origin = *told;
    origin.boot = old.boot;
    struct error ignored;
    save_origin(&origin, entry, written_at(entry, ORIGIN_FILE), &ignored);
}

/* An entry only moves on, so looking at the stages in their order misses none. */
static bool is_on_its_way(const struct node *node, uint32_t job)
{
    bool found = false;
    for (enum stage stage = ENDED; stage <= OUTBOX; stage++) {
        AUTO(listing_free) struct listing listing = spool_list(node, stage);
        for (size_t i = 0; i < listing.count; i++)
            found |= spool_parse_name(listing.entries[i]->d_name).job == job;
    }
    return found;
}

int spool_end_job(const struct node *node, uint32_t job, const struct origin *told,
                  const char *nodes, struct error *err)
{
    struct path running = running_entry(node, job);
    if (!spool_has_job(node, job)) {
        /* A second mark must not make an empty entry that could overtake the real one. */
        if (is_on_its_way(node, job))
            return 0;
        /* A node on which no step ran had no prolog, but reports all the same. */
        if (make_entry(node, running.text, err) < 0)
            return -1;
    }
    complete_origin(running.text, told);
    AUTO_FREE char *place = NULL;
    int length = asprintf(&place, "%s\n%s\n%s\n%.3f\n", told->cluster, nodes, this_boot().text,
                          uptime_now());
    /* Without it, the writer asks Slurm. */
    struct error ignored;
    if (length < 0)
        place = NULL;
    else
        replace_file_unsynced(path_of("%s/" EPILOG_FILE, running.text).text, place, (size_t)length,
                              0600, &ignored);
    return move_on(node, (struct entry_name){job, wall_now()}, err);
}

int spool_end_late(const struct node *node, struct entry_name run, struct error *err)
{
    /* The job may be running here again by now. */
    if (spool_has_job(node, run.job) &&
        written_at(running_entry(node, run.job).text, ORIGIN_FILE) <= run.ended)
        return move_on(node, run, err);
    return is_on_its_way(node, run.job) ? 0 : make_entry(node, ended_entry(node, run).text, err);
}
