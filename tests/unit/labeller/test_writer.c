/* From the summaries on the writer to the archive and the comment. */
#include "tests/unit/labeller/fake_cluster.h"

#include <fcntl.h>

#include "common/alert/order_json.h"
#include "common/base/clock.h"
#include "common/base/text.h"
#include "common/record/program_limit.h"
#include "epilog/labeller/exchange/outbox.h"
#include "epilog/labeller/summarise/ready_entries.h"
#include "epilog/labeller/write/archiver.h"
#include "epilog/labeller/write/lost_runs.h"
#include "tests/unit/labeller/summariser_in_process.h"

#define ALL "n[1-3]"
#define LABEL(nodes) "jobident[static=bwa:0.90 dynamic=none:no-data nodes=" nodes "]"

static void put(struct path path, const char *text)
{
    struct error err;
    assert_int_equal(replace_file(path.text, text, strlen(text), 0600, &err), 0);
}

static void a_run_gets_one_record_and_one_comment_beside_another_tools_text(void **state)
{
    struct fake_row *run = add_row(7, ALL);
    SET_TEXT(run->admin_comment, "theirs");
    for (size_t node = 0; node < NODE_COUNT; node++)
        end_job(node, 7, ALL);
    run_for(100);
    assert_string_equal(run->admin_comment, "theirs " LABEL("3/3"));
    assert_int_equal(cluster.writes, 1);
    assert_int_equal(archived_records(N1), 1);
    for (enum stage stage = READY; stage <= RECORDS; stage++)
        assert_int_equal(files_in(N1, stage, ""), 0);
}

static void the_writer_waits_for_the_final_row_and_asks_ever_less_often(void **state)
{
    struct fake_row *run = add_row(7, "n1");
    run->row.is_final = false;
    end_job(N1, 7, "n1");
    run_for(600);
    assert_in_range(cluster.queries, 30, 60);
    assert_int_equal(cluster.writes + archived_records(N1), 0);
    run->row.is_final = true;
    run_for(61);
    assert_string_equal(run->admin_comment, LABEL("1/1"));
}

static void a_missing_node_is_waited_for_five_seconds_and_added_when_it_reports(void **state)
{
    struct fake_row *run = add_row(7, "n1,n2");
    end_job(N1, 7, "n1,n2");
    end_job(N2, 7, "n1,n2");
    cluster.nodes[N2].is_down = true;
    run_for(5);
    assert_string_equal(run->admin_comment, "");
    run_for(2);
    assert_string_equal(run->admin_comment, LABEL("1/2"));
    cluster.nodes[N2].is_down = false;
    run_for(5);
    assert_string_equal(run->admin_comment, LABEL("2/2"));
    assert_int_equal(archived_records(N1), 2);
    assert_int_equal(files_in(N1, RUNS, ""), 0);
}

static void a_used_summary_is_kept_for_a_day(void **state)
{
    add_row(7, "n1,n2");
    end_job(N1, 7, "n1,n2");
    run_for(10);
    cluster.skipped += 80000;
    run_for(2);
    assert_int_equal(files_in(N1, RUNS, "7"), 1);
    cluster.skipped += 7000;
    run_for(2);
    assert_int_equal(files_in(N1, RUNS, ""), 0);
}

static void a_summary_that_comes_again_does_not_replace_a_fuller_label(void **state)
{
    struct fake_row *run = add_row(7, "n1,n2");
    AUTO(summary_head_free) struct summary_head again = summary_on(N2, 7, "n1,n2");
    end_job(N1, 7, "n1,n2");
    end_job(N2, 7, "n1,n2");
    run_for(5);
    struct error err;
    assert_int_equal(outbox_add(node_at(N2), &again, &err), 0);
    run_for(20);
    assert_int_equal(cluster.nodes[N1].received, 2);
    assert_string_equal(run->admin_comment, LABEL("2/2"));
    assert_int_equal(archived_records(N1), 1);
}

static void a_first_node_that_comes_back_passes_its_summary_to_the_one_that_took_over(void **state)
{
    struct fake_row *run = add_row(7, ALL);
    for (size_t node = 0; node < NODE_COUNT; node++)
        end_job(node, 7, ALL);
    cluster.nodes[N1].is_down = true;
    run_for(150);
    assert_string_equal(run->admin_comment, LABEL("2/3"));
    cluster.nodes[N1].is_down = false;
    run_for(20);
    assert_string_equal(run->admin_comment, LABEL("3/3"));
    assert_int_equal(archived_records(N1), 0);
    assert_int_equal(archived_records(N2), 2);
}

static void a_node_that_did_not_know_the_jobs_nodes_learns_them_from_the_row(void **state)
{
    struct fake_row *run = add_row(7, "n1,n2");
    end_job(N1, 7, "n1,n2");
    end_job(N2, 7, "");
    run_for(20);
    assert_string_equal(run->admin_comment, LABEL("2/2"));
    assert_int_equal(archived_records(N2), 0);
}

static void each_run_of_a_requeued_job_gets_its_own_label(void **state)
{
    struct fake_row *first = add_row(7, "n1,n2");
    end_job(N1, 7, "n1,n2");
    cluster.skipped += 500;
    struct fake_row *second = add_row(7, "n1");
    end_job(N1, 7, "n1");
    run_for(10);
    assert_string_equal(first->admin_comment, LABEL("1/2"));
    assert_string_equal(second->admin_comment, LABEL("1/1"));
}

static void a_missing_nodes_flag_stays_and_is_withdrawn_from_the_next_run(void **state)
{
    struct fake_row *run = add_row(7, "n1,n2");
    run->row.is_requeued = true;
    SET_TEXT(run->admin_comment, "jobident[static=xmrig:0.97 nodes=0/2 flags=miner]");
    add_row(8, "n1")->row.is_requeued = true;
    end_job(N1, 7, "n1,n2");
    end_job(N1, 8, "n1");
    run_for(10);
    assert_string_equal(run->admin_comment, LABEL("1/2 flags=miner"));
    AUTO(listing_free) struct listing orders = spool_list(node_at(N1), ORDERS);
    assert_int_equal(orders.count, 1);
    struct error err;
    AUTO_JSON json_object *json =
        json_load(spool_path(node_at(N1), ORDERS, orders.entries[0]->d_name).text, 1, &err);
    AUTO(order_free) struct order order = order_from_json(json);
    assert_int_equal(order.kind, ORDER_CLEAR);
    assert_int_equal(order.job, 7);
}

static void a_job_of_another_partition_leaves_no_trace(void **state)
{
    SET_TEXT(node_at(N1)->settings.partitions.text, "gpu");
    add_row(7, "n1");
    add_row(8, "n1")->row.partition = "gpu";
    end_job(N1, 7, "n1");
    end_job(N1, 8, "n1");
    run_for(5);
    assert_string_equal(cluster.rows[0].admin_comment, "");
    assert_string_equal(cluster.rows[1].admin_comment, LABEL("1/1"));
    assert_int_equal(archived_records(N1), 1);
    assert_int_equal(files_in(N1, RUNS, ""), 0);
}

static void end_jobs(uint32_t first, uint32_t last)
{
    for (uint32_t job = first; job <= last; job++) {
        add_row(job, "n1");
        end_job(N1, job, "n1");
    }
}

static void fifty_jobs_share_a_query_and_a_batch(void **state)
{
    end_jobs(1, 60);
    run_for(5);
    assert_int_equal(cluster.writes, 60);
    assert_int_equal(archived_records(N1), 60);
    assert_int_equal(cluster.queries, 2);
    assert_int_equal(cluster.largest_query, 50);
    assert_int_equal(cluster.batches, 2);
    assert_int_equal(cluster.recent_writes, 0);
}

static void large_records_are_not_gathered_in_memory(void **state)
{
    AUTO_FREE char *text = xcalloc(800 << 10, 1);
    memset(text, 'x', (800 << 10) - 1);
    node_at(N1)->settings.archive_is_local = false;
    for (uint32_t job = 1; job <= 6; job++) {
        add_row(job, "n1");
        AUTO(summary_head_free) struct summary_head summary = summary_on(N1, job, "n1");
        json_set_text(summary.original, "of_a_later_release", text);
        struct error err;
        assert_int_equal(outbox_add(node_at(N1), &summary, &err), 0);
    }
    run_for(5);
    assert_int_equal(cluster.writes, 6);
    assert_in_range(cluster.batches, 2, 6);
    assert_true(archiver_work(node_at(N1)));
    assert_int_equal(archived_records(N1), 6);
}

static void a_low_rate_makes_the_rounds_smaller(void **state)
{
    node_at(N1)->settings.database_rate = 20;
    end_jobs(1, 30);
    run_for(5);
    assert_int_equal(cluster.writes, 30);
    assert_int_equal(cluster.largest_query, 15);
}

static void a_single_job_does_not_wait_for_others(void **state)
{
    end_jobs(1, 1);
    run_for(2);
    assert_int_equal(cluster.writes, 1);
    assert_int_equal(cluster.recent_writes, 1);
}

static void a_refused_comment_holds_up_no_other_of_its_batch(void **state)
{
    end_jobs(1, 9);
    cluster.refused_job = 5;
    run_for(5);
    assert_int_equal(cluster.writes, 8);
    assert_int_equal(files_in(N1, RUNS, ""), 1);
    assert_int_equal(files_in(N1, RUNS, "5"), 1);
    cluster.refused_job = 0;
    run_for(5);
    assert_string_equal(cluster.rows[4].admin_comment, LABEL("1/1"));
    assert_int_equal(archived_records(N1), 9);
}

static void records_of_one_batch_go_to_the_files_of_their_days(void **state)
{
    end_jobs(1, 3);
    run_for(5);
    struct record_head heads[3];
    struct record_to_archive records[COUNT(heads)];
    for (size_t i = 0; i < COUNT(heads); i++) {
        AUTO_JSON json_object *json = json_tokener_parse(
            path_of("{\"format\":1,\"cluster\":\"c\",\"end\":%zu}", 86398 + i).text);
        heads[i] = record_head_from_json(json);
        records[i] = (struct record_to_archive){.head = &heads[i]};
    }
    archiver_add(node_at(N1), records, COUNT(records));
    struct error err;
    AUTO_FREE char *second_day =
        read_file(node_path(node_at(N1), "archive/c/1970-01-02.jsonl").text, 999, NULL, &err);
    assert_string_equal(second_day, path_of("%s\n", json_line(heads[2].original)).text);
    assert_int_equal(archived_records(N1), 6);
    for (size_t i = 0; i < COUNT(heads); i++) {
        assert_true(records[i].is_kept);
        record_head_free(&heads[i]);
    }
}

static void a_comment_that_fails_is_tried_again_without_a_second_record(void **state)
{
    struct fake_row *run = add_row(7, "n1");
    end_job(N1, 7, "n1");
    cluster.slurmdbd_is_down = cluster.refuses_writes = true;
    run_for(5);
    assert_mentions(cluster.log, "slurmdbd is down; labels wait in the spool");
    cluster.slurmdbd_is_down = false;
    run_for(5);
    assert_mentions(cluster.log, "slurmdbd refuses");
    cluster.refuses_writes = false;
    run_for(5);
    assert_string_equal(run->admin_comment, LABEL("1/1"));
    assert_int_equal(archived_records(N1), 1);
}

static void a_newer_summary_holds_up_no_label_but_keeps_the_others(void **state)
{
    struct fake_row *run = add_row(7, "n1,n2");
    end_job(N1, 7, "n1,n2");
    put(spool_path(node_at(N1), RUNS, "7/7-1-n2.new"), "{\"format\":2}");
    run_for(10);
    assert_string_equal(run->admin_comment, LABEL("1/2"));
    cluster.skipped += 2L * GIVE_UP_SECONDS;
    run_for(5);
    assert_int_equal(files_in(N1, RUNS, "7"), 2);
    assert_int_equal(archived_records(N1), 1);
}

static void a_run_that_a_reboot_has_wiped_gets_a_label_for_no_node(void **state)
{
    struct fake_row *wiped = add_row(7, "n1,n2"), *elsewhere = add_row(8, "n2,n1");
    struct path mark = node_path(node_at(N1), FRESH_MARK);
    put(mark, "");
    struct timespec now[] = {{(time_t)wall_now(), 0}, {(time_t)wall_now(), 0}};
    assert_int_equal(utimensat(AT_FDCWD, mark.text, now, 0), 0);
    struct slurmdbd_pacing slurmdbd = {0};
    cluster.skipped += (time_t)lost_runs_poll(node_at(N1), &slurmdbd);
    assert_int_equal(cluster.queries, 0);
    assert_true(isinf(lost_runs_poll(node_at(N1), &slurmdbd)));
    assert_true(file_is_missing(mark.text));
    run_for(10);
    assert_string_equal(wiped->admin_comment,
                        "jobident[static=none:no-data dynamic=none:no-data nodes=0/2]");
    assert_string_equal(elsewhere->admin_comment, "");
}

static void an_overwritten_label_is_written_again_but_a_corrected_one_stays(void **state)
{
    struct fake_row *overwritten = add_row(7, "n1"), *corrected = add_row(8, "n1");
    end_job(N1, 7, "n1");
    end_job(N1, 8, "n1");
    run_for(5);
    SET_TEXT(overwritten->admin_comment, "theirs");
    SET_TEXT(corrected->admin_comment, "jobident[static=vasp:1.00 nodes=1/1]");
    size_t queries = cluster.queries;
    run_for(55);
    assert_int_equal(cluster.queries, queries);
    run_for(20);
    assert_int_equal(cluster.queries, queries + 1);
    assert_string_equal(overwritten->admin_comment, "theirs " LABEL("1/1"));
    assert_string_equal(corrected->admin_comment, "jobident[static=vasp:1.00 nodes=1/1]");
    assert_int_equal(files_in(N1, RECHECKS, ""), 0);
}

static void a_recheck_that_fails_pauses_and_is_made_later(void **state)
{
    struct fake_row *run = add_row(7, "n1");
    end_job(N1, 7, "n1");
    run_for(5);
    run->admin_comment[0] = '\0';
    cluster.slurmdbd_is_down = true;
    cluster.queries = 0;
    run_for(200);
    assert_int_equal(cluster.queries, 3);
    cluster.slurmdbd_is_down = false;
    run_for(61);
    assert_string_equal(run->admin_comment, LABEL("1/1"));
}

static void a_recheck_of_the_first_release_names_no_end(void **state)
{
    struct fake_row *run = add_row(7, "n1");
    put(spool_path(node_at(N1), RECHECKS, path_of("7-%.0f000", wall_now()).text),
        path_of("{\"format\":1,\"cluster\":\"c\",\"start\":%lld,\"text\":\"" LABEL("1/1") "\"}",
                (long long)run->row.start)
            .text);
    run_for(70);
    assert_string_equal(run->admin_comment, LABEL("1/1"));
}

static double pause_after_round(struct slurmdbd_pacing *slurmdbd, bool has_failed)
{
    slurmdbd->accounting = (struct accounting){.calls = 1, .has_failed = has_failed};
    slurmdbd_end_round(slurmdbd, &node_at(N1)->settings, 0);
    return slurmdbd->next_round - monotonic_now();
}

static void the_pause_between_rounds_grows_with_an_outage_and_ends_with_it(void **state)
{
    struct slurmdbd_pacing slurmdbd = {0};
    assert_true(pause_after_round(&slurmdbd, true) < 1);
    cluster.skipped += 40;
    assert_in_range(pause_after_round(&slurmdbd, true), 10, 13);
    cluster.skipped += 4000;
    assert_in_range(pause_after_round(&slurmdbd, true), 60, 75);
    assert_true(pause_after_round(&slurmdbd, false) < 1);
    assert_true(pause_after_round(&slurmdbd, true) < 1);
}

static void a_record_for_a_shared_archive_goes_through_the_queue(void **state)
{
    node_at(N1)->settings.archive_is_local = false;
    struct fake_row *run = add_row(7, "n1");
    end_job(N1, 7, "n1");
    run_for(5);
    assert_string_equal(run->admin_comment, LABEL("1/1"));
    assert_int_equal(archived_records(N1), 0);
    assert_true(archiver_work(node_at(N1)));
    assert_int_equal(archived_records(N1), 1);

    /* A damaged entry among many keeps none back, and none comes twice. */
    end_jobs(8, 67);
    run_for(5);
    AUTO(listing_free) struct listing queue = spool_list(node_at(N1), RECORDS);
    assert_int_equal(queue.count, 60);
    assert_int_equal(truncate(spool_path(node_at(N1), RECORDS, queue.entries[55]->d_name).text, 9),
                     0);
    assert_true(archiver_work(node_at(N1)));
    assert_int_equal(archived_records(N1), 60);
    assert_int_equal(files_in(N1, RECORDS, ""), 0);
}

static void a_queued_record_of_the_first_release_is_shortened(void **state)
{
    AUTO_JSON json_object *entry = json_tokener_parse(
        "{\"record\":{\"format\":1,\"cluster\":\"c\",\"job\":7,\"end\":86400,\"programs\":"
        "[{\"path\":\"/opt/bwa\",\"label\":\"bwa\"}]}}");
    AUTO_FREE char *padding = memset(xcalloc(MAX_PROGRAMS_BYTES + 1, 1), 'x', MAX_PROGRAMS_BYTES);
    json_object_object_add(json_object_array_get_idx(json_at(entry, "record.programs"), 0), "large",
                           json_object_new_string(padding));
    struct error err;
    assert_int_equal(archiver_take_queued(node_at(N1), entry, &err), QUEUE_DONE);
    AUTO_FREE char *line =
        read_file(node_path(node_at(N1), "archive/c/1970-01-02.jsonl").text, 4096, NULL, &err);
    assert_mentions(line ?: "", "\"programs_omitted\":1");
}

static const char *forged_key, *forged_text;

static void forge(struct summariser_reply *reply, json_object *answer)
{
    if (forged_key)
        json_object_object_add(answer, forged_key, json_tokener_parse(forged_text));
    else
        SET_TEXT(reply->comment.text, forged_text);
}

static void a_forged_record_or_comment_is_refused(void **state)
{
    static const char *const FORGERIES[][2] = {
        {"job", "8"},
        {"cluster", "\"..\""},
        {"start", "1"},
        {"end", "1"},
        {"resized", "1"},
        {"format", "2"},
        {NULL, ""},
        {NULL, "JS1:jobident[nodes=1/1]"},
        {NULL, "jobident[nodes=1/1] theirs"},
        {NULL, "jobident[nodes=1/1|x]"},
        {NULL, "jobident[nodes=1/1\x1b]"},
        {NULL, "jobident[nodes=1/1\xc3\xa4]"},
        {NULL, "jobident[nodes=1/1\\]"},
    };
    struct fake_row *run = add_row(7, "n1");
    end_job(N1, 7, "n1");
    summariser_tampering = forge;
    for (size_t i = 0; i < COUNT(FORGERIES); i++) {
        forged_key = FORGERIES[i][0];
        forged_text = FORGERIES[i][1];
        cluster.log[0] = '\0';
        run_for(10);
        assert_mentions(cluster.log, "jobident-summariser gave ");
        assert_int_equal(cluster.writes + archived_records(N1), 0);
    }
    /* The control: a proper comment is taken from the same hand. */
    forged_text = "jobident[nodes=1/1]";
    run_for(20);
    summariser_tampering = NULL;
    assert_string_equal(run->admin_comment, forged_text);
}

static void forge_head(struct summariser_reply *reply, json_object *answer)
{
    json_set_integer(answer, "job", 8);
    json_set_integer(answer, "ended", 1);
    json_set_integer(answer, "first_task", 1);
    json_set_integer(answer, "turn", 1);
    json_set_integer(answer, "lost", 1);
    json_set_text(answer, "node", "n3");
    json_set_text(answer, "cluster", "other");
    json_set_text(answer, "job_nodes", "n3");
    json_set_text(answer, "watch", "forged");
}

static void the_summariser_has_no_say_in_which_run_a_summary_is_about(void **state)
{
    struct error err;
    assert_int_equal(make_directory(spool_path(node_at(N2), READY, "7-5000").text, 0700, &err), 0);
    put(spool_path(node_at(N2), READY, "7-5000/" EPILOG_FILE), "c\nn1,n2\n\n0\n");
    put(spool_path(node_at(N2), READY, "7-5000/" PROGRAMS_FILE), "{\"format\":1,\"first_task\":4}");
    summariser_tampering = forge_head;
    ready_entries_poll(&(struct summariser){0}, &(struct metric_fetches){0}, node_at(N2), false);
    summariser_tampering = NULL;
    AUTO(summary_head_free) struct summary_head summary;
    assert_int_equal(summary_load(spool_path(node_at(N2), OUTBOX, "7-5000").text, &summary, &err),
                     FILE_SOUND);
    assert_string_equal(summary_name(&summary).text, "7-5000");
    assert_string_equal(summary.node, "n2");
    assert_string_equal(summary.cluster, "c");
    assert_string_equal(summary.job_nodes, "n1,n2");
    assert_near(summary.first_task, 4, 0);
    assert_false(summary.turn || summary.is_lost);
    assert_string_equal(json_text(summary.original, "watch"), "forged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLUSTER_TEST(a_run_gets_one_record_and_one_comment_beside_another_tools_text),
        CLUSTER_TEST(the_writer_waits_for_the_final_row_and_asks_ever_less_often),
        CLUSTER_TEST(a_missing_node_is_waited_for_five_seconds_and_added_when_it_reports),
        CLUSTER_TEST(a_used_summary_is_kept_for_a_day),
        CLUSTER_TEST(a_summary_that_comes_again_does_not_replace_a_fuller_label),
        CLUSTER_TEST(a_first_node_that_comes_back_passes_its_summary_to_the_one_that_took_over),
        CLUSTER_TEST(a_node_that_did_not_know_the_jobs_nodes_learns_them_from_the_row),
        CLUSTER_TEST(each_run_of_a_requeued_job_gets_its_own_label),
        CLUSTER_TEST(a_missing_nodes_flag_stays_and_is_withdrawn_from_the_next_run),
        CLUSTER_TEST(a_job_of_another_partition_leaves_no_trace),
        CLUSTER_TEST(fifty_jobs_share_a_query_and_a_batch),
        CLUSTER_TEST(large_records_are_not_gathered_in_memory),
        CLUSTER_TEST(a_low_rate_makes_the_rounds_smaller),
        CLUSTER_TEST(a_single_job_does_not_wait_for_others),
        CLUSTER_TEST(a_refused_comment_holds_up_no_other_of_its_batch),
        CLUSTER_TEST(records_of_one_batch_go_to_the_files_of_their_days),
        CLUSTER_TEST(a_comment_that_fails_is_tried_again_without_a_second_record),
        CLUSTER_TEST(a_newer_summary_holds_up_no_label_but_keeps_the_others),
        CLUSTER_TEST(a_run_that_a_reboot_has_wiped_gets_a_label_for_no_node),
        CLUSTER_TEST(an_overwritten_label_is_written_again_but_a_corrected_one_stays),
        CLUSTER_TEST(a_recheck_that_fails_pauses_and_is_made_later),
        CLUSTER_TEST(a_recheck_of_the_first_release_names_no_end),
        CLUSTER_TEST(the_pause_between_rounds_grows_with_an_outage_and_ends_with_it),
        CLUSTER_TEST(a_record_for_a_shared_archive_goes_through_the_queue),
        CLUSTER_TEST(a_queued_record_of_the_first_release_is_shortened),
        CLUSTER_TEST(a_forged_record_or_comment_is_refused),
        CLUSTER_TEST(the_summariser_has_no_say_in_which_run_a_summary_is_about),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
