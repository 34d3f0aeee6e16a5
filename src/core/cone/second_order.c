/* The cone's product is a o b = (a'b, a0 b1 + b0 a1), and det v = v0^2 - |v1|^2. The formulas for W
 * and for the longest step follow Vandenberghe, "The CVXOPT linear and quadratic cone program
 * solvers" (2010). */
#include "core/cone/second_order.h"

#include <math.h>

/* Runs a statement for each cone b, whose entries start at first. The commonest sizes get a copy of
 * it with its loops unrolled. */
#define FOR_EACH_CONE(cones, ...)                                                      \
    do {                                                                               \
        for (int b = 0, first = 0; b < (cones)->count; first += (cones)->sizes[b++]) { \
            if ((cones)->sizes[b] == 3) {                                              \
                const int size = 3;                                                    \
                __VA_ARGS__;                                                           \
            } else {                                                                   \
                const int size = (cones)->sizes[b];                                    \
                __VA_ARGS__;                                                           \
            }                                                                          \
        }                                                                              \
    } while (0)

enum error_code second_order_create(int count, const int *sizes, struct arena *arena,
                                    struct second_order *cones)
{
    int size = 0, largest = 0;
    for (int b = 0; b < count; b++) {
        size += sizes[b];
        largest = larger_int(largest, sizes[b]);
    }
    *cones = (struct second_order){count,
                                   size,
                                   sizes,
                                   ARENA_NEW(arena, struct second_order_scaling, count),
                                   ARENA_NEW(arena, double, size),
                                   ARENA_NEW(arena, double, size),
                                   ARENA_NEW(arena, double, 2 * (size_t)largest)};
    return arena_status(arena);
}

/* a1'b1 */
INLINED double tail_dot(int size, const double *a, const double *b)
{
    enum { SHORT = 8 };
    double sum = 0;
    if (size <= SHORT) {
        for (int i = 1; i < size; i++)
            sum += a[i] * b[i];
        return sum;
    }
#pragma omp simd reduction(+ : sum)
    for (int i = 1; i < size; i++)
        sum += a[i] * b[i];
    return sum;
}

/* out1 = f a1 + g b1; out may be either. */
INLINED void tail_mix(int size, double f, const double *a, double g, const double *b, double *out)
{
#pragma omp simd
    for (int i = 1; i < size; i++)
        out[i] = f * a[i] + g * b[i];
}

/* The root of det v, or NaN outside the cone. */
INLINED double root_determinant(int size, const double *v)
{
    const double norm = sqrt(tail_dot(size, v, v));
    return v[0] > norm ? sqrt((v[0] - norm) * (v[0] + norm)) : NAN;
}

INLINED void apply(int size, const double *u, struct spectral_factors f, const double *v,
                   double *out)
{
    const double t = tail_dot(size, u, v);
    const double along = f.along * (v[0] + t) / 2, against = f.against * (v[0] - t) / 2;
    tail_mix(size, f.across, v, along - against - f.across * t, u, out);
    out[0] = along + against;
}

INLINED struct spectral_factors factors_of(double scale, double stretch)
{
    return (struct spectral_factors){scale * stretch, scale / stretch, scale};
}

void second_order_add_identity(const struct second_order *cones, double amount, double *v)
{
    for (int b = 0; b < cones->count; v += cones->sizes[b++])
        v[0] += amount;
}

void second_order_enter(const struct second_order *cones, double margin, double *v)
{
    for (int b = 0; b < cones->count; v += cones->sizes[b++])
        v[0] = larger(v[0], sqrt(tail_dot(cones->sizes[b], v, v)) * 1.5 + margin);
}

INLINED bool scale_one(int size, const double *s, const double *z, double *u, double *lambda,
                       struct second_order_scaling *W)
{
    const double s_root = root_determinant(size, s), z_root = root_determinant(size, z);
    const double per_s = 1 / s_root, per_z = 1 / z_root, s0 = s[0] * per_s, z0 = z[0] * per_z;
    const double gamma = sqrt((1 + s0 * z0 + tail_dot(size, s, z) * per_s * per_z) / 2);
    const double lambda_root = sqrt(s_root * z_root), share = lambda_root / (s0 + z0 + 2 * gamma);
    tail_mix(size, per_s, s, -per_z, z, u);
    const double length = sqrt(tail_dot(size, u, u)), w = length / (2 * gamma);
    tail_mix(size, length > 0 ? 1 / length : 0, u, 0, u, u);
    lambda[0] = gamma * lambda_root;
    tail_mix(size, share * (gamma + z0) * per_s, s, share * (gamma + s0) * per_z, z, lambda);
    *W = (struct second_order_scaling){lambda_root * per_z, w + sqrt(1 + w * w), s_root * z_root};
    return isfinite(W->stretch) && W->determinant > 0;
}

VECTORISED bool second_order_scale(const struct second_order *cones, struct cone_pair at)
{
    bool inside = true;
    FOR_EACH_CONE(cones, inside &= scale_one(size, at.s + first, at.z + first, cones->u + first,
                                             cones->lambda + first, &cones->scalings[b]));
    return inside;
}

/* One cone's part of the scaling. */
struct scaled_cone {
    int size;
    struct second_order_scaling W;
    const double *u, *lambda;
    double *first, *second; /* to work in */
};

INLINED struct scaled_cone cone_at(const struct second_order *cones, int b, int first, int size)
{
    return (struct scaled_cone){
        size,        cones->scalings[b], cones->u + first, cones->lambda + first,
        cones->work, cones->work + size};
}

/* first = W^-1 ds and second = W dz */
INLINED void scale_step(struct scaled_cone c, struct cone_pair step)
{
    apply(c.size, c.u, factors_of(1 / c.W.scale, 1 / c.W.stretch), step.s, c.first);
    apply(c.size, c.u, factors_of(c.W.scale, c.W.stretch), step.z, c.second);
}

/* first = first o second */
INLINED void multiply(struct scaled_cone c)
{
    const double head = c.first[0] * c.second[0] + tail_dot(c.size, c.first, c.second);
    tail_mix(c.size, c.second[0], c.first, c.first[0], c.second, c.first);
    c.first[0] = head;
}

/* shift += W x, where lambda o x = first. */
INLINED void add_to_shift(struct scaled_cone c, double *shift)
{
    double *x = c.first;
    const double per_head = 1 / c.lambda[0];
    x[0] = (c.lambda[0] * x[0] - tail_dot(c.size, c.lambda, x)) / c.W.determinant;
    tail_mix(c.size, per_head, x, -x[0] * per_head, c.lambda, x);
    apply(c.size, c.u, factors_of(c.W.scale, c.W.stretch), x, x);
    tail_mix(c.size, 1, shift, 1, x, shift);
    shift[0] += x[0];
}

INLINED void aim_one(struct scaled_cone c, struct cone_pair predictor, double target, double *shift)
{
    scale_step(c, predictor);
    multiply(c);
    c.first[0] -= target;
    add_to_shift(c, shift);
}

VECTORISED void second_order_aim(const struct second_order *cones, struct cone_pair at,
                                 const struct cone_pair *predictor, double target, double *shift)
{
    for (int i = 0; i < cones->size; i++)
        shift[i] = at.s[i];
    if (predictor)
        FOR_EACH_CONE(cones, aim_one(cone_at(cones, b, first, size), pair_from(*predictor, first),
                                     target, shift + first));
}

/* The product's two eigenvalues, v0 + |v1| and v0 - |v1|, each move as on the orthant. */
INLINED void recentre_one(struct scaled_cone c, struct cone_pair step, struct step_lengths trial,
                          double target, double *shift)
{
    scale_step(c, step);
    for (int i = 0; i < c.size; i++) {
        c.first[i] = c.lambda[i] + trial.primal * c.first[i];
        c.second[i] = c.lambda[i] + trial.dual * c.second[i];
    }
    multiply(c);
    const double norm = sqrt(tail_dot(c.size, c.first, c.first));
    const double upper = centring_move(c.first[0] + norm, target);
    const double lower = centring_move(c.first[0] - norm, target);
    if (upper == 0 && lower == 0)
        return;
    c.first[0] = -(upper + lower) / 2;
    tail_mix(c.size, norm > 0 ? (lower - upper) / (2 * norm) : 0, c.first, 0, c.first, c.first);
    add_to_shift(c, shift);
}

VECTORISED void second_order_recentre(const struct second_order *cones, struct cone_pair step,
                                      struct step_lengths trial, double target, double *shift)
{
    FOR_EACH_CONE(cones, recentre_one(cone_at(cones, b, first, size), pair_from(step, first), trial,
                                      target, shift + first));
}

/* Minus the least eigenvalue of the step, under the rotation that takes v to (1, 0). */
INLINED double rate_of_leaving(int size, const double *v, const double *step, double *work)
{
    const double per_root = 1 / root_determinant(size, v);
    const double head = (v[0] * step[0] - tail_dot(size, v, step)) * per_root;
    tail_mix(size, 1, step, -(head + step[0]) * per_root / (v[0] * per_root + 1), v, work);
    return (sqrt(tail_dot(size, work, work)) - head) * per_root;
}

VECTORISED void second_order_limit_steps(const struct second_order *cones, struct cone_pair at,
                                         struct cone_pair step, struct step_lengths *limits)
{
    double primal = 0, dual = 0;
    FOR_EACH_CONE(
        cones,
        primal = larger(rate_of_leaving(size, at.s + first, step.s + first, cones->work), primal),
        dual = larger(rate_of_leaving(size, at.z + first, step.z + first, cones->work), dual));
    limits->primal = smaller(1 / primal, limits->primal);
    limits->dual = smaller(1 / dual, limits->dual);
}

INLINED struct spectral_factors factors_of_H(struct second_order_scaling W)
{
    return factors_of(W.scale * W.scale, W.stretch * W.stretch);
}

VECTORISED void second_order_mul_H(const struct second_order *cones, const double *v, double *out)
{
    FOR_EACH_CONE(cones, apply(size, cones->u + first, factors_of_H(cones->scalings[b]), v + first,
                               out + first));
}

VECTORISED void second_order_weigh(const struct second_order *cones, double delta, const double *v,
                                   double *out)
{
    FOR_EACH_CONE(cones,
                  apply(size, cones->u + first, second_order_weights(cones->scalings[b], delta),
                        v + first, out + first));
}
