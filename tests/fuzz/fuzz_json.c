/* JSON text. The strict pass must read what plain cJSON reads, and each form of array must come
 * back the same from being written and read again. */
#include "server/codec/labels.h"
#include "support/fuzz.h"

#include <cjson/cJSON.h>
#include <string.h>

static void require_same_numbers(struct numbers ours, const cJSON *plain, int rank, int *next)
{
    if (rank == 0) {
        REQUIRE(*next < ours.rows * ours.cols);
        const double value = ours.values[(*next)++];
        REQUIRE(cJSON_IsNull(plain) ? number_is_null(value) : value == plain->valuedouble);
        return;
    }
    REQUIRE(cJSON_GetArraySize(plain) == (rank == 2 ? ours.rows : ours.cols));
    for (const cJSON *item = plain->child; item; item = item->next)
        require_same_numbers(ours, item, rank - 1, next);
}

static void require_same(const struct json *ours, const cJSON *plain)
{
    const enum json_kind kind = json_kind(ours);
    if (kind == JSON_NUMBER || kind == JSON_NUMBERS) {
        require_same_numbers(json_numbers(ours), plain, json_numbers(ours).rank, &(int){0});
    } else if (kind == JSON_STRING) {
        REQUIRE(cJSON_IsString(plain) && text_equals(json_text(ours), plain->valuestring));
    } else if (kind == JSON_ARRAY || kind == JSON_OBJECT) {
        REQUIRE(json_count(ours) == cJSON_GetArraySize(plain));
        const cJSON *twin = plain->child;
        for (const struct json *item = json_first(ours); item; item = json_next(item)) {
            REQUIRE(kind == JSON_ARRAY || strcmp(json_key(item), twin->string) == 0);
            require_same(item, twin);
            twin = twin->next;
        }
    } else {
        REQUIRE(kind == JSON_NULL ? cJSON_IsNull(plain) : json_bool(ours) == cJSON_IsTrue(plain));
    }
}

struct holder {
    struct flat_or_matrix room; /* the largest member that any of the types fills */
};

static bool rewrite(const struct schema *schema, struct text source, bool packed,
                    struct buffer *out)
{
    struct arena arena = arena_create(out->budget);
    struct holder holder;
    const bool read =
        schema_parse(schema, source, &arena, &(struct failure){0}, &holder) == ERR_NONE;
    if (read)
        schema_write(schema, &holder, &(struct writer){.out = out, .packed = packed});
    arena_free(&arena);
    return read && text_of(out).data;
}

static void require_stable(const struct field_type *type, struct text document, bool packed,
                           struct memory_budget *budget)
{
    const struct schema schema = {.size = sizeof(struct holder),
                                  .fields =
                                      (const struct field[]){{.name = "v", .type = type}, {0}}};
    struct memory_budget unlimited = {.limit = SIZE_MAX};
    struct buffer first = buffer_create(budget);
    struct buffer second = buffer_create(&unlimited);
    if (rewrite(&schema, document, packed, &first)) {
        REQUIRE(rewrite(&schema, text_of(&first), packed, &second));
        REQUIRE(strcmp(first.data, second.data) == 0);
    }
    buffer_free(&first);
    buffer_free(&second);
}

static void read_as_each_type(struct text value, struct memory_budget *budget)
{
    static const struct field_type *const TYPES[] = {
        &type_matrix, &type_vector, &type_indices, &type_lower_bounds, &type_labels, &type_string};
    struct buffer document = buffer_create(budget);
    buffer_append(&document, "{\"v\":", strlen("{\"v\":"));
    buffer_append(&document, value.data, value.size);
    buffer_append(&document, "}", 1);
    for (size_t k = 0; k < sizeof TYPES / sizeof(void *); k++) {
        require_stable(TYPES[k], text_of(&document), false, budget);
        require_stable(TYPES[k], text_of(&document), true, budget);
    }
    buffer_free(&document);
}

void fuzz_one(char *input, size_t size, struct memory_budget *budget)
{
    const struct text source = {input, size};
    struct arena arena = arena_create(budget);
    struct failure failure = {0};
    const struct json *root = NULL;
    const enum error_code code = json_parse(source, &arena, &arena, &root, &failure);
    /* cJSON's allocator still draws on the arena. It refuses Infinity, NaN and long numbers. */
    const cJSON *plain = code == ERR_NONE ? cJSON_ParseWithLength(input, size + 1) : NULL;
    if (plain)
        require_same(root, plain);
    REQUIRE(code != ERR_MEMORY || arena_status(&arena) == ERR_MEMORY);
    REQUIRE(code != ERR_INVALID || (failure.line > 0 && failure.column > 0));
    arena_free(&arena);
    if (code == ERR_NONE)
        read_as_each_type(source, budget);
}
