/* A solving route's path, a newline, and a body for it: its field table, and the solver behind. */
#include "server/endpoints/routes.h"
#include "support/serve.h"

void fuzz_one(char *input, size_t size, struct memory_budget *budget)
{
    char *body = input;
    const struct endpoint *endpoint = route_solver_at(strsep(&body, "\n"));
    if (endpoint && body)
        serve((struct request){.endpoint = endpoint}, (struct text){body, input + size - body},
              budget);
}
