/* METIS 5.1 reseeds rand() and draws from it. It also catches SIGABRT and SIGTERM, and puts their
 * handlers back without their flags and for one use only. So callers take turns, and each restores
 * what belongs to the process. */
#include "core/linalg/dissection.h"

#include <metis.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

_Static_assert(sizeof(idx_t) == sizeof(int), "METIS must be built with 32-bit indices");

bool dissection_order(const struct matrix *graph, int *order, int *place)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    static int32_t generator[32]; /* of the size that rand() starts with */
    struct sigaction on_abort, on_term;
    idx_t n = graph->rows, options[METIS_NOPTIONS];
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_PFACTOR] = 200; /* vertices of 20 times the mean degree go last */
    options[METIS_OPTION_NITER] = 1;     /* more refinement costs more than it saves */

    pthread_mutex_lock(&turn);
    sigaction(SIGABRT, NULL, &on_abort);
    sigaction(SIGTERM, NULL, &on_term);
    char *former_generator = initstate(1, (char *)generator, sizeof generator);
    const int status =
        METIS_NodeND(&n, (idx_t *)graph->start, (idx_t *)graph->index, NULL, options, order, place);
    setstate(former_generator);
    sigaction(SIGTERM, &on_term, NULL);
    sigaction(SIGABRT, &on_abort, NULL);
    pthread_mutex_unlock(&turn);
    return status == METIS_OK;
}
