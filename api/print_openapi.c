/* Prints the document that the daemon serves at /openapi.json, for `./dev openapi`. */
#include "server/endpoints/openapi.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    struct memory_budget budget = {.limit = SIZE_MAX};
    struct buffer document = buffer_create(&budget);
    openapi_write(&(struct writer){.out = &document});
    const bool printed = buffer_terminate(&document) && puts(document.data) != EOF;
    buffer_free(&document);
    return printed ? EXIT_SUCCESS : EXIT_FAILURE;
}
