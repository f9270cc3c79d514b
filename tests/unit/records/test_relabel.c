/* Relabelling archived programs whose names rest on more than their content. */
#include "tests/unit/unit.h"

#include <sys/mman.h>

#include "common/corrections/relabel.h"

static struct verdict model_says;

static struct verdict classify(void *context, const struct fingerprint *fingerprint)
{
    ++*(int *)context;
    return model_says;
}

/* The model is a stand-in that gives `model_says` for any file. */
static struct program relabelled(const char *catalogue_text, struct program program)
{
    static const struct static_model MODEL = {.file.id = "newer"};
    static const struct fingerprint FINGERPRINT = {
        .code_size = 1,
        .digests.sha256 = "1111111111111111111111111111111111111111111111111111111111111111"};
    AUTO(catalogue_free) struct catalogue catalogue = {0};
    struct error err;
    AUTO_CLOSE int fd = memfd_create("catalogue", 0);
    assert_int_equal(write_all(fd, catalogue_text, strlen(catalogue_text)), 0);
    assert_int_equal(catalogue_read(&catalogue, path_of("/proc/self/fd/%d", fd).text, &err), 0);
    int classified = 0;
    AUTO(relabeller_close)
    struct relabeller relabeller = {.static_model = &MODEL,
                                    .catalogue = &catalogue,
                                    .classify_program = classify,
                                    .context = &classified};
    program_set_fingerprint(&program, &FINGERPRINT);
    struct job_record record = {.programs = &program, .program_count = 1};
    /* Once the file has been classified, the quick check must tell exactly what follows. */
    assert_true(record_programs_may_change(&relabeller, &record));
    AUTO(record_free) struct job_record trial = record_copy(&record);
    record_relabel_programs(&relabeller, &trial);
    bool may_change = record_programs_may_change(&relabeller, &record);
    assert_int_equal(record_relabel_programs(&relabeller, &record), may_change);
    assert_int_equal(classified, 1);
    struct program result = program_copy(&program);
    program_free(&program);
    return result;
}

static struct program program_of(const char *text)
{
    AUTO_JSON json_object *object = json_tokener_parse(text);
    assert_non_null(object);
    struct program program = {0};
    json_struct_read(&PROGRAM_JSON, object, &program);
    return program;
}

static void only_a_miner_overrules_an_installation_markers_or_a_package(void **state)
{
    static const char *const PROGRAMS[] = {
        "{'label':'vasp','basis':'installed','version':'6','confidence':1,'flags':['suspect']}",
        "{'label':'vasp','basis':'markers','confidence':0.8,'flags':['suspect']}",
        "{'label':'python+ase','category':'interpreter','basis':'package','confidence':0.9}",
    };
    for (size_t i = 0; i < COUNT(PROGRAMS); i++) {
        AUTO(program_free) struct program before = program_of(PROGRAMS[i]);
        const struct verdict harmless[] = {
            verdict_unnamed(UNKNOWN),
            verdict_from_nearest(&(struct application){"elk", ""}, 0.9, true)};
        for (size_t k = 0; k < COUNT(harmless); k++) {
            model_says = harmless[k];
            AUTO(program_free) struct program kept = relabelled("", program_copy(&before));
            assert_string_equal(kept.verdict.label, before.verdict.label);
            assert_string_equal(kept.verdict.version, before.verdict.version);
            assert_int_equal(kept.verdict.flags, before.verdict.flags);
        }
        model_says = verdict_from_nearest(&(struct application){"digger", "miner"}, 0.9, true);
        AUTO(program_free) struct program miner = relabelled("", program_copy(&before));
        assert_string_equal(miner.verdict.label, "digger");
        assert_string_equal(miner.verdict.basis, BASIS_CONTENT);
        assert_true(miner.verdict.flags & FLAG_BIT(FLAG_MINER));
        assert_string_equal(miner.was.basis, before.verdict.basis);
    }
}

static void a_package_gets_its_name_from_the_present_catalogue(void **state)
{
    model_says = verdict_from_nearest(&(struct application){"python", INTERPRETER}, 1, true);
    AUTO(program_free)
    struct program named =
        relabelled("[wavesim]\npython = wave-sim\n[numpy]\npython = numpy\nrole = general\n",
                   program_of("{'label':'python+numpy','category':'interpreter','basis':'package','"
                              "confidence':0.9,'packages':["
                              "{'name':'numpy','label':'numpy','role':'general','basis':'package','"
                              "use':'imported','confidence':0.9},"
                              "{'name':'Wave_Sim','version':'3.1','basis':'package','use':'"
                              "imported','confidence':0.9}]}"));
    assert_string_equal(named.verdict.label, "python+wavesim");
    assert_string_equal(named.verdict.version, "3.1");
    AUTO(program_free)
    struct program again =
        relabelled("[numpy]\npython = numpy\nrole = general\n", program_copy(&named));
    assert_string_equal(again.verdict.label, "python+numpy");
    assert_string_equal(again.was.label, "");
}

static void a_claim_follows_the_catalogue_and_stays_with_a_miner(void **state)
{
    model_says = verdict_unnamed(UNKNOWN);
    const char *catalogue = "[wavesim]\nexecutables = wsim\n";
    AUTO(program_free)
    struct program claimed =
        relabelled(catalogue, program_of("{'label':'unknown','path':'/home/a/wsim'}"));
    assert_string_equal(claimed.verdict.claims, "wavesim");
    assert_string_equal(claimed.verdict.basis, BASIS_NAME);
    AUTO(program_free) struct program unclaimed = relabelled("", program_copy(&claimed));
    assert_string_equal(unclaimed.verdict.claims, "");
    model_says = verdict_from_nearest(&(struct application){"digger", "miner"}, 0.9, true);
    AUTO(program_free)
    struct program miner = relabelled(
        catalogue,
        program_of("{'label':'unknown','path':'/wsim','claims':'wavesim','basis':'name'}"));
    assert_string_equal(miner.verdict.label, "digger");
    assert_string_equal(miner.verdict.claims, "wavesim");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_miner_overrules_an_installation_markers_or_a_package),
        cmocka_unit_test(a_package_gets_its_name_from_the_present_catalogue),
        cmocka_unit_test(a_claim_follows_the_catalogue_and_stays_with_a_miner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
