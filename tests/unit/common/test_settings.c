#include "tests/unit/unit.h"

#include "common/config/settings.h"

static int load(struct settings *settings, const struct path *file, char *override,
                struct error *err)
{
    struct path named = path_of("config=%s", file->text);
    return settings_load(settings, "--set", override ? 2 : 1, (char *[]){named.text, override},
                         err);
}

static void a_file_may_be_typed_in_many_ways(void **state)
{
    static const char *const FORMS[] = {
        "state_dir = /a/%n\ntrim = 2.5\ncomment_field = system\n",
        ("\xef\xbb\xbf[jobident]\r\n  State_Dir=\"/a/%n\"\r\n  TRIM: 2.5 # "
         "seconds\r\n\r\n\tcomment_field = System ; ours"),
        "state_dir =\xc2\xa0/a/%n\ntrim\xc2\xa0= 2.5\ncomment_field = system\xc2\xa0\n",
        "# settings\rstate_dir='/a/%n'\rtrim=2.5\rcomment_field=system\r",
    };
    for (size_t i = 0; i < COUNT(FORMS); i++) {
        AUTO_REMOVE struct path file = scratch_text(FORMS[i]);
        struct settings settings;
        struct error err;
        assert_int_equal(load(&settings, &file, NULL, &err), 0);
        assert_string_equal(for_node(&settings.archive_dir, "n7").text, "/a/n7/archive");
        assert_near(settings.trim, 2.5, 0);
        assert_int_equal(settings.comment_field, FIELD_SYSTEM);
    }
}

static void a_bad_line_is_named_and_the_others_still_count(void **state)
{
    static const char *const CASES[][2] = {
        {"colour = red", ":2: unknown setting \"colour\""},
        {"sample_interval = 0",
         ":2: sample_interval is \"0\", but must be a plain number from 0.01"},
        {"sample_interval = 0,5", ":2: sample_interval is \"0,5\""},
        {"sample_interval = nan", ":2: sample_interval is \"nan\""},
        {"comment_field = user",
         ":2: comment_field is \"user\", but must be one of: admin system none"},
        {"static_model =", ":2: static_model has no value"},
        {"just words", ":2: expected KEY = VALUE"},
    };
    for (size_t i = 0; i < COUNT(CASES); i++) {
        AUTO_REMOVE struct path file = scratch_text(path_of("\n%s\ntrim = 3\n", CASES[i][0]).text);
        struct settings settings;
        struct error err;
        assert_int_equal(load(&settings, &file, NULL, &err), -1);
        assert_mentions(err.text, path_of("%s%s", file.text, CASES[i][1]).text);
        assert_near(settings.trim, 3, 0);
        assert_near(settings.sample_interval, 5, 0);
    }
}

static void a_long_value_is_refused_not_cut(void **state)
{
    AUTO_REMOVE struct path file =
        scratch_text(path_of("# %03000d\nstatic_model = /%01000d\n", 0, 0).text);
    struct settings settings;
    struct error err;
    assert_int_equal(load(&settings, &file, NULL, &err), -1);
    assert_mentions(err.text, ":2: the line is longer than");
}

static void an_override_beats_the_file(void **state)
{
    AUTO_REMOVE struct path file = scratch_text("trim = 3\n");
    struct settings settings;
    struct error err;
    assert_int_equal(load(&settings, &file, "trim=4", &err), 0);
    assert_near(settings.trim, 4, 0);
    assert_int_equal(load(&settings, &file, "trim", &err), -1);
    assert_string_equal(err.text, "--set: expected KEY=VALUE, not \"trim\"");
}

static void letter_case_matters_where_it_does_to_slurm(void **state)
{
    AUTO_REMOVE struct path file = scratch_text(
        path_of("partitions = GPU\nexempt_accounts = Lab\nexempt_sha256 = AB%062d\n", 0).text);
    struct settings settings;
    struct error err;
    assert_int_equal(load(&settings, &file, NULL, &err), 0);
    assert_true(partition_is_watched(&settings, "GPU"));
    assert_false(partition_is_watched(&settings, "gpu"));
    assert_true(list_has(&settings.exempt_accounts, "lab"));
    assert_true(list_has(&settings.exempt_sha256, path_of("ab%062d", 0).text));
}

static void no_flag_is_shown_while_a_setting_may_be_lost(void **state)
{
    AUTO_REMOVE struct path file = scratch_text("comment_flags = all\n");
    struct settings settings;
    struct error err;
    assert_int_equal(load(&settings, &file, NULL, &err), 0);
    assert_int_equal(settings.comment_flags, FLAGS_ALL);
    assert_int_equal(load(&settings, &file, "coment_flags=none", &err), -1);
    assert_int_equal(settings.comment_flags, FLAGS_NONE);
}

__attribute__((noinline)) static void fill_stack(char byte)
{
    volatile char bytes[256 << 10];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = byte;
}

/* The agent replaces its helpers whenever a byte differs. */
static void the_same_settings_are_the_same_bytes(void **state)
{
    AUTO_REMOVE struct path file = scratch_text("trim = 3\nalert_file = /a\npartitions = a, b\n");
    static struct settings loaded[2];
    for (size_t i = 0; i < COUNT(loaded); i++) {
        struct error err;
        fill_stack((char)('a' + i));
        assert_int_equal(load(&loaded[i], &file, NULL, &err), 0);
    }
    assert_memory_equal(&loaded[0], &loaded[1], sizeof *loaded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_may_be_typed_in_many_ways),
        cmocka_unit_test(a_bad_line_is_named_and_the_others_still_count),
        cmocka_unit_test(a_long_value_is_refused_not_cut),
        cmocka_unit_test(letter_case_matters_where_it_does_to_slurm),
        cmocka_unit_test(no_flag_is_shown_while_a_setting_may_be_lost),
        cmocka_unit_test(the_same_settings_are_the_same_bytes),
        cmocka_unit_test(an_override_beats_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
