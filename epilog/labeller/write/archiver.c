#include "epilog/labeller/write/archiver.h"

#include <fcntl.h>
#include <grp.h>
#include <math.h>
#include <string.h>

#include "common/archive/archive.h"
#include "common/record/program_limit.h"
#include "common/spool/log.h"
#include "common/spool/spool_file.h"
#include "epilog/labeller/summarise/summariser_calls.h"
#include "epilog/labeller/write/queued_record_json.h"

enum { QUEUE_WAIT_MS = 1000, POLL_INTERVAL_MS = 4, SECONDS_PER_FILE = 86400 };
enum { MAX_TOGETHER = 50, MAX_BYTES_TOGETHER = 2 << 20 };
/* If the archive hangs for so long, the alarm ends the process, and the agent starts another. */
enum { MAX_APPEND_SECONDS = 120 };

/* The default size must not stand in for a larger one in a file that cannot be read now. */
static void prune_by_settings(const struct node *node, const char *directory, const char *cluster)
{
    struct node reloaded = *node;
    struct error ignored;
    if (node_reload(&reloaded, &ignored) == 0)
        archive_prune(directory, cluster,
                      fmax(node->settings.local_archive_mb, reloaded.settings.local_archive_mb));
}

/* The records must belong into one file. They share one wait for the disk. */
static int append(const struct node *node, const struct record_to_archive *records, size_t count,
                  struct error *err)
{
    const struct record_head *record = records[0].head;
    const struct settings *settings = &node->settings;
    struct path directory = for_node(&settings->archive_dir, node->name);
    if (check_trusted_if_squashed(directory.text, err) < 0 ||
        archive_prepare(directory.text, settings->archive_group, err) < 0 ||
        check_trusted_if_squashed(directory.text, err) < 0)
        return fail_in(err, "archive_dir");
    /* A missing group must not count as a failure, or the record would be appended again. */
    bool has_group = !settings->archive_group[0] || getgrnam(settings->archive_group);
    if (!has_group)
        log_problem(node, "archive_group is \"%s\", but there is no such group",
                    settings->archive_group);
    AUTO(buffer_free) struct buffer lines = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_pack_text(&lines, json_line(records[i].head->original));
        lines.bytes[lines.size - 1] = i + 1 < count ? '\n' : '\0';
    }
    if (archive_append_line(directory.text, has_group ? settings->archive_group : "",
                            record->cluster, record->end, lines.bytes, err) < 0)
        return -1;
    archive_expire(directory.text, record->cluster, settings->archive_days);
    /* A node's own disk may be its memory. */
    if (settings->archive_is_local)
        prune_by_settings(node, directory.text, record->cluster);
    return 0;
}

static struct record_head record_of_entry(json_object *entry)
{
    struct queued_record queued;
    json_struct_read(&QUEUED_RECORD_JSON, entry, &queued);
    struct record_head record = record_head_from_json(queued.record);
    json_struct_free(&QUEUED_RECORD_JSON, &queued);
    return record;
}

/* The first release queued records of any size. */
static bool is_too_large(const struct record_head *record)
{
    return record->format == RECORD_FORMAT &&
           strlen(json_line(record->original)) > MAX_PROGRAMS_BYTES;
}

enum queue_result archiver_take_queued(struct node *node, json_object *entry, struct error *err)
{
    AUTO(record_head_free) struct record_head record = record_of_entry(entry);
    if (!record.original)
        return QUEUE_DONE;
    AUTO(summariser_stop) struct summariser summariser = {0};
    if (is_too_large(&record) && summariser_shorten(&summariser, node, &record, err) < 0)
        return QUEUE_RETRY_ENTRY;
    return append(node, &(struct record_to_archive){.head = &record}, 1, err) == 0
               ? QUEUE_DONE
               : QUEUE_RETRY_ALL;
}

static bool is_for_same_file(const struct record_head *a, const struct record_head *b)
{
    return a->end / SECONDS_PER_FILE == b->end / SECONDS_PER_FILE &&
           strcmp(a->cluster, b->cluster) == 0;
}

/* Returns how many of the records, from the first on, are in the archive. */
static size_t append_all(const struct node *node, struct record_to_archive *records, size_t count)
{
    size_t done = 0;
    while (done < count) {
        size_t end = done + 1;
        while (end < count && is_for_same_file(records[done].head, records[end].head))
            end++;
        /* The queue's reader meets the same fault, and logs it. */
        struct error ignored;
        if (append(node, &records[done], end - done, &ignored) < 0)
            break;
        while (done < end)
            records[done++].is_kept = true;
    }
    return done;
}

/* Appends the records of the first of these entries together, and removes those entries. It stops
 * before an unusual one, which is left to queue_work(). Returns how many it has taken, or 0 after a
 * fault. */
static size_t take_together(const struct node *node, struct dirent **entries, size_t count)
{
    struct record_head heads[MAX_TOGETHER];
    struct record_to_archive records[MAX_TOGETHER];
    size_t loaded = 0, removed = 0, bytes = 0;
    for (; loaded < count && loaded < MAX_TOGETHER && bytes < MAX_BYTES_TOGETHER; loaded++) {
        AUTO_JSON json_object *entry = NULL;
        struct error ignored;
        spool_load(spool_path(node, RECORDS, entries[loaded]->d_name).text, &entry, &ignored);
        heads[loaded] = record_of_entry(entry);
        records[loaded] = (struct record_to_archive){.head = &heads[loaded]};
        size_t size = heads[loaded].original ? strlen(json_line(heads[loaded].original)) : 0;
        if (!size || size > MAX_PROGRAMS_BYTES) {
            record_head_free(&heads[loaded]);
            break;
        }
        bytes += size;
    }
    size_t appended = append_all(node, records, loaded);
    for (size_t i = 0; i < loaded; i++) {
        removed += i < appended && unlink(spool_path(node, RECORDS, entries[i]->d_name).text) == 0;
        record_head_free(&heads[i]);
    }
    return removed == loaded ? loaded : 0;
}

/* Returns whether it has taken all that was there. */
static bool take_ordinary_entries(struct node *node)
{
    AUTO_CLOSE int claim = spool_claim(node, RECORDS);
    AUTO(listing_free) struct listing queue = spool_list(node, RECORDS);
    size_t done = 0;
    for (size_t taken = 1; taken && done < queue.count; done += taken) {
        alarm(MAX_APPEND_SECONDS);
        reload_settings(node);
        taken = take_together(node, queue.entries + done, queue.count - done);
        alarm(0);
    }
    return done == queue.count && !queue.failure;
}

bool archiver_work(struct node *node)
{
    return take_ordinary_entries(node) || queue_work(node, RECORDS, archiver_take_queued);
}

/* The queue must have been empty before. What its reader has removed since is in the archive. */
static int sync_queue(const struct node *node, struct error *err)
{
    AUTO(listing_free) struct listing left = spool_list(node, RECORDS);
    errno = left.failure;
    if (left.failure)
        return fail(err, "%s: %m", spool_path(node, RECORDS, "").text);
    for (size_t i = 0; i < left.count; i++) {
        struct path path = spool_path(node, RECORDS, left.entries[i]->d_name);
        AUTO_CLOSE int fd = open(path.text, O_RDONLY | O_CLOEXEC);
        if ((fd < 0 ? errno != ENOENT : fdatasync(fd) < 0) ||
            (i + 1 == left.count && sync_parent_directory(path.text) < 0))
            return fail(err, "%s: cannot write: %m", path.text);
    }
    return 0;
}

void archiver_add(const struct node *node, struct record_to_archive *records, size_t count)
{
    struct error err;
    struct path queue = spool_path(node, RECORDS, "");
    bool is_behind = count && count_directory(queue.text) > 0;
    size_t done =
        node->settings.archive_is_local && !is_behind ? append_all(node, records, count) : 0;
    for (size_t i = done; i < count; i++) {
        AUTO_JSON json_object *entry = json_struct_write(
            &QUEUED_RECORD_JSON, &(struct queued_record){records[i].head->original});
        records[i].is_kept =
            (is_behind ? queue_add_synced : queue_add)(node, RECORDS, entry, &err) == 0;
        if (!records[i].is_kept)
            log_problem(node, "%s", err.text);
    }
    if (is_behind || done == count)
        return;
    /* Whoever sees a label should also find its record. */
    for (int ms = 0; ms < QUEUE_WAIT_MS && count_directory(queue.text); ms += POLL_INTERVAL_MS)
        usleep(1000 * POLL_INTERVAL_MS);
    if (sync_queue(node, &err) == 0)
        return;
    log_problem(node, "%s", err.text);
    for (size_t i = done; i < count; i++)
        records[i].is_kept = false;
}
