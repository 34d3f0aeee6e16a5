/* Field tables, with every kind of field in one record. */
#include "server/codec/fields.h"
#include "support/fixture.h"

#include <string.h>

enum colour { RED, GREEN };

struct inner {
    double rate;
};

struct record {
    int count;
    bool flag, has_flag;
    enum colour colour;
    const char *label;
    struct number_or_keyword gamma;
    struct inner inner;
    struct bounds low;
    struct list matrices, inners;
};

static const struct field inner_fields[] = {
    FIELD_NUMBER("rate", struct inner, rate, .initial = 0.5, .range = ABOVE_UP_TO(0, 1)),
    {0},
};

static const struct schema inner_schema = {.size = sizeof(struct inner), .fields = inner_fields};

static const struct field record_fields[] = {
    FIELD_VERSION("version", 2),
    FIELD_INTEGER("count", struct record, count, .initial = 3),
    FIELD_BOOL("flag", struct record, flag, GIVEN(struct record, has_flag)),
    FIELD_CHOICE("colour", struct record, colour, .choices = CHOICES("red", "green")),
    FIELD_STRING("label", struct record, label, .doc = "Any text."),
    FIELD_NUMBER_OR_KEYWORD("gamma", struct record, gamma, .choices = CHOICES("scale", "auto")),
    FIELD_OBJECT("inner", struct record, inner, .schema = &inner_schema),
    FIELD_LOWER_BOUNDS("low", struct record, low, .doc = "Bounds."),
    FIELD_LIST("matrices", struct record, matrices, .item = &type_matrix),
    FIELD_LIST("inners", struct record, inners, .item = &type_object, .schema = &inner_schema),
    {0},
};

static const struct schema schema = {.size = sizeof(struct record), .fields = record_fields};

static const char FULL[] =
    "{\"version\":2,\"count\":-4,\"flag\":false,\"colour\":\"green\",\"label\":\"x\",\"gamma\":0."
    "25,"
    "\"inner\":{\"rate\":1},\"low\":[null,2],\"matrices\":[[[1,2],[3,4]],{\"shape\":[2,3],"
    "\"format\":\"csr\",\"indptr\":[0,1,2],\"indices\":[2,0],\"values\":[5,6]}],"
    "\"inners\":[{\"rate\":0.1}]}";

static enum error_code parse(struct fixture *fixture, const char *text, struct record *record,
                             struct failure *failure)
{
    const struct text source = {text, strlen(text)};
    return schema_parse(&schema, source, &fixture->arena, failure, record);
}

/* Reads text and writes it again. */
static const char *rewrite(struct fixture *fixture, const char *text, bool packed)
{
    struct record record;
    struct buffer out = buffer_create(&fixture->budget);
    assert_int_equal(parse(fixture, text, &record, &(struct failure){0}), ERR_NONE);
    schema_write(&schema, &record, &(struct writer){.out = &out, .packed = packed});
    const char *written = arena_copy(&fixture->arena, buffer_terminate(&out), out.size + 1, 1);
    buffer_free(&out);
    return written;
}

static void defaults_fill_what_is_left_out(void **state)
{
    assert_string_equal(rewrite(*state, "{\"version\":1,\"count\":null,\"low\":[]}", false),
                        "{\"version\":2,\"count\":3,\"colour\":\"red\",\"gamma\":\"scale\","
                        "\"inner\":{\"rate\":0.5}}");
}

static void a_record_survives_writing_plain_and_packed(void **state)
{
    const char *packed = rewrite(*state, FULL, true);
    assert_non_null(strstr(packed, "base64"));
    assert_string_equal(rewrite(*state, packed, false), FULL);
}

static void refusals_point_at_the_culprit(void **state)
{
    static const char *const CASES[][3] = {
        {"{}", "/version", "missing"},
        {"{\"novelty\":1,\"version\":3}", "/version", "Upgrade"},
        {"{\"version\":1,\"gamma\":\"big\"}", "/gamma", "a number, \"scale\" or \"auto\""},
        {"{\"version\":1,\"inners\":[{},{\"rate\":2}]}", "/inners/1/rate", "inners[1].rate is 2"},
        {"{\"version\":1,\"matrices\":[[[1]],[[1],[2,3]]]}", "/matrices/1/1", "same length"},
        {"{\"version\":1,\"matrices\":[[1,2],[3,4]]}", "/matrices", "not the list"},
    };
    for (size_t k = 0; k < sizeof CASES / sizeof *CASES; k++) {
        struct failure failure = {0};
        assert_int_equal(parse(*state, CASES[k][0], &(struct record){0}, &failure), ERR_INVALID);
        assert_string_equal(failure.error.pointer, CASES[k][1]);
        assert_non_null(strstr(failure.error.message, CASES[k][2]));
    }
}

static void mutated_text_is_read_or_refused(void **state)
{
    static const char ALPHABET[] = "0123456789-e.,:\"[]{}\\n= \xff";
    struct fixture *fixture = *state;
    int accepted = 0;
    for (int seed = 0; seed < 20000; seed++) {
        fixture_reseed(fixture, seed);
        char *text = (char *)rewrite(fixture, FULL, seed % 2);
        for (int edits = 1 + random_below(fixture, 3); edits > 0 && *text; edits--)
            text[random_below(fixture, (int)strlen(text))] =
                ALPHABET[random_below(fixture, sizeof ALPHABET)];
        struct failure failure = {0};
        const enum error_code code = parse(fixture, text, &(struct record){0}, &failure);
        assert_int_equal(code, failure.kind ? ERR_INVALID : ERR_NONE);
        accepted += code == ERR_NONE;
    }
    assert_in_range(accepted, 100, 10000);
}

static void too_little_memory_is_only_ever_reported_as_that(void **state)
{
    struct fixture *fixture = *state;
    enum error_code code = ERR_MEMORY;
    for (fixture->budget.limit = 0; code == ERR_MEMORY; fixture->budget.limit += 16) {
        code = parse(fixture, FULL, &(struct record){0}, &(struct failure){0});
        arena_free(&fixture->arena);
        assert_int_equal(fixture->budget.used, 0);
    }
    assert_int_equal(code, ERR_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(defaults_fill_what_is_left_out),
        FIXTURE_TEST(a_record_survives_writing_plain_and_packed),
        FIXTURE_TEST(refusals_point_at_the_culprit),
        FIXTURE_TEST(mutated_text_is_read_or_refused),
        FIXTURE_TEST(too_little_memory_is_only_ever_reported_as_that),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
