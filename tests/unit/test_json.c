#include "tests/unit/unit.h"

#include "common/base/json.h"

static void a_number_too_large_to_add_up_counts_as_mistyped(void **state)
{
    AUTO_JSON json_object *object =
        json_tokener_parse("{\"large\": -1e18, \"larger\": 1e308, \"none\": NaN}");
    assert_near(json_number(object, "large"), -1e18, 0);
    assert_near(json_number(object, "larger"), 0, 0);
    assert_near(json_number(object, "none"), 0, 0);
}

static void what_is_not_finite_is_written_as_null(void **state)
{
    AUTO_JSON json_object *object = json_object_new_object();
    json_set_number(object, "a", INFINITY, 2);
    json_set_number(object, "b", NAN, 2);
    json_set_number(object, "c", 0.5, 2);
    assert_string_equal(json_line(object), "{\"a\":null,\"b\":null,\"c\":0.50}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_number_too_large_to_add_up_counts_as_mistyped),
        cmocka_unit_test(what_is_not_finite_is_written_as_null),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
