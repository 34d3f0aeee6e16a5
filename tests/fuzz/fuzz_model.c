/* A model that is posted whole, with the rows to apply it to. */
#include "server/endpoints/routes.h"
#include "support/serve.h"

void fuzz_one(char *input, size_t size, struct memory_budget *budget)
{
    for (const struct route *route = routes; route->path; route++)
        if (route->endpoint->body && route->endpoint->lane == LANE_QUICK)
            serve((struct request){.endpoint = route->endpoint}, (struct text){input, size},
                  budget);
}
