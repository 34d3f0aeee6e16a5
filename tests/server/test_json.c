/* JSON text in and out: the grammar, and doubles that must not change. */
#include "server/codec/json.h"
#include "server/codec/writer.h"
#include "support/fixture.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NULL if the text is refused. The copy lets the sanitizer see a read past the NUL. */
static const struct json *parse(struct fixture *fixture, const char *text)
{
    const struct text source = {arena_copy(&fixture->arena, text, strlen(text) + 1, 1),
                                strlen(text)};
    const struct json *root = NULL;
    struct failure failure = {0};
    const enum error_code code =
        json_parse(source, &fixture->arena, &fixture->arena, &root, &failure);
    assert_int_equal(code == ERR_NONE, failure.kind != FAILURE_UNREADABLE);
    return code == ERR_NONE ? root : NULL;
}

static double random_bits(struct fixture *fixture)
{
    unsigned char bytes[sizeof(double)];
    double value = 0;
    for (size_t k = 0; k < sizeof bytes; k++)
        bytes[k] = (unsigned char)random_below(fixture, 256);
    memcpy(&value, bytes, sizeof value);
    return isfinite(value) ? value : -0.0;
}

static void doubles_round_trip(void **state)
{
    enum { COUNT = 60000 };
    struct fixture *fixture = *state;
    double *values = ARENA_NEW(&fixture->arena, double, COUNT);
    for (int k = 0; k < COUNT; k += 3) {
        values[k] = random_bits(fixture);
        values[k + 1] = round(ldexp(random_normal(fixture), random_below(fixture, 70)));
        values[k + 2] = round(1e6 * random_normal(fixture)) / 1e3;
    }
    struct buffer text = buffer_create(&fixture->budget);
    write_numbers(&(struct writer){.out = &text}, values, COUNT);
    const struct numbers read = json_numbers(parse(fixture, buffer_terminate(&text)));
    assert_int_equal(read.cols, COUNT);
    assert_memory_equal(read.values, values, COUNT * sizeof(double));
    buffer_free(&text);
}

static void assert_reads_as_strtod(struct fixture *fixture, const char *text)
{
    const double got = json_number(parse(fixture, text));
    const double want = strtod(text, NULL);
    assert_memory_equal(&got, &want, sizeof got);
}

static void decimals_round_as_strtod_does(void **state)
{
    static const char *const EDGES[] = {
        "-0",       "1e999", "-1e999",           "1e-999",
        "4.9e-324", "1E+2",  "9007199254740993", "123456789012345678901234567890"};
    struct fixture *fixture = *state;
    for (size_t k = 0; k < sizeof EDGES / sizeof *EDGES; k++)
        assert_reads_as_strtod(fixture, EDGES[k]);
    for (int round = 0; round < 30000; round++) {
        char text[64];
        const double value = random_normal(fixture) * pow(10, random_below(fixture, 20) - 3);
        (void)snprintf(text, sizeof text, "%.*f", random_below(fixture, 20), value);
        assert_reads_as_strtod(fixture, text);
    }
}

static void only_json_is_read(void **state)
{
    static const char *const BAD[] = {
        "01",         "1.",      "1.e3",      ".5",           "+1",
        "-",          "1e",      "0x10",      "nan",          "inf",
        "[1 2]",      "[1,,2]",  "[[1],]",    "[[1]",         "{\"a\"}",
        "{\"a\":}",   "\"\\x\"", "\"\\u12\"", "tru",          "\"a",
        "\"\t\"",     "\"\\",    "[nul]",     "\"\xc0\x80\"", "\"\xed\xa0\x80\"",
        "\"\\udc00\""};
    for (size_t k = 0; k < sizeof BAD / sizeof *BAD; k++)
        if (parse(*state, BAD[k]))
            fail_msg("accepted %s", BAD[k]);
}

static void lifted_values_keep_their_places(void **state)
{
    char text[400];
    (void)snprintf(text, sizeof text, "[7, [[1, 2], [3]], \"%0200d\", {\"k\": [[4, null]]}, 8]", 0);
    const struct json *item = json_first(parse(*state, text));
    assert_true(json_number(item) == 7);
    item = json_next(item);
    assert_int_equal(json_kind(item), JSON_ARRAY);
    assert_true(json_numbers(json_next(json_first(item))).values[0] == 3);
    item = json_next(item);
    assert_int_equal(json_text(item).size, 200);
    item = json_next(item);
    assert_null(json_member(item, "K"));
    const struct numbers table = json_numbers(json_member(item, "k"));
    assert_true(table.rank == 2 && table.values[0] == 4 && number_is_null(table.values[1]));
    assert_true(json_number(json_next(item)) == 8);
}

static void a_number_costs_eight_bytes(void **state)
{
    enum { COUNT = 200000 };
    static const int zeros[COUNT];
    struct fixture *fixture = *state;
    struct buffer text = buffer_create(&fixture->budget);
    write_integers(&(struct writer){.out = &text}, zeros, COUNT);
    assert_int_equal(json_numbers(parse(fixture, buffer_terminate(&text))).cols, COUNT);
    assert_in_range(fixture->arena.held - text.size, 8 * COUNT, 9 * COUNT);
    buffer_free(&text);
}

static void the_writer_keeps_text_valid(void **state)
{
    struct fixture *fixture = *state;
    struct buffer text = buffer_create(&fixture->budget);
    struct writer writer = {.out = &text};
    write_open(&writer, '{');
    write_string(write_key(&writer, "a\""), "\\\n\xe2\x82\xac\xe2\x82");
    write_numbers(write_key(&writer, "b"), (double[]){100000, -0.0, INFINITY, 0.1}, 4);
    write_close(&writer, '}');
    assert_string_equal(buffer_terminate(&text),
                        "{\"a\\\"\":\"\\\\\\u000a\xe2\x82\xac\xef\xbf\xbd\","
                        "\"b\":[100000,-0.0,null,0.1]}");
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(doubles_round_trip),         FIXTURE_TEST(decimals_round_as_strtod_does),
        FIXTURE_TEST(only_json_is_read),          FIXTURE_TEST(lifted_values_keep_their_places),
        FIXTURE_TEST(a_number_costs_eight_bytes), FIXTURE_TEST(the_writer_keeps_text_valid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
