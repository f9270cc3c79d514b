#include "common/spool/queue.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>

#include "common/base/clock.h"
#include "common/spool/log.h"
#include "common/spool/spool_file.h"

/* A handler that hangs for this long ends the process, and the agent starts another. */
enum { MAX_ENTRY_SECONDS = 120 };

static struct path new_entry(const struct node *node, enum stage stage)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    /* A coarse clock gives two entries the same time. */
    struct path path;
    do
        path = spool_path(
            node, stage,
            path_of("%lld.%09ld-%d", (long long)now.tv_sec, now.tv_nsec++, getpid()).text);
    while (access(path.text, F_OK) == 0);
    return path;
}

static int write_entry(const char *path, json_object *entry, struct error *err)
{
    AUTO_JSON json_object *wrapped = envelope_wrap(entry, boot_time_now());
    const char *line = json_line(wrapped);
    return replace_file_unsynced(path, line, strlen(line), 0600, err);
}

int queue_add(const struct node *node, enum stage stage, json_object *entry, struct error *err)
{
    return write_entry(new_entry(node, stage).text, entry, err);
}

/* The sync comes after the rename, so that the queue's reader needn't wait for it. */
int queue_add_synced(const struct node *node, enum stage stage, json_object *entry,
                     struct error *err)
{
    struct path path = new_entry(node, stage);
    if (write_entry(path.text, entry, err) < 0)
        return -1;
    AUTO_CLOSE int fd = open(path.text, O_WRONLY | O_CLOEXEC);
    bool is_done_already = fd < 0 && errno == ENOENT;
    if (is_done_already || (fd >= 0 && fdatasync(fd) == 0 && sync_parent_directory(path.text) == 0))
        return 0;
    error_set(err, "%s: cannot write: %m", path.text);
    /* The caller will add it again. */
    unlink(path.text);
    return -1;
}

static enum queue_result work_on(struct node *node, const char *path,
                                 const struct envelope *envelope, queue_handler *handle)
{
    AUTO_JSON json_object *entry = envelope_unwrap(envelope);
    struct error err;
    alarm(MAX_ENTRY_SECONDS);
    reload_settings(node);
    enum queue_result result = handle(node, entry, &err);
    alarm(0);
    if (result == QUEUE_DONE)
        return QUEUE_DONE;
    log_problem(node, "%s; will try again", err.text);
    /* A needless save would look like a new entry to the agent, which would try again too soon. */
    AUTO(envelope_free) struct envelope after = envelope_from_json(entry);
    if (!json_object_equal(envelope->progress, after.progress)) {
        AUTO_JSON json_object *wrapped = envelope_wrap(entry, envelope->queued);
        json_save(path, wrapped, &err);
    }
    return result;
}

/* A record is the only copy of what a job ran, so it waits for ever. */
static bool is_too_old(enum stage stage, const char *name, struct boot_time queued)
{
    double added = strtod(name, NULL);
    return stage != RECORDS && wall_now() - added > GIVE_UP_SECONDS &&
           age_since(queued.boot.text, queued.uptime, added) > GIVE_UP_SECONDS;
}

bool queue_work(struct node *node, enum stage stage, queue_handler *handle)
{
    AUTO_CLOSE int claim = spool_claim(node, stage);
    AUTO(listing_free) struct listing queue = spool_list(node, stage);
    bool has_fault = isfinite(spool_report_listing(node, stage, &queue));
    enum queue_result result = QUEUE_DONE;
    size_t left = 0;
    for (size_t i = 0; i < queue.count; i++) {
        const char *name = queue.entries[i]->d_name;
        /* An entry is read before it is given up, but not only to wait. */
        if (result == QUEUE_RETRY_ALL && left < MAX_QUEUE_ENTRIES &&
            !is_too_old(stage, name, (struct boot_time){0})) {
            left++;
            continue;
        }
        struct path path = spool_path(node, stage, name);
        struct error err;
        AUTO_JSON json_object *entry = NULL;
        enum file_state state = spool_load(path.text, &entry, &err);
        AUTO(envelope_free) struct envelope envelope = envelope_from_json(entry);
        if (state != FILE_SOUND) {
            has_fault |= isfinite(spool_report(node, state, &err));
            if (state == FILE_DAMAGED)
                unlink(path.text);
        } else if (left >= MAX_QUEUE_ENTRIES || is_too_old(stage, name, envelope.queued)) {
            log_problem(node, "%s: giving up entries that are too old or too many",
                        spool_path(node, stage, "").text);
            unlink(path.text);
        } else {
            result =
                result == QUEUE_RETRY_ALL ? result : work_on(node, path.text, &envelope, handle);
            left += result != QUEUE_DONE || unlink(path.text) < 0;
        }
    }
    return !left && !has_fault;
}
