#include "common/node/queue.h"

#include <string.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/node/age.h"
#include "common/node/log.h"

/* A handler that hangs for this long ends the process, and the agent starts another. */
enum { LONGEST_ENTRY = 120 };

int queue_add(const struct node *node, enum stage stage, json_object *entry, struct error *err)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct path name = path_of("%lld.%09ld-%d", (long long)now.tv_sec, now.tv_nsec, getpid());
    json_set_integer(entry, "format", SPOOL_FORMAT);
    age_set(json_add_object(entry, "queued"), 0);
    AUTO_FREE char *line = xstrdup(json_line(entry));
    json_object_object_del(entry, "queued");
    return replace_file_unsynced(spool_path(node, stage, name.text).text, line, strlen(line), 0600,
                                 err);
}

static enum outcome work_on(struct node *node, const char *path, queue_handler *handle)
{
    struct error err;
    AUTO_JSON json_object *entry = json_load(path, SPOOL_FORMAT, &err);
    if (!entry) {
        log_problem(node, "giving up %s", err.text);
        return DONE;
    }
    json_object_object_del(entry, "format");
    json_object_object_del(entry, "queued");
    alarm(LONGEST_ENTRY);
    reload_settings(node);
    enum outcome outcome = handle(node, entry, &err);
    alarm(0);
    if (outcome != DONE)
        log_problem(node, "%s; will try again", err.text);
    return outcome;
}

static bool is_too_old(const char *path)
{
    double added = strtod(base_name(path), NULL);
    if (wall_now() - added <= GIVE_UP_SECONDS)
        return false;
    struct error ignored;
    AUTO_JSON json_object *entry = json_load(path, SPOOL_FORMAT, &ignored);
    return age_of(json_member(entry, "queued"), added) > GIVE_UP_SECONDS;
}

bool queue_work(struct node *node, enum stage stage, queue_handler *handle)
{
    AUTO_CLOSE int claim = spool_claim(node, stage);
    AUTO(listing_free) struct listing queue = spool_list(node, stage);
    enum outcome outcome = DONE;
    size_t left = 0;
    for (size_t i = 0; i < queue.count; i++) {
        const char *name = queue.entries[i]->d_name;
        struct path path = spool_path(node, stage, name);
        if (left >= QUEUE_LIMIT || is_too_old(path.text)) {
            log_problem(node, "%s: giving up entries that are too old or too many",
                        spool_path(node, stage, "").text);
            unlink(path.text);
            continue;
        }
        if (outcome != UNREACHED)
            outcome = work_on(node, path.text, handle);
        left += outcome != DONE || unlink(path.text) < 0;
    }
    return !left;
}
