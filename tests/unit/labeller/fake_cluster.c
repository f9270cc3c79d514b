#include "tests/unit/labeller/fake_cluster.h"

#include <glob.h>
#include <pthread.h>

#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/slurm/comment_writes.h"
#include "common/slurm/controller.h"
#include "common/slurm/forward.h"
#include "common/slurm/nodelist.h"
#include "common/spool/log.h"
#include "epilog/labeller/exchange/inbox.h"
#include "epilog/labeller/exchange/outbox.h"
#include "epilog/labeller/write/recheck.h"
#include "tests/unit/labeller/io_faults.h"

struct fake_cluster cluster;

/* The clocks stand still unless a test puts them forward, so a slow machine changes no result. */
static time_t started;

STAND_IN(clock_gettime);
int stand_in_clock_gettime(clockid_t clock, struct timespec *now)
{
    *now = (struct timespec){(clock == CLOCK_REALTIME ? started : 5000) + cluster.skipped, 0};
    return 0;
}

/* The waits for the disk and for the archiver only cost time here. */
STAND_IN(fdatasync);
int stand_in_fdatasync(int fd)
{
    return 0;
}

STAND_IN(fsync);
int stand_in_fsync(int fd)
{
    return 0;
}

STAND_IN(usleep);
int stand_in_usleep(useconds_t time)
{
    return 0;
}

/* A sender then does its work at once. */
STAND_IN(pthread_create);
int stand_in_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*work)(void *), void *context)
{
    return EAGAIN;
}

static void add_to_log(const char *format, va_list arguments)
{
    size_t used = strlen(cluster.log);
    vsnprintf(cluster.log + used, sizeof cluster.log - used, format, arguments);
}

STAND_IN(log_info);
void stand_in_log_info(const struct node *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_to_log(format, arguments);
    va_end(arguments);
}

STAND_IN(log_problem);
void stand_in_log_problem(const struct node *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_to_log(format, arguments);
    va_end(arguments);
}

STAND_IN(node_reload);
int stand_in_node_reload(struct node *node, struct error *err)
{
    return 0;
}

STAND_IN(reload_settings);
bool stand_in_reload_settings(struct node *node)
{
    return true;
}

STAND_IN(cluster_name);
char *stand_in_cluster_name(struct error *err)
{
    return xstrdup("c");
}

void receive(size_t node, const char *message)
{
    static unsigned number;
    struct path path = spool_path(node_at(node), INBOX, path_of("%09u", number++).text);
    struct error err;
    assert_int_equal(replace_file(path.text, message, strlen(message), 0600, &err), 0);
}

STAND_IN(forward_to_nodes);
int stand_in_forward_to_nodes(struct libslurm_child *child, const char *list, const char *socket,
                              const char *message, struct error *err)
{
    free(cluster.last_message);
    free(cluster.last_recipients);
    cluster.last_message = xstrdup(message);
    cluster.last_recipients = xstrdup(list);
    int result = 0;
    for (size_t i = 0; i < NODE_COUNT; i++) {
        if (!nodelist_has(list, node_at(i)->name))
            continue;
        cluster.nodes[i].received++;
        if (cluster.nodes[i].is_down)
            result = fail(err, "%s is down", node_at(i)->name);
        else
            receive(i, message);
    }
    return result;
}

static void copy_row(const struct fake_row *from, struct job_rows *rows)
{
    struct job_row row = from->row;
    row.admin_comment = (char *)from->admin_comment;
    row.system_comment = (char *)from->system_comment;
    AUTO(buffer_free) struct buffer buffer = {0};
    job_row_pack(&buffer, &row);
    job_row_unpack(&buffer, rows);
}

static int count_query(struct accounting *accounting, struct job_rows *rows, struct error *err)
{
    *rows = (struct job_rows){0};
    cluster.queries++;
    accounting->calls++;
    accounting->has_failed = cluster.slurmdbd_is_down;
    return cluster.slurmdbd_is_down ? fail(err, "slurmdbd is down") : 0;
}

STAND_IN(accounting_find);
int stand_in_accounting_find(struct accounting *accounting, const char *name, const uint32_t *jobs,
                             size_t count, struct job_rows *rows, struct error *err)
{
    assert_string_equal(name, "c");
    cluster.largest_query = count > cluster.largest_query ? count : cluster.largest_query;
    if (count_query(accounting, rows, err) < 0)
        return -1;
    for (size_t i = 0; i < cluster.row_count; i++) {
        bool is_asked_for = false;
        for (size_t j = 0; j < count; j++)
            is_asked_for |= cluster.rows[i].row.job == jobs[j];
        if (is_asked_for)
            copy_row(&cluster.rows[i], rows);
    }
    return 0;
}

/* Every row counts as a failure of the node. */
STAND_IN(accounting_node_failures);
int stand_in_accounting_node_failures(struct accounting *accounting, const char *name,
                                      const char *node, time_t from, time_t to,
                                      struct job_rows *rows, struct error *err)
{
    if (count_query(accounting, rows, err) < 0)
        return -1;
    for (size_t i = 0; i < cluster.row_count; i++)
        copy_row(&cluster.rows[i], rows);
    return 0;
}

static void write_comment(struct comment_write *write)
{
    assert_true(write->row->is_final);
    write->is_written = !cluster.refuses_writes && write->row->job != cluster.refused_job;
    if (!write->is_written) {
        error_set(&write->err, "slurmdbd refuses");
        return;
    }
    cluster.writes++;
    cluster.recent_writes += write->is_recent;
    for (struct fake_row *to = cluster.rows; to < cluster.rows + cluster.row_count; to++)
        if (to->row.job == write->row->job && to->row.end == write->row->end)
            set_text_sized(write->is_system ? to->system_comment : to->admin_comment,
                           sizeof to->admin_comment, write->text);
}

STAND_IN(comment_writes_make);
void stand_in_comment_writes_make(struct accounting *accounting, struct comment_write *writes,
                                  size_t count)
{
    cluster.batches += count > 0;
    for (size_t i = 0; i < count; i++)
        write_comment(&writes[i]);
}

struct node *node_at(size_t index)
{
    return &cluster.nodes[index].node;
}

int fake_cluster_set_up(void **state)
{
    memset(&cluster, 0, sizeof cluster);
    /* A new file must not seem to come from the future. */
    started = time(NULL) + 3600;
    cluster.directory = scratch_directory();
    for (size_t i = 0; i < NODE_COUNT; i++) {
        struct node *node = node_at(i);
        snprintf(node->name, sizeof node->name, "n%zu", i + 1);
        node->state_dir = path_of("%s/%s", cluster.directory.text, node->name);
        node->settings = (struct settings){.state_dir = node->state_dir,
                                           .archive_dir = node_path(node, "archive"),
                                           .archive_is_local = true,
                                           .local_archive_mb = 256,
                                           .takeover_wait = 60,
                                           .recheck_wait = 60,
                                           .database_rate = 200};
        struct error err;
        assert_int_equal(node_prepare(node, &err) | spool_prepare(node, &err), 0);
    }
    return 0;
}

int fake_cluster_tear_down(void **state)
{
    for (size_t i = 0; i < NODE_COUNT; i++)
        pending_runs_free(&cluster.nodes[i].pending);
    free(cluster.last_message);
    free(cluster.last_recipients);
    remove_tree(cluster.directory.text);
    return 0;
}

struct fake_row *add_row(uint32_t job, char *nodes)
{
    assert_true(cluster.row_count < MAX_ROWS);
    struct fake_row *added = &cluster.rows[cluster.row_count++];
    added->row = (struct job_row){.job = job,
                                  .start = (time_t)wall_now() - 100,
                                  .end = (time_t)wall_now(),
                                  .is_final = true,
                                  .is_whole = true,
                                  .node_count = (uint32_t)nodelist_count(nodes),
                                  .cluster = "c",
                                  .user = "ada",
                                  .partition = "main",
                                  .nodes = nodes};
    return added;
}

struct summary_head summary_on(size_t node, uint32_t job, const char *job_nodes)
{
    struct boot_id boot = this_boot();
    struct summary_head summary = {
        .original = json_tokener_parse(
            "{\"cpu_seconds\":90,\"of_a_later_release\":[1],\"programs\":[{\"path\":\"/opt/bwa\","
            "\"label\":\"bwa\",\"confidence\":0.9,\"cpu_seconds\":90}]}"),
        .format = SPOOL_FORMAT,
        .job = job,
        .node = node_at(node)->name,
        .cluster = "c",
        .job_nodes = job_nodes,
        .first_task = wall_now() - 99,
        .ended = wall_now(),
        .boot = boot.text,
        .uptime = uptime_now()};
    struct summary_head copy = summary_head_copy(&summary);
    summary_head_free(&summary);
    return copy;
}

void end_job(size_t node, uint32_t job, const char *job_nodes)
{
    AUTO(summary_head_free) struct summary_head summary = summary_on(node, job, job_nodes);
    struct error err;
    assert_int_equal(outbox_add(node_at(node), &summary, &err), 0);
}

static void pass_time(int seconds, bool writes)
{
    for (int second = 0; second < seconds; second++, cluster.skipped++) {
        for (struct fake_node *at = cluster.nodes; at < cluster.nodes + NODE_COUNT; at++) {
            if (at->is_down)
                continue;
            inbox_poll(&at->node);
            outbox_poll(&at->node);
            if (!writes)
                continue;
            struct writer writer = {&at->node, &at->slurmdbd, &(struct summariser){0}};
            pending_runs_poll(&at->pending, &writer);
            recheck_poll(&at->node, &at->slurmdbd, &at->rechecks_paused_until);
        }
    }
}

void exchange_for(int seconds)
{
    pass_time(seconds, false);
}

void run_for(int seconds)
{
    pass_time(seconds, true);
}

size_t files_in(size_t node, enum stage stage, const char *directory)
{
    return count_directory(spool_path(node_at(node), stage, directory).text);
}

size_t archived_records(size_t node)
{
    AUTO(globfree) glob_t days = {0};
    glob(node_path(node_at(node), "archive/*/*.jsonl").text, 0, NULL, &days);
    size_t lines = 0;
    for (size_t i = 0; i < days.gl_pathc; i++) {
        struct error err;
        AUTO_FREE char *text = read_file(days.gl_pathv[i], 1 << 28, NULL, &err);
        for (const char *at = text; at && *at; at++)
            lines += *at == '\n';
    }
    return lines;
}
