#include "core/cone/hkm.h"

#include "core/cone/semidefinite.h"
#include "core/linalg/definite.h"
#include "core/linalg/lanczos.h"
#include "core/linalg/square.h"
#include "core/linalg/vector.h"

/* Up to this order, a factorisation that shows a step to be safe is cheaper than its limit. */
enum { TRIED_UP_TO = 48 };

/* Below this share of nonzeros, a product is quicker entry by entry. */
static const double SPARSE_SHARE = 0.2;

struct hkm {
    const struct task *task;
    int order, size;
    struct definite *S, *Z, *trial;
    double *full_Z, *inverse_S;
    double *first, *second, *third; /* matrices to work in */
    double *vectors;                /* and four vectors */
};

struct hkm *hkm_create(int order, const struct task *task)
{
    struct arena *arena = task->arena;
    const size_t entries = (size_t)order * order;
    const struct hkm cone = {
        .task = task,
        .order = order,
        .size = semidefinite_size(order),
        .S = definite_create(order, true, task),
        .Z = definite_create(order, false, task),
        .trial = order <= TRIED_UP_TO ? definite_create(order, false, task) : NULL,
        .full_Z = ARENA_NEW(arena, double, entries),
        .inverse_S = ARENA_NEW(arena, double, entries),
        .first = ARENA_NEW(arena, double, entries),
        .second = ARENA_NEW(arena, double, entries),
        .third = ARENA_NEW(arena, double, entries),
        .vectors = ARENA_NEW(arena, double, 4 * (size_t)order),
    };
    return ARENA_COPY(arena, struct hkm, &cone, 1);
}

/* Factors v + length * step. */
VECTORISED static bool factor_at(struct definite *factor, const double *v, double length,
                                 const double *step, double *inverse)
{
    const struct panel input = definite_input(factor);
    for (int j = 0, k = input.rows; j < k; v += k - j, step += k - j, j++) {
        double *column = (double *)input.values + (size_t)j * input.stride + j;
#pragma omp simd
        for (int i = 0; i < k - j; i++)
            column[i] = M_SQRT1_2 * (v[i] + length * step[i]);
        column[0] = v[0] + length * step[0];
    }
    return definite_factor(factor, inverse);
}

bool hkm_scale(struct hkm *cone, struct cone_pair at)
{
    semidefinite_unpack(cone->order, at.z, cone->full_Z);
    return factor_at(cone->Z, at.z, 0, at.z, NULL) &&
           factor_at(cone->S, at.s, 0, at.s, cone->inverse_S);
}

INLINED void add_column(int k, double factor, const double *restrict from, double *restrict to)
{
#pragma omp simd
    for (int i = 0; i < k; i++)
        to[i] += factor * from[i];
}

/* first = S^-1 V. False, and first is not set, if V is zero. */
VECTORISED static bool divide(struct hkm *cone, const double *v)
{
    const size_t k = cone->order;
    int nonzeros = 0;
    for (int p = 0; p < cone->size; p++)
        nonzeros += v[p] != 0;
    if (nonzeros == 0)
        return false;
    if (nonzeros > SPARSE_SHARE * cone->size) {
        semidefinite_unpack(cone->order, v, cone->second);
        square_product(cone->order, cone->order, cone->inverse_S, cone->second, cone->task,
                       cone->first);
        return true;
    }
    for (size_t j = 0, p = 0; j < k; p += k - j, j++)
        for (size_t i = 0; i < k; i++)
            cone->first[j * k + i] = v[p] * cone->inverse_S[j * k + i];
    for (size_t j = 0; j < k; v += k - j, j++)
        for (size_t i = j + 1; i < k; i++)
            if (v[i - j] != 0) {
                const double entry = M_SQRT1_2 * v[i - j];
                add_column(cone->order, entry, cone->inverse_S + i * k, cone->first + j * k);
                add_column(cone->order, entry, cone->inverse_S + j * k, cone->first + i * k);
            }
    return true;
}

/* out = sym(S^-1 V M) */
VECTORISED static void sandwich(struct hkm *cone, const double *v, const double *M, double *out)
{
    const size_t k = cone->order;
    const double *product = cone->second;
    if (!divide(cone, v)) {
        vector_fill(cone->size, 0, out);
        return;
    }
    square_product(cone->order, cone->order, cone->first, M, cone->task, cone->second);
    for (size_t j = 0; j < k; j++) {
        *out++ = product[j * k + j];
        for (size_t i = j + 1; i < k; i++)
            *out++ = M_SQRT1_2 * (product[j * k + i] + product[i * k + j]);
    }
}

void hkm_weigh(struct hkm *cone, const double *v, double *out)
{
    sandwich(cone, v, cone->full_Z, out);
}

void hkm_aim(struct hkm *cone, struct cone_pair at, const struct cone_pair *predictor,
             double target, double *shift)
{
    if (predictor) {
        semidefinite_unpack(cone->order, predictor->z, cone->third);
        sandwich(cone, predictor->s, cone->third, shift);
        vector_add(cone->size, 1, at.z, shift);
    } else {
        vector_copy(cone->size, at.z, shift);
    }
    if (target != 0) {
        semidefinite_pack(cone->order, cone->inverse_S, cone->first);
        vector_add(cone->size, -target, cone->first, shift);
    }
}

/* F^-1 V F^-T, where F F' is what has been factored; or V itself if factor is NULL. */
struct relative_matrix {
    int order;
    const double *v;
    const struct definite *factor;
    double *work;
};

VECTORISED static void multiply_packed(int k, const double *restrict v, const double *restrict x,
                                       double *restrict out)
{
    vector_fill(k, 0, out);
    for (int j = 0; j < k; v += k - j, j++) {
        const double xj = x[j];
        double sum = M_SQRT2 * v[0] * xj;
#pragma omp simd reduction(+ : sum)
        for (int i = 1; i < k - j; i++) {
            sum += v[i] * x[j + i];
            out[j + i] += v[i] * xj;
        }
        out[j] = M_SQRT1_2 * (out[j] + sum);
    }
}

static void apply_relative(void *context, const double *x, double *out)
{
    const struct relative_matrix *M = context;
    vector_copy(M->order, x, M->work);
    if (M->factor)
        definite_whiten_transposed(M->factor, M->work);
    multiply_packed(M->order, M->v, M->work, out);
    if (M->factor)
        definite_whiten(M->factor, out);
}

static double least_eigenvalue(const struct hkm *cone, const struct definite *factor,
                               const double *v, double negligible)
{
    struct relative_matrix M = {cone->order, v, factor, cone->vectors};
    return lanczos_least(cone->order, apply_relative, &M, negligible, cone->vectors + cone->order);
}

double hkm_margin(struct hkm *cone, const double *v)
{
    return least_eigenvalue(cone, NULL, v, 0.1 * vector_largest(cone->size, v));
}

/* By the Lanczos method, as in Toh (2002). */
static double limit_step(struct hkm *cone, const struct definite *factor, const double *v,
                         const double *step, double limit)
{
    if (cone->trial && factor_at(cone->trial, v, limit, step, NULL))
        return limit;
    const double rate = -least_eigenvalue(cone, factor, step, 1 / limit);
    return rate * limit > 1 ? 1 / rate : limit;
}

void hkm_limit_steps(struct hkm *cone, struct cone_pair at, struct cone_pair step,
                     struct step_lengths *limits)
{
    const double more_than_enough = 1.25;
    limits->primal =
        limit_step(cone, cone->S, at.s, step.s, smaller(limits->primal, more_than_enough));
    limits->dual = limit_step(cone, cone->Z, at.z, step.z, smaller(limits->dual, more_than_enough));
}

const double *hkm_Z(const struct hkm *cone)
{
    return cone->full_Z;
}

const double *hkm_inverse_S(const struct hkm *cone)
{
    return cone->inverse_S;
}
