/* Which alerts and orders the enforcer puts into the spool. */
#include "tests/unit/enforce/enforced_job.h"

#include "agent/jobs/saved_programs.h"

static void the_settings_decide_what_is_done(void **state)
{
    static const struct {
        const char *settings;
        const struct verdict *verdict;
        const char *done;
    } CASES[] = {
        {"", &HONEST, ""},
        {"", &MINER, "miner:alert flag"},
        {"", &CRACKER, "cracker:alert flag"},
        {"", &SUSPECT, "suspect:alert"},
        {"", &FILELESS, ""},
        {"on_fileless = alert\ncomment_flags = all", &FILELESS, "fileless:alert flag"},
        {"on_miner = record", &MINER, "flag"},
        {"comment_flags = none", &MINER, "miner:alert"},
        {"on_miner = stop", &MINER, "miner:stop cancel"},
        {"on_miner = stop", &CRACKER, "cracker:alert flag"},
        {"on_miner = stop", &DOUBTFUL_MINER, "miner:alert flag"},
        {"on_miner = stop\nstop_confidence = 0.5", &DOUBTFUL_MINER, "miner:stop cancel"},
        {"on_miner = stop\ncomment_flags = none", &MINER, "miner:stop cancel"},
        {"on_miner = stop\nexempt_usres = ada", &MINER, "miner:alert"},
        {"on_miner = stop\noff_file = /", &MINER, "miner:alert flag"},
        {"on_miner = stop\nexempt_users = ada", &MINER, "flag"},
        {"on_miner = stop\nexempt_users = 1000", &MINER, "flag"},
        {"on_miner = stop\nexempt_users = Ada", &MINER, "miner:stop cancel"},
        {"on_miner = stop\nexempt_accounts = Physics", &MINER, "flag"},
    };
    for (size_t i = 0; i < COUNT(CASES); i++) {
        start_again(CASES[i].settings);
        run(1, *CASES[i].verdict);
        enforce();
        assert_string_equal(path_of("%s: %s", CASES[i].settings, take_all().text).text,
                            path_of("%s: %s", CASES[i].settings, CASES[i].done).text);
    }
}

static void an_exempt_file_exempts_no_other(void **state)
{
    configure(path_of("on_miner = stop\nexempt_sha256 = %s", sum_of(1).text).text);
    run(1, MINER);
    assert_int_equal(enforce(), 0);
    run(2, MINER);
    assert_int_equal(enforce(), 1);
    assert_string_equal(take_all().text, "miner:stop flag cancel");
}

/* The expected text is what release 0.1.0 writes, apart from the two times. */
static void an_alert_keeps_its_released_form(void **state)
{
    job->array_job = 5;
    struct process *task = run(1, HONEST);
    struct seen_file library = {{0, 1, 0}, "/tmp/lib\xff.so", monotonic_now()};
    process_loads(&processes, task, &library, 0, 4096);
    examine(task->program->file, 2, MINER);
    assert_int_equal(enforce(), 1);
    AUTO_JSON json_object *alert = take_one(ALERTS);
    assert_int_equal(strlen(json_text(alert, "@timestamp")), strlen("2026-01-31T12:00:00.000Z"));
    assert_int_equal(strlen(json_text_at(alert, "process.start")),
                     strlen(json_text(alert, "@timestamp")));
    json_set_text(alert, "@timestamp", "T");
    json_set_text(json_member(alert, "process"), "start", "T");
    struct path expected = path_of(
        "{'@timestamp':'T','message':'Job 7 of user ada started a miner (xmrig,"
        " confidence 0.99) on n1, cluster c.','ecs':{'version':'8.11.0'},"
        "'event':{'id':'ee4c2a06c8c58f0533360d292ba062e6','kind':'alert',"
        "'category':['intrusion_detection'],'type':['info'],'action':'alert','module':'jobident',"
        "'dataset':'jobident.alert','severity':73,"
        "'reason':'This is about a library that it loaded. It looks like it.'},"
        "'rule':{'name':'miner'},'threat':{'framework':'MITRE ATT&CK','tactic':{'id':['TA0040'],"
        "'name':['Impact']},'technique':{'id':['T1496'],'name':['Resource Hijacking'],"
        "'subtechnique':{'id':['T1496.001'],'name':['Compute Hijacking']}}},'user':{'id':'1000',"
        "'name':'ada'},'slurm':{'cluster':'c','account':'physics','partition':'main',"
        "'submit_host':null,'job':{'id':7,'name':null,'array_id':5}},'host':{'name':'n1'},"
        "'process':{'pid':5000001,'start':'T','executable':'/home/ada/a.out','name':'a.out',"
        "'hash':{'sha256':'%064x','ssdeep':null},'parent':{'pid':99,'executable':'slurmstepd'}},"
        "'dll':{'path':'/tmp/lib\\\\xff.so','name':'lib\\\\xff.so','hash':{'sha256':'%064x',"
        "'ssdeep':null}},'jobident':{'label':'xmrig','confidence':0.990,'nearest':'xmrig',"
        "'category':'miner','flags':['miner'],'basis':'content','model':'m1',"
        "'parents':[{'pid':99,'executable':'slurmstepd'}]},'format':1}",
        1, 2);
    for (char *quote; (quote = strchr(expected.text, '\''));)
        *quote = '"';
    assert_string_equal(json_line(alert), expected.text);
}

static void a_host_of_a_miner_poses_only_if_it_is_not_what_it_is_called(void **state)
{
    static const struct verdict HOSTS[] = {
        {.label = "bwa", .confidence = 1, .basis = BASIS_CONTENT, .claims = "bwa"},
        {.label = UNKNOWN, .claims = "bwa"}};
    for (unsigned i = 0; i < COUNT(HOSTS); i++) {
        struct process *task = run(10 + i, HOSTS[i]);
        struct seen_file library = {{0, 1 + i, 0}, "/tmp/lib.so", monotonic_now()};
        process_loads(&processes, task, &library, 0, 4096);
        examine(task->program->file, 20 + i, MINER);
        assert_int_equal(enforce(), 1);
        AUTO_JSON json_object *alert = take_one(ALERTS);
        assert_string_equal(json_text_at(alert, "jobident.claims"), i ? "bwa" : "");
        assert_int_equal(strstr(json_text(alert, "message"), " It posed as bwa.") != NULL, i);
    }
}

static void an_order_has_what_an_older_alerter_needs(void **state)
{
    configure("on_miner = stop\ncontact = help@example.org");
    run(1, CRACKER);
    enforce();
    take_all();
    run(2, MINER);
    enforce();
    AUTO_JSON json_object *order = take_one(ORDERS);
    assert_int_equal(json_number(order, "job"), JOB);
    assert_int_equal(json_number(order, "uid"), UID);
    assert_int_equal(json_number(order, "restarts"), 2);
    assert_string_equal(json_line(json_member(order, "flagged")),
                        "[{\"label\":\"john\",\"confidence\":0.950,\"nearest\":\"john\","
                        "\"category\":\"cracker\",\"flags\":[\"cracker\"]},"
                        "{\"label\":\"xmrig\",\"confidence\":0.990,\"nearest\":\"xmrig\","
                        "\"category\":\"miner\",\"flags\":[\"miner\"]}]");
    assert_mentions(json_text(order, "cancel"), "recognised as xmrig, a cryptocurrency miner");
    assert_mentions(json_text(order, "cancel"), "contact help@example.org.");
    assert_true(!json_member(order, "clear") && !json_member(order, "audit"));
}

static void a_program_has_another_alert_only_for_a_graver_flag(void **state)
{
    run(1, SUSPECT);
    run(1, SUSPECT);
    assert_int_equal(enforce(), 1);
    run(1, MINER);
    run(1, SUSPECT);
    run(1, MINER);
    assert_int_equal(enforce(), 1);
    assert_string_equal(take_all().text, "suspect:alert miner:alert flag");
}

static void the_next_agent_repeats_no_alert_and_no_order(void **state)
{
    run(1, MINER);
    enforce();
    take_all();
    struct path entry = spool_path(&node, RUNNING, "7");
    assert_int_equal(saved_programs_write(&node, job, entry.text, &(struct error){""}), 0);
    close_job();
    open_job();
    run(1, MINER);
    assert_int_equal(enforce(), 0);
    run(2, MINER);
    assert_int_equal(enforce(), 1);
    assert_string_equal(take_all().text, "miner:alert");
}

static void a_flood_does_not_hide_the_alert_that_stops_the_job(void **state)
{
    configure("on_miner = stop");
    for (unsigned content = 1; content <= 2 * MAX_ALERTS_PER_FLAG; content++)
        run(content, DOUBTFUL_MINER);
    assert_int_equal(enforce(), MAX_ALERTS_PER_FLAG);
    take_all();
    run(100, MINER);
    run(101, MINER);
    enforce();
    assert_string_equal(take_all().text, "miner:stop cancel");
}

static void a_job_that_has_ended_gets_an_alert_but_no_order(void **state)
{
    configure("on_miner = stop");
    run(1, MINER);
    SET_TEXT(job->ended_name, "7-1000");
    enforce();
    assert_string_equal(take_all().text, "miner:alert");
}

static void behaviour_raises_an_alert_but_stops_no_job(void **state)
{
    configure("on_miner = stop");
    run(1, HONEST);
    job->early = (struct early_verdict){.is_news = true, .verdict = MINER, .model = "d1"};
    assert_int_equal(enforce(), 1);
    assert_int_equal(enforce(), 0);
    AUTO_JSON json_object *alert = take_one(ALERTS);
    assert_string_equal(json_text_at(alert, "event.action"), "alert");
    assert_string_equal(json_text_at(alert, "jobident.basis"), "behaviour");
    assert_string_equal(json_text_at(alert, "jobident.model"), "d1");
    assert_string_equal(take_all().text, "");
}

static size_t count_with(json_object *entries, const char *path, const char *text)
{
    size_t count = 0;
    FOR_JSON_ARRAY (entry, entries)
        count += strstr(json_text_at(entry.value, path), text) != NULL;
    return count;
}

static void each_flagged_file_has_one_alert_and_a_job_is_cancelled_once(void **state)
{
    enum { CONTENTS = 12 };
    static const struct verdict *const VERDICTS[] = {&MINER,   &DOUBTFUL_MINER, &CRACKER,
                                                     &SUSPECT, &FILELESS,       &HONEST};
    static const char *const POLICIES[] = {"record", "alert", "stop"};
    struct random random = {13};
    size_t stopped_jobs = 0;
    for (int round = 0; round < 40; round++) {
        enum policy on_miner = (enum policy)random_below(&random, COUNT(POLICIES));
        start_again(path_of("on_miner = %s", POLICIES[on_miner]).text);
        bool has_alert[CONTENTS] = {0}, must_stop = false;
        size_t raised = 0;
        for (size_t steps = random_below(&random, 30); steps > 0; steps--) {
            unsigned content = (unsigned)random_below(&random, CONTENTS);
            const struct verdict *verdict = VERDICTS[content % COUNT(VERDICTS)];
            run(content, *verdict);
            bool is_miner = verdict == &MINER || verdict == &DOUBTFUL_MINER;
            has_alert[content] =
                is_miner ? on_miner != POLICY_RECORD : verdict == &CRACKER || verdict == &SUSPECT;
            must_stop |= verdict == &MINER && on_miner == POLICY_STOP;
            raised += random_below(&random, 2) ? enforce() : 0;
        }
        raised += enforce();
        AUTO_JSON json_object *alerts = take(ALERTS);
        AUTO_JSON json_object *orders = take(ORDERS);
        assert_int_equal(json_length(alerts), raised);
        for (unsigned content = 0; content < CONTENTS; content++)
            assert_int_equal(count_with(alerts, "process.hash.sha256", sum_of(content).text),
                             has_alert[content]);
        assert_int_equal(count_with(orders, "cancel", "is cancelled"), must_stop);
        /* There is one for each of two flags, and perhaps one to cancel. */
        assert_in_range(json_length(orders), 0, 2 + must_stop);
        stopped_jobs += must_stop;
    }
    assert_in_range(stopped_jobs, 3, 30);
}

static void the_technique_follows_the_kind_of_indicators(void **state)
{
    for (int kind = 0; kind < INDICATOR_KINDS; kind++) {
        struct verdict verdict = SUSPECT;
        verdict.indicators = (struct indicator_counts){{4, 4}, (uint8_t)kind, true};
        run(kind, verdict);
        enforce();
        AUTO_JSON json_object *alert = take_one(ALERTS);
        assert_non_null(
            strstr(json_line(alert), kind == INDICATES_MINER ? "T1496.001" : "T1110.002"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        with_job(the_settings_decide_what_is_done),
        with_job(an_exempt_file_exempts_no_other),
        with_job(an_alert_keeps_its_released_form),
        with_job(a_host_of_a_miner_poses_only_if_it_is_not_what_it_is_called),
        with_job(an_order_has_what_an_older_alerter_needs),
        with_job(a_program_has_another_alert_only_for_a_graver_flag),
        with_job(the_next_agent_repeats_no_alert_and_no_order),
        with_job(a_flood_does_not_hide_the_alert_that_stops_the_job),
        with_job(a_job_that_has_ended_gets_an_alert_but_no_order),
        with_job(behaviour_raises_an_alert_but_stops_no_job),
        with_job(each_flagged_file_has_one_alert_and_a_job_is_cancelled_once),
        with_job(the_technique_follows_the_kind_of_indicators),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
