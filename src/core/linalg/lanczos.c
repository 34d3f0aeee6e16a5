/* The extreme Ritz values converge without reorthogonalisation (Paige, 1980), so no basis is kept.
 */
#include "core/linalg/lanczos.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"

#include <lapacke.h>
#include <math.h>
#include <stdint.h>

enum { MOST_STEPS = 60, FIRST_CHECK = 4, CHECK_EVERY = 2 };

static const double SETTLED = 0.01;

static double least_ritz_value(int steps, const double *alpha, const double *beta)
{
    double diagonal[MOST_STEPS], beside[MOST_STEPS];
    vector_copy(steps, alpha, diagonal);
    vector_copy(steps, beta, beside);
    return LAPACKE_dsterf_work(steps, diagonal, beside) == 0 ? diagonal[0] : -INFINITY;
}

static void start_at_random(int order, double *v)
{
    uint32_t state = 1;
    for (int i = 0; i < order; i++) {
        state = state * 1664525 + 1013904223;
        v[i] = 0x1p-32 * state - 0.5;
    }
    vector_scale(order, 1 / sqrt(vector_dot(order, v, v)), v);
}

double lanczos_least(int order, symmetric_operator *apply, void *context, double negligible,
                     double *work)
{
    double alpha[MOST_STEPS], beta[MOST_STEPS], least = INFINITY;
    double *v = work, *previous = work + order, *next = previous + order;
    start_at_random(order, v);
    for (int steps = 1;; steps++) {
        apply(context, v, next);
        if (steps > 1)
            vector_add(order, -beta[steps - 2], previous, next);
        const double a = alpha[steps - 1] = vector_dot(order, v, next);
        vector_add(order, -a, v, next);
        const double b = beta[steps - 1] = sqrt(vector_dot(order, next, next));
        if (!isfinite(b))
            return -INFINITY;
        if (steps == smaller_int(order, MOST_STEPS) || b <= 1e-8 * (fabs(a) + negligible))
            return least_ritz_value(steps, alpha, beta);
        if (steps >= FIRST_CHECK && steps % CHECK_EVERY == 0) {
            const double earlier = least;
            least = least_ritz_value(steps, alpha, beta);
            if (earlier - least <= SETTLED * larger(fabs(least), negligible))
                return least - (earlier - least);
        }
        vector_scale(order, 1 / b, next);
        double *spare = previous;
        previous = v;
        v = next;
        next = spare;
    }
}
