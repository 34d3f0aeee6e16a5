#include "core/kkt/refine.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"

#include <math.h>

enum { MOST_STEPS = 8 };

/* The rounding in an entry of the right-hand side, which no refinement can remove. */
static const double RELATIVE_SLACK = 1e-13;

/* Residuals and images are kept in units of the tolerance. */
struct kkt_refiner {
    struct kkt kkt;
    int size;
    int checked; /* the equations before the weighed rows, which hold by construction */
    double *per_tolerance, *residual, *original;
    double *steps, *images; /* MOST_STEPS vectors each */
};

enum error_code kkt_refiner_create(const struct kkt *kkt, struct arena *arena,
                                   struct kkt_refiner **refiner)
{
    const size_t size = (size_t)kkt->variables + kkt->rows;
    const struct kkt_refiner created = {
        .kkt = *kkt,
        .size = (int)size,
        .per_tolerance = ARENA_NEW(arena, double, size),
        .residual = ARENA_NEW(arena, double, size),
        .original = ARENA_NEW(arena, double, size),
        .steps = ARENA_NEW(arena, double, size *MOST_STEPS),
        .images = ARENA_NEW(arena, double, size *MOST_STEPS),
    };
    *refiner = ARENA_COPY(arena, struct kkt_refiner, &created, 1);
    return arena_status(arena);
}

/* out = K u. Entries of pinned unknowns are finite but mean nothing. */
VECTORISED static void apply(const struct kkt_refiner *refiner, const struct kkt_weights *weights,
                             const double *u, struct kkt_products products, double *out)
{
    const int n = refiner->kkt.variables, size = refiner->size;
    const int linear = size - (weights->cone->size - weights->cone->orthant);
    const double *diagonal = weights->diagonal;
    refiner->kkt.ops->multiply(refiner->kkt.self, u, u + n, products);
#pragma omp simd
    for (int j = 0; j < n; j++)
        out[j] = products.Px[j] + products.Cty[j] + smaller(diagonal[j], 1e300) * u[j];
#pragma omp simd
    for (int i = n; i < linear; i++)
        out[i] = products.Cx[i - n] - smaller(diagonal[i], 1e300) * u[i];
    cone_mul_H(weights->cone, u + linear, out + linear);
    for (int i = linear; i < refiner->checked; i++)
        out[i] = products.Cx[i - n] - out[i];
}

VECTORISED static void set_units(const struct kkt_refiner *refiner,
                                 const struct kkt_weights *weights, const double *rhs,
                                 struct kkt_tolerance tolerance)
{
    const int n = refiner->kkt.variables, size = refiner->size;
    const int linear = size - (weights->cone->size - weights->cone->orthant);
    const double *diagonal = weights->diagonal;
    double *per_tolerance = refiner->per_tolerance;
#pragma omp simd
    for (int i = 0; i < linear; i++)
        per_tolerance[i] =
            (diagonal[i] < INFINITY ? 1.0 : 0.0) /
            ((i < n ? tolerance.dual : tolerance.primal) + RELATIVE_SLACK * fabs(rhs[i]));
    vector_fill(refiner->checked - linear, 1 / tolerance.primal, per_tolerance + linear);
}

/* Sets the residual of u and returns its largest entry, or infinity if u is not finite. */
VECTORISED static double measure(const struct kkt_refiner *refiner,
                                 const struct kkt_weights *weights, const double *rhs,
                                 const double *u, struct kkt_products products)
{
    const int checked = refiner->checked;
    const double *per_tolerance = refiner->per_tolerance;
    double *residual = refiner->residual, largest = 0, sum = 0;
    apply(refiner, weights, u, products, residual);
#pragma omp simd reduction(max : largest) reduction(+ : sum)
    for (int i = 0; i < checked; i++) {
        residual[i] = (rhs[i] - residual[i]) * per_tolerance[i];
        largest = larger(fabs(residual[i]), largest);
        sum += residual[i];
    }
    return isfinite(sum) ? largest : INFINITY;
}

/* Takes the k-th step. Returns the share of the squared residual that is left. */
VECTORISED static double descend(const struct kkt_refiner *refiner,
                                 const struct kkt_weights *weights, int k, double *u,
                                 struct kkt_products products)
{
    const int size = refiner->size, checked = refiner->checked;
    const double *per_tolerance = refiner->per_tolerance;
    double *residual = refiner->residual;
    double *step = refiner->steps + (size_t)k * size, *image = refiner->images + (size_t)k * size;
#pragma omp simd
    for (int i = 0; i < checked; i++)
        step[i] = residual[i] / larger(per_tolerance[i], 1e-300);
    vector_fill(size - checked, 0, step + checked);
    refiner->kkt.ops->solve(refiner->kkt.self, step);
    apply(refiner, weights, step, products, image);
#pragma omp simd
    for (int i = 0; i < checked; i++)
        image[i] *= per_tolerance[i];
    for (int earlier = 0; earlier < k; earlier++) {
        const double *earlier_image = refiner->images + (size_t)earlier * size;
        const double overlap = vector_dot(checked, image, earlier_image);
        vector_add(checked, -overlap, earlier_image, image);
        vector_add(size, -overlap, refiner->steps + (size_t)earlier * size, step);
    }
    const double normaliser = 1 / sqrt(vector_dot(checked, image, image));
    if (!(normaliser > 0 && normaliser < INFINITY))
        return INFINITY;
    vector_scale(checked, normaliser, image);
    vector_scale(size, normaliser, step);
    const double length = vector_dot(checked, residual, image);
    const double left = 1 - length * length / vector_dot(checked, residual, residual);
    vector_add(size, length, step, u);
    vector_add(checked, -length, image, residual);
    return left;
}

struct kkt_refinement kkt_refine(struct kkt_refiner *refiner, const struct kkt_weights *weights,
                                 const double *rhs, struct kkt_tolerance tolerance, double *u,
                                 struct kkt_products products)
{
    const int size = refiner->size;
    refiner->checked = size - weights->cone->weighed;
    set_units(refiner, weights, rhs, tolerance);
    const double first_error = measure(refiner, weights, rhs, u, products);
    struct kkt_refinement done = {0, first_error};
    if (first_error <= 1 || first_error == INFINITY)
        return done;
    vector_copy(size, u, refiner->original);
    const int patience = weights->cone->weighed ? 4 : 2;
    for (int idle = 0; done.steps < MOST_STEPS && done.error > 1 && idle < patience;) {
        const double left = descend(refiner, weights, done.steps++, u, products);
        idle = left > 1 ? patience : left > 0.8 ? idle + 1 : 0;
        done.error = vector_largest(refiner->checked, refiner->residual);
    }
    done.error = measure(refiner, weights, rhs, u, products);
    if (!(done.error < first_error)) {
        vector_copy(size, refiner->original, u);
        done.error = measure(refiner, weights, rhs, u, products);
    }
    return done;
}
