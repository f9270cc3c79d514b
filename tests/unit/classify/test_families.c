/* Grouping builds into families, held against the plain definition. */
#include "tests/unit/unit.h"

#include "common/classify/static/families.h"

/* So few that every pair with a common first token is compared. */
enum { BUILDS = 9, FIRST_TOKENS = 12, ROUNDS = 300 };

/* Tokens differ only in their high bits now and then, which the grouping's filter ignores. */
static struct fingerprint any_build(struct random *random)
{
    struct fingerprint build = {.code_size = 1000 + random_below(random, 3000)};
    uint64_t source = random_below(random, 3);
    size_t size = (size_t[]){6, 40, 300, 600}[random_below(random, 4)];
    double changed = 0.6 * random_unit(random);
    for (int set = 0; set < TOKEN_SETS; set++) {
        build.sketches[set] = EMPTY_SKETCH;
        struct random of_source = random_stream(source, (uint64_t)set);
        bool is_static = set == TOKENS_SYMBOLS && !random_below(random, 4);
        for (size_t i = 0; i < size && !is_static; i++) {
            uint32_t token = (uint32_t)random_next(&of_source);
            if (random_unit(random) < changed)
                token ^= (uint32_t)random_next(random) << 16;
            sketch_add(&build.sketches[set], token);
        }
    }
    return build;
}

static bool are_related_plainly(const struct fingerprint *a, const struct fingerprint *b)
{
    double shared = 0, of_a = 0, of_b = 0;
    for (int set = 0; set < TOKEN_SETS; set++) {
        const struct sketch *x = &a->sketches[set], *y = &b->sketches[set];
        if (set == TOKENS_SYMBOLS && (!x->count || !y->count))
            continue;
        for (size_t i = 0; i < x->count; i++) {
            of_a += x->tokens[i] <= y->ceiling;
            shared += token_list_has((struct token_list){y->tokens, y->count}, x->tokens[i]);
        }
        for (size_t i = 0; i < y->count; i++)
            of_b += y->tokens[i] <= x->ceiling;
    }
    return (shared >= 4 && shared >= 0.4 * (of_a + of_b - shared)) ||
           (shared >= 10 && a->code_size / 2 < b->code_size && b->code_size / 2 < a->code_size &&
            shared >= 0.9 * fmin(of_a, of_b));
}

static bool share_a_first_token(const struct fingerprint *a, const struct fingerprint *b)
{
    for (int set = 0; set < TOKEN_SETS; set++) {
        const struct sketch *x = &a->sketches[set], *y = &b->sketches[set];
        struct token_list first = {y->tokens, y->count < FIRST_TOKENS ? y->count : FIRST_TOKENS};
        for (size_t i = 0; i < x->count && i < FIRST_TOKENS; i++)
            if (token_list_has(first, x->tokens[i]))
                return true;
    }
    return false;
}

/* `a` is the last build so far. */
static void join(size_t founders[BUILDS], size_t a, size_t b)
{
    size_t x = founders[a], y = founders[b];
    for (size_t i = 0; i <= a; i++)
        if (founders[i] == x || founders[i] == y)
            founders[i] = x < y ? x : y;
}

static void the_families_are_those_of_comparing_all_pairs(void **state)
{
    struct random random = random_stream(1, 0);
    size_t joined = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct fingerprint builds[BUILDS];
        size_t expected[BUILDS] = {0}, found[BUILDS];
        for (size_t a = 0; a < BUILDS; a++) {
            builds[a] = any_build(&random);
            expected[a] = a;
            for (size_t b = 0; b < a; b++) {
                bool is_related = are_related_plainly(&builds[a], &builds[b]);
                assert_int_equal(builds_are_related(&builds[a], &builds[b]), is_related);
                if (is_related && share_a_first_token(&builds[a], &builds[b]))
                    join(expected, a, b);
            }
        }
        find_families(builds, BUILDS, found);
        assert_memory_equal(found, expected, sizeof found);
        for (size_t a = 0; a < BUILDS; a++)
            joined += found[a] != a;
    }
    assert_in_range(joined, ROUNDS / 2, ROUNDS * (BUILDS - 4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_families_are_those_of_comparing_all_pairs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
