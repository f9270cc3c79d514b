#include "tests/unit/labeller/spool_scene.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <syslog.h>

#include "agent/jobs/saved_programs.h"
#include "common/archive/archive.h"
#include "common/archive/lines.h"
#include "common/base/alloc.h"
#include "common/base/clock.h"
#include "common/base/random.h"
#include "common/base/text.h"
#include "common/corrections/corrections.h"
#include "common/slurm/comment_writes.h"
#include "common/slurm/controller.h"
#include "common/slurm/forward.h"
#include "common/spool/log.h"
#include "epilog/labeller/exchange/inbox.h"
#include "epilog/labeller/exchange/outbox.h"
#include "epilog/labeller/summarise/ready_entries.h"
#include "epilog/labeller/write/archiver.h"
#include "epilog/labeller/write/pending_runs.h"
#include "epilog/labeller/write/recheck.h"
#include "helpers/alerter/alert_file.h"
#include "helpers/alerter/alert_syslog.h"
#include "tests/unit/labeller/io_faults.h"

/* Jobs, by where they are at first. */
enum { AT_AGENT = 1, WRITTEN_HERE, WRITTEN_THERE, IN_OUTBOX, IN_RECORDS, OVERWRITTEN, JOBS };
enum { PURGED = 20, SPARED, NEWER = 30, DAMAGED = 40 };
enum { PAUSE = 200, LONG_AGO = 30 * 86400 };

#define NEWER_ENTRY "{\"format\":2,\"job\":30,\"node\":\"n2\"}"

struct outside {
    char comments[JOBS][256];
    char sent[JOBS][1024]; /* the last summary that n2 has had */
    bool was_in_syslog, was_posted, was_ordered;
    time_t end, skipped; /* the jobs' end, and how far the clocks have been put forward */
};

static struct outside *outside;

static void require(bool condition)
{
    if (!condition)
        abort();
}

static const char *nodes_of(uint32_t job)
{
    return job == WRITTEN_HERE                        ? "n1,n2"
           : job == WRITTEN_THERE || job == IN_OUTBOX ? "n2,n1"
                                                      : "n1";
}

/* Of a record or a summary. */
static char *essence_of(json_object *record)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fprintf(out, "job %.0f of %s:", json_number(record, "job"), json_text(record, "cluster"));
    FOR_JSON_ARRAY (program, json_member(record, "programs"))
        fprintf(out, " %s %.0f s,", json_text(program.value, "label"),
                json_number(program.value, "cpu_seconds"));
    for (size_t i = 0; i < (json_length(json_member(record, "nodes")) ?: 1); i++) {
        json_object *nodes = json_member(record, "nodes");
        json_object *features =
            json_member(nodes ? json_object_array_get_idx(nodes, i) : record, "features");
        fprintf(out, " node with %d metrics", features ? json_object_object_length(features) : 0);
    }
    fclose(out);
    return text;
}

STAND_IN(clock_gettime);
REAL(clock_gettime);
int stand_in_clock_gettime(clockid_t clock, struct timespec *now)
{
    int result = real_clock_gettime(clock, now);
    now->tv_sec += outside ? outside->skipped : 0;
    return result;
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

STAND_IN(log_info);
void stand_in_log_info(const struct node *node, const char *format, ...)
{
}

STAND_IN(log_problem);
void stand_in_log_problem(const struct node *node, const char *format, ...)
{
}

STAND_IN(syslog);
void stand_in_syslog(int priority, const char *format, ...)
{
    outside->was_in_syslog = true;
}
void checked_syslog(int priority, int flag, const char *format, ...) __asm__("__wrap___syslog_chk");
void checked_syslog(int priority, int flag, const char *format, ...)
{
    outside->was_in_syslog = true;
}

STAND_IN(reload_settings);
bool stand_in_reload_settings(struct node *node)
{
    return true;
}

STAND_IN(node_reload);
int stand_in_node_reload(struct node *node, struct error *err)
{
    return 0;
}

STAND_IN(cluster_name);
char *stand_in_cluster_name(struct error *err)
{
    return xstrdup("c");
}

STAND_IN(controller_find);
int stand_in_controller_find(uint32_t job, struct live_job *found, struct error *err)
{
    *found = (struct live_job){0};
    return 0;
}

STAND_IN(forward_to_nodes);
int stand_in_forward_to_nodes(struct libslurm_child *child, const char *list, const char *socket,
                              const char *message, struct error *err)
{
    AUTO_JSON json_object *summary = json_tokener_parse(message);
    AUTO_FREE char *essence = essence_of(summary);
    int64_t job = json_integer(summary, "job", 1, JOBS - 1);
    if (job)
        SET_TEXT(outside->sent[job], essence);
    return 0;
}

STAND_IN(accounting_find);
int stand_in_accounting_find(struct accounting *accounting, const char *cluster,
                             const uint32_t *jobs, size_t count, struct job_rows *rows,
                             struct error *err)
{
    *rows = (struct job_rows){0};
    for (const uint32_t *job = jobs; job < jobs + count; job++)
        if (*job < JOBS)
            *APPEND(rows->rows, rows->count) =
                (struct job_row){.job = *job,
                                 .start = outside->end - 100,
                                 .end = outside->end,
                                 .is_final = true,
                                 .is_whole = true,
                                 .node_count = strchr(nodes_of(*job), ',') ? 2 : 1,
                                 .cluster = xstrdup("c"),
                                 .user = xstrdup("alice"),
                                 .account = xstrdup("physics"),
                                 .partition = xstrdup("main"),
                                 .nodes = xstrdup(nodes_of(*job)),
                                 .admin_comment = xstrdup(outside->comments[*job]),
                                 .system_comment = xstrdup("")};
    return 0;
}

STAND_IN(comment_writes_make);
void stand_in_comment_writes_make(struct accounting *accounting, struct comment_write *writes,
                                  size_t count)
{
    for (size_t i = 0; i < count; i++) {
        SET_TEXT(outside->comments[writes[i].row->job], writes[i].text);
        writes[i].is_written = true;
    }
}

static void put(struct path path, const char *text)
{
    struct error err;
    require(
        make_directory(path_of("%.*s", (int)(base_name(path.text) - path.text - 1), path.text).text,
                       0700, &err) == 0 &&
        replace_file(path.text, text, strlen(text), 0600, &err) == 0);
}

static struct path entry_name(uint32_t job)
{
    return path_of("%u-%lld000", job, (long long)outside->end);
}

/* A checkpoint, a summary and a record all have these members. */
static struct path made_up_job(struct random *random, uint32_t job, const char *node)
{
    static const char *const LABELS[] = {"bwa", "gromacs", "lammps", "samtools"};
    AUTO_JSON json_object *record = json_tokener_parse(
        path_of("{\"format\":1,\"cluster\":\"c\",\"job\":%u,\"start\":%lld,\"end\":%lld}", job,
                (long long)outside->end - 100, (long long)outside->end)
            .text);
    json_set_integer(record, "first_task", outside->end - 100);
    json_set_integer(record, "ended", outside->end);
    json_set_text(record, "node", node);
    if (strcmp(node, "n1") == 0)
        json_set_text(record, "job_nodes", nodes_of(job));
    json_object *programs = json_add_array(record, "programs");
    for (size_t i = 0, count = 1 + random_below(random, COUNT(LABELS)); i < count; i++) {
        json_object *program = json_object_new_object();
        json_set_text(program, "path", path_of("/opt/%s", LABELS[i]).text);
        json_set_text(program, "label", LABELS[i]);
        json_set_number(program, "confidence", 0.9, 2);
        json_set_integer(program, "cpu_seconds", 1 + (int64_t)random_below(random, 1000));
        json_object_array_add(programs, program);
    }
    return path_of("%s", json_line(record));
}

static struct path made_up_series(struct random *random, const char *metric)
{
    struct path text = path_of("time,%s\n", metric);
    for (int time = 0; time < 100; time += 5)
        text = path_of("%s%d,%d\n", text.text, time, (int)random_below(random, 1000));
    return text;
}

static void put_entry(struct random *random, const struct node *node, enum stage stage,
                      uint32_t job)
{
    struct path entry = spool_path(node, stage, entry_name(job).text);
    put(path_of("%s/" ORIGIN_FILE, entry.text), "c\nalice\nphysics\nmain\n0\n\n\n");
    put(path_of("%s/" EPILOG_FILE, entry.text), path_of("c\n%s\n\n0\n", nodes_of(job)).text);
    put(path_of("%s/" PROGRAMS_FILE, entry.text), made_up_job(random, job, "n1").text);
    put(path_of("%s/" SERIES_FILE, entry.text), made_up_series(random, "memory_bytes").text);
    put(path_of("%s/" NODE_SERIES_FILE, entry.text), made_up_series(random, "node_load").text);
}

static const enum stage STAGES_WITH_JSON[] = {
    ENDED,   READY,  OUTBOX,           INBOX,         RUNS,  RECHECKS,
    RECORDS, ALERTS, ALERT_FILE_QUEUE, WEBHOOK_QUEUE, ORDERS};

/* Its name says 1970. */
static struct path odd_file(const struct node *node, enum stage stage, uint32_t job)
{
    const char *form = stage <= READY  ? "-1000/" PROGRAMS_FILE
                       : stage == RUNS ? "/n2.new"
                                       : "-1000";
    return spool_path(node, stage, path_of("%u%s", job + (stage == ENDED), form).text);
}

static void put_odd_files(const struct node *node)
{
    const struct timespec long_ago[] = {{outside->end - LONG_AGO, 0}, {outside->end - LONG_AGO, 0}};
    for (size_t i = 0; i < COUNT(STAGES_WITH_JSON); i++) {
        enum stage stage = STAGES_WITH_JSON[i];
        put(odd_file(node, stage, NEWER), NEWER_ENTRY);
        require(utimensat(AT_FDCWD, odd_file(node, stage, NEWER).text, long_ago, 0) == 0);
        if (stage > READY)
            put(odd_file(node, stage, DAMAGED), "{\"form");
    }
}

static struct path old_day(const struct node *node)
{
    return path_of("%s/c/2001-01-01.jsonl", node->settings.archive_dir.text);
}

static void set_up_node(struct node *node, const char *directory, bool archive_is_local)
{
    *node = (struct node){.name = "n1", .state_dir = path_of("%s", directory)};
    node->settings = (struct settings){.state_dir = node->state_dir,
                                       .archive_dir = path_of("%s/archive", directory),
                                       .archive_is_local = archive_is_local,
                                       .local_archive_mb = 1,
                                       .alert_file = path_of("%s/alerts.jsonl", directory),
                                       .alert_url = {"stand-in"},
                                       .corrections_file = path_of("%s/corrections", directory),
                                       .comment_field = FIELD_ADMIN,
                                       .metric_source = SOURCE_SAMPLER,
                                       .sample_interval = 5,
                                       .takeover_wait = LONG_AGO,
                                       .recheck_wait = 60};
    struct error err;
    require(spool_prepare(node, &err) == 0);
}

void scene_create(struct scene *scene, const char *directory, uint64_t seed)
{
    outside =
        mmap(NULL, sizeof *outside, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(outside != MAP_FAILED);
    outside->end = time(NULL);
    scene->outside = outside;
    struct node *node = &scene->node;
    struct random random = {seed};
    set_up_node(node, directory, seed % 2);

    put_entry(&random, node, ENDED, AT_AGENT);
    put_entry(&random, node, READY, WRITTEN_HERE);
    put(spool_path(node, INBOX, "1"), made_up_job(&random, WRITTEN_HERE, "n2").text);
    put_entry(&random, node, READY, WRITTEN_THERE);
    put(spool_path(node, OUTBOX, entry_name(IN_OUTBOX).text),
        made_up_job(&random, IN_OUTBOX, "n1").text);
    struct path now = path_of("%lld", (long long)outside->end);
    put(spool_path(node, RECORDS, now.text),
        path_of("{\"format\":1,\"record\":%s}", made_up_job(&random, IN_RECORDS, "n1").text).text);
    put(spool_path(node, RECHECKS, entry_name(OVERWRITTEN).text),
        path_of(
            "{\"format\":1,\"cluster\":\"c\",\"start\":%lld,\"text\":\"jobident[static=bwa:0.90 "
            "dynamic=unknown nodes=1/1]\"}",
            (long long)outside->end - 100)
            .text);
    put(spool_path(node, INBOX, "2"), "{\"format\":1,\"job\":9,\"flagged\":[]}");
    put(spool_path(node, ALERTS, now.text),
        "{\"format\":1,\"event\":{\"id\":\"the-alert\"},\"slurm\":{\"job\":{\"id\":9}},"
        "\"jobident\":{\"label\":\"xmrig\"}}");
    put(old_day(node), path_of("%s\n%s\n", made_up_job(&random, PURGED, "n1").text,
                               made_up_job(&random, SPARED, "n1").text)
                           .text);
    put(node->settings.corrections_file,
        "{\"format\":1,\"id\":1,\"scope\":\"file\",\"label\":\"wave\"}\n");
    put_odd_files(node);
}

void scene_free(struct scene *scene)
{
    munmap(scene->outside, sizeof *outside);
    outside = NULL;
}

void scene_run_agent(struct scene *scene)
{
    AUTO(listing_free) struct listing ended = spool_list(&scene->node, ENDED);
    for (size_t i = 0; i < ended.count; i++) {
        struct job *job = job_create(&scene->node, ENDED, ended.entries[i]->d_name);
        if (!job)
            continue;
        SET_TEXT(job->ended_name, ended.entries[i]->d_name);
        struct error err;
        if (saved_programs_load(&scene->node, job))
            saved_programs_hand_over(&scene->node, job, &err);
        job_destroy(job);
    }
}

static enum queue_result note_post(struct node *node, json_object *alert, struct error *err)
{
    outside->was_posted |= strcmp(json_text_at(alert, "event.id"), "the-alert") == 0;
    return QUEUE_DONE;
}

static enum queue_result note_order(struct node *node, json_object *order, struct error *err)
{
    outside->was_ordered |= json_number(order, "job") == 9;
    return QUEUE_DONE;
}

static const char *unless_purged(void *context, const char *line)
{
    AUTO_JSON json_object *record = json_tokener_parse(line);
    return json_number(record, "job") == PURGED ? NULL : line;
}

void scene_run_workers(struct scene *scene)
{
    struct node *node = &scene->node;
    struct summariser summariser = {0};
    struct pending_runs pending = {0};
    struct slurmdbd_pacing database = {0};
    struct writer writer = {node, &database, &summariser};
    double resting_until = 0;
    outside->skipped += PAUSE;
    ready_entries_poll(&summariser, &(struct metric_fetches){0}, node, false);
    inbox_poll(node);
    outside->skipped += PAUSE;
    outbox_poll(node);
    /* The first call only finds the jobs. */
    pending_runs_poll(&pending, &writer);
    outside->skipped += PAUSE;
    pending_runs_poll(&pending, &writer);
    pending_runs_free(&pending);
    recheck_poll(node, &database, &resting_until);
    archiver_work(node);
    queue_work(node, ALERTS, syslog_and_queue_alert);
    queue_work(node, ALERT_FILE_QUEUE, file_alert);
    queue_work(node, WEBHOOK_QUEUE, note_post);
    queue_work(node, ORDERS, note_order);

    struct error err;
    lines_rewrite(old_day(node).text, &(struct line_filter){.change = unless_purged}, &err);
    corrections_append(&node->settings, &(struct correction){.scope = "file", .label = "new"},
                       &err);
}

static void note_record(void *context, struct job_record *record)
{
    char **essences = context;
    essences[record->head.job <= SPARED ? record->head.job : 0] = essence_of(record->original);
}

/* Half a line stays where the disk filled up, and the record comes again behind it. */
static void ignore(void *context, const struct error *err)
{
}

static bool file_holds(struct path path, const char *part)
{
    struct error err;
    AUTO_FREE char *text = read_file(path.text, 1 << 20, NULL, &err);
    return text && strstr(text, part);
}

char *scene_outcome(const struct scene *scene)
{
    const struct node *node = &scene->node;
    char *text = NULL, *essences[SPARED + 1] = {0};
    size_t size;
    FILE *out = open_memstream(&text, &size);
    archive_read_records((char *[]){(char *)node->settings.archive_dir.text, NULL},
                         &(struct record_reader){note_record, ignore, essences});
    for (size_t job = 0; job < COUNT(essences); job++) {
        if (essences[job])
            fprintf(out, "archived %s\n", essences[job]);
        if (job < JOBS && outside->sent[job][0])
            fprintf(out, "sent %s\n", outside->sent[job]);
        if (job < JOBS && outside->comments[job][0])
            fprintf(out, "comment of %zu: %s\n", job, outside->comments[job]);
        free(essences[job]);
    }
    fprintf(out, "alert in syslog %d, in the file %d, posted %d; order given %d\n",
            outside->was_in_syslog, file_holds(node->settings.alert_file, "xmrig"),
            outside->was_posted, outside->was_ordered);
    AUTO(corrections_free) struct corrections corrections;
    struct error err;
    bool is_whole = corrections_load(&corrections, node->settings.corrections_file.text, &err) == 0;
    fprintf(out, "corrections whole %d\n", is_whole && corrections.count >= 2);
    size_t newer = 0, damaged = 0;
    for (size_t i = 0; i < COUNT(STAGES_WITH_JSON); i++) {
        newer += file_holds(odd_file(node, STAGES_WITH_JSON[i], NEWER), NEWER_ENTRY);
        damaged += !file_is_missing(odd_file(node, STAGES_WITH_JSON[i], DAMAGED).text);
    }
    fprintf(out, "newer entries %zu of %zu, damaged ones %zu\n", newer, COUNT(STAGES_WITH_JSON),
            damaged);
    fclose(out);
    return text;
}
