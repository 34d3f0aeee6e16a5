/* A path with its query, a newline, and a CSV. */
#include "support/serve.h"

void fuzz_one(char *input, size_t size, struct memory_budget *budget)
{
    serve_file(FORM_CSV, input, size, budget);
}
