#include "fuzz.h"

#include "server/codec/json.h"

#include <sanitizer/common_interface_defs.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct memory_budget budget = {.limit = FUZZ_MEMORY_LIMIT};
    char *input = malloc(size + 1); /* no larger, so that reading past the NUL is seen */
    REQUIRE(input);
    memcpy(input, data, size);
    input[size] = '\0';
    fuzz_one(input, size, &budget);
    free(input);
    REQUIRE(budget.used == 0);
    return 0;
}

void fuzz_fail(const char *message)
{
    __sanitizer_report_error_summary(message); /* stderr is closed, to silence the log */
    abort();
}

struct text text_of(struct buffer *buffer)
{
    return (struct text){buffer_terminate(buffer), buffer->size};
}

void require_json(struct buffer *written)
{
    struct memory_budget unlimited = {.limit = SIZE_MAX};
    struct arena arena = arena_create(&unlimited);
    const struct text text = text_of(written);
    const struct json *root = NULL;
    REQUIRE(!text.data ||
            json_parse(text, &arena, &arena, &root, &(struct failure){0}) == ERR_NONE);
    arena_free(&arena);
}
