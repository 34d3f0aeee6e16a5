/* A path with its query, a newline, and a LIBSVM file. */
#include "support/serve.h"

void fuzz_one(char *input, size_t size, struct memory_budget *budget)
{
    serve_file(FORM_LIBSVM, input, size, budget);
}
