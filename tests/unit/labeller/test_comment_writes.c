/* Batches of comments against a model of slurmdbd, which stands in for the libslurm child so that
 * any call can fail. tests/cluster/jobs/write_in_batches.bats has the real one. */
#include "tests/unit/unit.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "common/base/text.h"
#include "common/slurm/comment_writes.h"
#include "common/slurm/dbd_calls.h"
#include "common/slurm/quick_acks.h"
#include "epilog/labeller/write/slurmdbd_pacing.h"
#include "tests/unit/labeller/io_faults.h"

enum { RUNS_IN_DATABASE = 40, ARRAY_JOB = 19, TEXT_SIZE = 8 };

static struct {
    struct job_row rows[RUNS_IN_DATABASE];
    char committed[RUNS_IN_DATABASE][TEXT_SIZE], changed[RUNS_IN_DATABASE][TEXT_SIZE];
    bool is_recent[RUNS_IN_DATABASE];
    uint32_t bad_job;    /* libslurm crashes when this job is changed. */
    size_t failing_call; /* The call with this number fails, counted from 1. */
    bool loses_commits, is_down;
    long ms_per_call, now_ms, locked_since_ms, longest_lock_ms;
    size_t calls, modifications, commits, connections, locked;
} database;

STAND_IN(clock_gettime);
int stand_in_clock_gettime(clockid_t clock, struct timespec *now)
{
    *now = (struct timespec){1000 + database.now_ms / 1000, database.now_ms % 1000 * 1000000};
    return 0;
}

static void end_transaction(bool commits)
{
    if (commits)
        memcpy(database.committed, database.changed, sizeof database.changed);
    memcpy(database.changed, database.committed, sizeof database.changed);
    if (database.locked && database.now_ms - database.locked_since_ms > database.longest_lock_ms)
        database.longest_lock_ms = database.now_ms - database.locked_since_ms;
    database.locked = 0;
}

/* As in Slurm, an array's id selects all its tasks. */
static void select_rows(struct buffer *request, bool *is_selected)
{
    struct job_selection selection;
    buffer_unpack(request, &selection, sizeof selection);
    free(buffer_unpack_text(request));
    free(buffer_unpack_text(request));
    for (size_t i = 0; i < selection.job_count; i++) {
        uint32_t id;
        buffer_unpack(request, &id, sizeof id);
        for (size_t j = 0; j < RUNS_IN_DATABASE; j++) {
            const struct job_row *row = &database.rows[j];
            bool has_id = selection.array_job
                              ? row->array_job == selection.array_job && row->array_task == id
                              : row->job == id || row->array_job == id;
            is_selected[j] |= has_id && (!selection.has_state ||
                                         (row->state == selection.state &&
                                          row->end >= selection.from && row->end <= selection.to));
        }
    }
}

static int change_rows(struct buffer *request)
{
    bool is_selected[RUNS_IN_DATABASE] = {0}, is_system;
    select_rows(request, is_selected);
    buffer_unpack(request, &is_system, sizeof is_system);
    AUTO_FREE char *text = buffer_unpack_text(request);
    database.modifications++;
    for (size_t i = 0; i < RUNS_IN_DATABASE; i++) {
        if (!is_selected[i])
            continue;
        if (database.rows[i].job == database.bad_job)
            return LIBSLURM_CRASHED;
        assert_false(database.is_recent[i] && database.locked);
        if (!database.locked++)
            database.locked_since_ms = database.now_ms;
        SET_TEXT(database.changed[i], text);
    }
    return 0;
}

static void read_rows(struct buffer *request, struct buffer *reply)
{
    bool is_selected[RUNS_IN_DATABASE] = {0};
    select_rows(request, is_selected);
    for (size_t i = 0; i < RUNS_IN_DATABASE; i++) {
        struct job_row row = database.rows[i];
        row.admin_comment = database.changed[i];
        if (is_selected[i])
            job_row_pack(reply, &row);
    }
}

STAND_IN(libslurm_child_call);
int stand_in_libslurm_child_call(struct libslurm_child *child, libslurm_handler *handler,
                                 const struct buffer *request, struct buffer *reply,
                                 struct error *err)
{
    struct buffer unread = request ? *request : (struct buffer){0};
    *child = (struct libslurm_child){.pid = 1, .started = child->started};
    if (child->started == 0)
        child->started = 1000 + (double)database.now_ms / 1000;
    database.now_ms += database.ms_per_call;
    error_set(err, "a fault");
    if (++database.calls == database.failing_call || database.is_down)
        return -1;
    database.connections += handler == dbd_connect;
    database.commits += handler == dbd_commit;
    if (handler == dbd_set_comment)
        return change_rows(&unread);
    if (handler == dbd_get_jobs)
        read_rows(&unread, reply);
    else
        end_transaction(handler == dbd_commit && !database.loses_commits);
    return 0;
}

STAND_IN(libslurm_child_stop);
void stand_in_libslurm_child_stop(struct libslurm_child *child)
{
    end_transaction(false);
    *child = (struct libslurm_child){0};
}

/* Each of 20 jobs has two runs. The jobs from 10 to 19 are the tasks of one array. */
static void fill_database(struct random *random)
{
    memset(&database, 0, sizeof database);
    for (uint32_t i = 0; i < RUNS_IN_DATABASE; i++) {
        uint32_t job = 1 + i / 2;
        bool is_task = job >= 10 && job <= ARRAY_JOB;
        database.rows[i] =
            (struct job_row){.job = job,
                             .array_job = is_task ? ARRAY_JOB : 0,
                             .array_task = job - 10,
                             .end = 100 + (time_t)(i % 2 * 2 + random_below(random, 2)) - job % 2,
                             .state = 3 + (random_below(random, 4) == 0),
                             .cluster = "c"};
    }
}

/* Returns how many of the first `count` runs have got a comment of their own. */
static size_t write_first(struct accounting *accounting, size_t count)
{
    AUTO_FREE struct comment_write *writes = xcalloc(count, sizeof *writes);
    char texts[RUNS_IN_DATABASE][TEXT_SIZE];
    for (size_t i = 0; i < count; i++) {
        snprintf(texts[i], sizeof texts[i], "%c", (int)('A' + i));
        writes[i] = (struct comment_write){&database.rows[i], .text = texts[i]};
    }
    comment_writes_make(accounting, writes, count);
    size_t written = 0;
    for (size_t i = 0; i < count; i++) {
        written += writes[i].is_written;
        assert_true(writes[i].is_written || writes[i].err.text[0]);
    }
    return written;
}

/* `write` is NULL for a run that was to be left alone. */
static void check_outcome(const struct comment_write *write, const char *comment)
{
    if (write && !database.failing_call)
        assert_int_equal(write->is_written, write->row->job != database.bad_job);
    assert_string_equal(comment, write && (write->is_written || comment[0]) ? write->text : "");
}

static void a_batch_changes_what_single_writes_would_whatever_fails(void **state)
{
    struct random random = {1};
    size_t all_writes = 0, all_calls = 0;
    for (int round = 0; round < 600; round++) {
        fill_database(&random);
        database.bad_job = round % 3 == 1 ? 1 + (uint32_t)random_below(&random, 20) : 0;
        database.failing_call = round % 3 == 2 ? 1 + random_below(&random, 30) : 0;
        AUTO_FREE struct comment_write *writes = xcalloc(RUNS_IN_DATABASE, sizeof *writes);
        const struct comment_write *write_of[RUNS_IN_DATABASE] = {0};
        size_t count = 0;
        for (size_t i = 0; i < RUNS_IN_DATABASE; i++) {
            if (random_below(&random, 3) == 0)
                continue;
            database.is_recent[i] = random_below(&random, 8) == 0;
            write_of[i] = &writes[count];
            writes[count++] = (struct comment_write){&database.rows[i],
                                                     .text = random_below(&random, 4) ? "a" : "b",
                                                     .is_recent = database.is_recent[i]};
        }
        comment_writes_make(&(struct accounting){0}, writes, count);
        assert_int_equal(database.locked, 0);
        for (size_t i = 0; i < RUNS_IN_DATABASE; i++)
            check_outcome(write_of[i], database.committed[i]);
        all_writes += round % 3 ? 0 : count;
        all_calls += round % 3 ? 0 : database.modifications;
    }
    assert_true(all_calls < all_writes * 4 / 5);
}

static void a_batch_has_one_commit_unless_that_would_hold_locks_for_long(void **state)
{
    fill_database(&(struct random){1});
    assert_int_equal(write_first(&(struct accounting){0}, 40), 40);
    assert_int_equal(database.commits, 1);
    assert_int_equal(database.calls, 43);

    fill_database(&(struct random){1});
    database.ms_per_call = 30;
    assert_int_equal(write_first(&(struct accounting){0}, 40), 40);
    assert_in_range(database.longest_lock_ms, 30, 130);
}

static void a_commit_that_only_seems_to_succeed_writes_nothing(void **state)
{
    fill_database(&(struct random){1});
    database.loses_commits = true;
    assert_int_equal(write_first(&(struct accounting){0}, 5), 0);
    assert_int_equal(database.commits, 1);
}

static void a_dead_or_crawling_slurmdbd_does_not_get_a_call_for_each_job(void **state)
{
    fill_database(&(struct random){1});
    database.is_down = true;
    struct accounting accounting = {0};
    assert_int_equal(write_first(&accounting, 40), 0);
    assert_true(accounting.has_failed);
    assert_in_range(database.calls, 1, 2);

    fill_database(&(struct random){1});
    database.ms_per_call = 5000;
    assert_in_range(write_first(&(struct accounting){0}, 40), 1, 4);
}

/* Returns the number of connections in ten rounds, which are two seconds apart. */
static size_t connections_for(size_t labels_per_round, long ms_per_call)
{
    fill_database(&(struct random){1});
    database.ms_per_call = ms_per_call;
    struct slurmdbd_pacing slurmdbd = {0};
    struct settings settings = {.database_rate = 200};
    for (int round = 0; round < 10; round++, database.now_ms += 2000) {
        assert_int_equal(write_first(&slurmdbd.accounting, labels_per_round), labels_per_round);
        slurmdbd_end_round(&slurmdbd, &settings, 2);
        assert_false(slurmdbd.accounting.has_snapshot);
    }
    slurmdbd_end_round(&slurmdbd, &settings, INFINITY);
    assert_false(slurmdbd.accounting.is_connected);
    return database.connections;
}

static void only_a_busy_node_keeps_its_connection_and_only_to_a_quick_slurmdbd(void **state)
{
    assert_int_equal(connections_for(25, 1), 1);
    assert_int_equal(connections_for(5, 1), 10);
    assert_int_equal(connections_for(25, 25), 10);
}

/* Returns how many of 20 small segments from the server were not acknowledged at once. */
static int count_delayed_acks(bool is_quick)
{
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    AUTO_CLOSE int listener = socket(AF_INET, SOCK_STREAM, 0);
    AUTO_CLOSE int client = socket(AF_INET, SOCK_STREAM, 0);
    assert_true(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
                listen(listener, 1) == 0 &&
                getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) ==
                    0 &&
                connect(client, (struct sockaddr *)&address, sizeof address) == 0);
    AUTO_CLOSE int server = accept(listener, NULL, NULL);
    if (is_quick)
        quick_acks_enable(ntohs(address.sin_port));
    int delayed = 0, has_no_delay = 0;
    getsockopt(client, IPPROTO_TCP, TCP_NODELAY, &has_no_delay, &(socklen_t){sizeof(int)});
    assert_int_equal(has_no_delay, is_quick);
    for (int i = 0; i < 20; i++) {
        char byte = 0;
        struct tcp_info info = {0};
        assert_true(write(client, &byte, 1) == 1 && read(server, &byte, 1) == 1 &&
                    write(server, &byte, 1) == 1 && read(client, &byte, 1) == 1);
        getsockopt(server, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
        delayed += info.tcpi_unacked > 0;
    }
    return delayed;
}

static void the_first_piece_of_a_reply_is_acknowledged_at_once(void **state)
{
    /* A busy kernel may put off the delivery of a segment, also on loopback. */
    assert_in_range(count_delayed_acks(false), 10, 20);
    assert_in_range(count_delayed_acks(true), 0, 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_batch_changes_what_single_writes_would_whatever_fails),
        cmocka_unit_test(a_batch_has_one_commit_unless_that_would_hold_locks_for_long),
        cmocka_unit_test(a_commit_that_only_seems_to_succeed_writes_nothing),
        cmocka_unit_test(a_dead_or_crawling_slurmdbd_does_not_get_a_call_for_each_job),
        cmocka_unit_test(only_a_busy_node_keeps_its_connection_and_only_to_a_quick_slurmdbd),
        cmocka_unit_test(the_first_piece_of_a_reply_is_acknowledged_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
