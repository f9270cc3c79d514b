/* When code samples make the enforcer flag a program as hashing, or as suspect. */
#include "tests/unit/enforce/enforced_job.h"

#include "agent/enforce/hashing.h"

static const struct code_sample ROUNDS = {
    .instructions = 40,
    .classes = {[CLASS_XOR] = 10, [CLASS_ROTATE] = 10, [CLASS_ADD] = 20},
    .traits = {[TRAIT_BIT_MIXING] = 20}};
static const struct code_sample OTHER_CODE = {.instructions = 20, .classes = {[CLASS_ADD] = 20}};

/* Samples the process at the rates of the default settings. It reads nothing. Returns the time. */
static double spend(struct process *task, const struct job_file *file,
                    const struct code_sample *sample, double now, double seconds)
{
    double end = now + seconds;
    while (now < end) {
        enforce_at(now);
        hashing_add_sample(job, task->program, file, sample, now);
        task->program->hashing.cpu_seconds += hashing_wants_samples(job, now) ? 0.2 : 0;
        now += hashing_wants_samples(job, now) ? 0.2 : 1;
    }
    return now;
}

static struct flag_list flags_of(const struct process *task)
{
    struct verdict verdict = program_verdict(task->program, node.settings.min_confidence);
    return flags_as_text(verdict_flags(&verdict));
}

static void hashing_is_recorded_and_with_a_sign_it_is_suspect(void **state)
{
    static const struct verdict OWN = {.label = UNKNOWN},
                                PYTHON = {"python", "python", INTERPRETER, .confidence = 0.99},
                                BY_MARKERS = {"vasp", "vasp", "materials", .confidence = 0.8,
                                              .basis = BASIS_MARKERS},
                                PACKED = {UNKNOWN, .traits = FLAG_BIT(FLAG_PACKED)},
                                ONE_GROUP = {UNKNOWN, .indicators.groups = {1, 1}},
                                TWO_GROUPS = {UNKNOWN, .indicators.groups = {2}};
    static const struct {
        const char *settings;
        const struct verdict *verdict;
        const char *flags, *done;
    } CASES[] = {
        {"", &OWN, "hashing", ""},
        {"", &PYTHON, "hashing", ""},
        {"", &BY_MARKERS, "hashing", ""},
        {"", &ONE_GROUP, "hashing", ""},
        {"on_hashing = alert", &HONEST, "", ""},
        {"on_hashing = alert\ncomment_flags = all", &OWN, "hashing", "hashing:alert flag"},
        {"on_hashing = alert\nexempt_users = ada", &OWN, "hashing", ""},
        {"", &PACKED, "suspect,packed,hashing", "suspect:alert"},
        {"on_miner = stop", &TWO_GROUPS, "suspect,hashing", "suspect:alert"},
        {"on_suspect = record\non_hashing = alert", &TWO_GROUPS, "suspect,hashing",
         "hashing:alert"},
        {"on_hashing = alert", &CRACKER, "cracker,hashing", "cracker:alert flag"},
    };
    for (size_t i = 0; i < COUNT(CASES); i++) {
        start_again(CASES[i].settings);
        struct process *task = run(1, *CASES[i].verdict);
        spend(task, task->program->executable, &ROUNDS, 100, 200);
        assert_string_equal(flags_of(task).text, CASES[i].flags);
        assert_string_equal(take_all().text, CASES[i].done);
        assert_false(task->program->must_stop);
    }
}

static void hashing_is_found_in_two_minutes_whenever_it_begins(void **state)
{
    for (int begins = 0; begins < 100; begins += 7) {
        start_again("");
        struct process *task = run(1, (struct verdict){.label = UNKNOWN});
        /* A burst that is too short begins a check, and a pause after it. */
        double now = spend(task, NULL, &ROUNDS, 36000, 5);
        now = spend(task, NULL, &OTHER_CODE, now, begins);
        assert_string_equal(flags_of(task).text, "");
        spend(task, NULL, &ROUNDS, now, 90);
        assert_string_equal(flags_of(task).text, "hashing");
    }
}

static void a_tool_covers_its_own_hashing_but_not_that_of_a_preloaded_library(void **state)
{
    struct process *task = run(1, (struct verdict){"coreutils", "", "utility", .confidence = 0.99});
    struct job_file library = {.path = "/home/ada/libm.so"};
    library.result.classified.verdict = verdict_unnamed(UNKNOWN);
    double now = spend(task, task->program->executable, &ROUNDS, 100, 100);
    assert_string_equal(flags_of(task).text, "");
    spend(task, &library, &ROUNDS, now, 100);
    assert_string_equal(flags_of(task).text, "hashing");
}

static void a_scientific_name_is_a_sign_only_where_science_cannot_explain_the_mixing(void **state)
{
    static const struct code_sample COUNTS_BITS = {
        .instructions = 40,
        .classes = {[CLASS_VECTOR_LOGIC] = 20, [CLASS_VECTOR_SHIFT] = 8, [CLASS_VECTOR_ADD] = 12},
        .traits = {[TRAIT_BIT_MIXING] = 28}};
    struct code_sample draws_numbers = ROUNDS;
    draws_numbers.traits[TRAIT_ARITHMETIC] = 2;
    const struct {
        const struct code_sample *sample;
        uint64_t read_earlier;
        const char *flags;
    } CASES[] = {{&ROUNDS, 1000, "suspect,hashing"},
                 {&ROUNDS, 1000000000, "hashing"},
                 {&COUNTS_BITS, 1000, "hashing"},
                 {&draws_numbers, 1000, "hashing"}};
    for (size_t i = 0; i < COUNT(CASES); i++) {
        start_again("");
        struct process *task = run(1, (struct verdict){UNKNOWN, .claims = "plink"});
        task->program->executable->result.classified.claims_science = true;
        double now = spend(task, NULL, CASES[i].sample, 100, 5);
        struct hashing_reading reading = {.at = now, .read_bytes = CASES[i].read_earlier};
        hashing_tally_add(&task->program->hashing, hashing_tally_of_readings(&reading, &reading));
        spend(task, NULL, CASES[i].sample, now, 60);
        assert_string_equal(flags_of(task).text, CASES[i].flags);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        with_job(hashing_is_recorded_and_with_a_sign_it_is_suspect),
        with_job(hashing_is_found_in_two_minutes_whenever_it_begins),
        with_job(a_tool_covers_its_own_hashing_but_not_that_of_a_preloaded_library),
        with_job(a_scientific_name_is_a_sign_only_where_science_cannot_explain_the_mixing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
