/* The dense and the sparse back end, and with them every factorisation, against K itself. */
#include "core/kkt/dense.h"
#include "core/kkt/refine.h"
#include "core/kkt/sparse.h"
#include "support/matrices.h"

#include <math.h>

struct system {
    struct matrix P, C;
    struct cone cone;
    struct kkt_weights weights;
    double *rhs;
    int size;
};

/* Some unknowns are pinned and some rows are equalities. */
static void choose_weights(struct fixture *f, struct system *s)
{
    s->size = s->P.rows + s->C.rows;
    double *diagonal = ARENA_NEW(&f->arena, double, s->size);
    for (int a = 0; a < s->size; a++) {
        const int kind = random_below(f, 10);
        diagonal[a] = kind == 0                     ? INFINITY
                      : kind == 1 && a >= s->P.rows ? 0
                                                    : exp(random_normal(f));
    }
    s->cone = (struct cone){0};
    s->weights = (struct kkt_weights){diagonal, &s->cone, 1e-3, 1e-3};
    s->rhs = random_normals(f, s->size);
}

static struct system random_system(struct fixture *f, int n, int m, double density, bool sparse)
{
    const struct matrix F = random_matrix(f, n / 2, n, density);
    struct system s = {gram_of(f, &F), random_matrix(f, m, n, density), .size = n + m};
    if (sparse) {
        s.P = sparse_copy(f, &s.P);
        s.C = sparse_copy(f, &s.C);
    }
    return s;
}

/* The Laplacian of a cube, whose factor has large supernodes and suits nested dissection. */
static struct system cube_system(struct fixture *f, int side)
{
    const int n = side * side * side;
    int *rows = ARENA_NEW(&f->arena, int, 7 * (size_t)n),
        *cols = ARENA_NEW(&f->arena, int, 7 * (size_t)n);
    double *values = ARENA_NEW(&f->arena, double, 7 * (size_t)n);
    const int offsets[] = {0, 1, -1, side, -side, side * side, -side * side};
    int count = 0;
    for (int i = 0; i < n; i++)
        for (int k = 0; k < 7; k++) {
            rows[count] = i;
            cols[count] = i + offsets[k];
            values[count] = k ? -1 : 6;
            count += cols[count] >= 0 && cols[count] < n;
        }
    struct system s = {.C = random_matrix(f, 2, n, 1)};
    assert_int_equal(
        matrix_from_triplets(n, n, (struct triplets){count, rows, cols, values}, &f->arena, &s.P),
        ERR_NONE);
    return s;
}

static struct kkt back_end(struct fixture *f, const struct system *s, bool dense)
{
    struct kkt kkt;
    const struct kkt_sparse_plan *plan = NULL;
    if (dense) {
        assert_int_equal(kkt_dense_create(&s->P, &s->C, &f->task, &kkt), ERR_NONE);
        return kkt;
    }
    assert_int_equal(kkt_sparse_analyse(&s->P, &s->C, &f->task, &plan), ERR_NONE);
    assert_int_equal(kkt_sparse_create(plan, &f->task, &kkt), ERR_NONE);
    return kkt;
}

static double *solved(struct fixture *f, const struct system *s, const struct kkt *kkt)
{
    double *u = ARENA_COPY(&f->arena, double, s->rhs, s->size);
    assert_int_equal(kkt->ops->factor(kkt->self, &s->weights), ERR_NONE);
    kkt->ops->solve(kkt->self, u);
    return u;
}

static struct kkt_products new_products(struct fixture *f, const struct system *s)
{
    return (struct kkt_products){random_normals(f, s->P.rows), random_normals(f, s->C.rows),
                                 random_normals(f, s->P.rows)};
}

/* The largest error in K u = rhs, where K has this regularisation. Pinned entries must be zero. */
static double error_of(struct fixture *f, const struct system *s, const struct kkt *kkt,
                       const double *u, double regularisation)
{
    const int n = s->P.rows;
    const struct kkt_products p = new_products(f, s);
    double worst = 0;
    kkt->ops->multiply(kkt->self, u, u + n, p);
    for (int a = 0; a < s->size; a++) {
        const double own = (s->weights.diagonal[a] + regularisation) * u[a];
        const double image = a < n ? p.Px[a] + p.Cty[a] + own : p.Cx[a - n] - own;
        const double error = isinf(s->weights.diagonal[a]) ? u[a] : image - s->rhs[a];
        assert_true(isfinite(error));
        worst = fmax(worst, fabs(error));
    }
    return worst;
}

static void both_back_ends_solve_either_storage(void **state)
{
    struct fixture *f = *state;
    for (int seed = 0; seed < 120; seed++) {
        fixture_reseed(f, seed);
        const int n = 1 + random_below(f, 220), m = random_below(f, 150);
        struct system s =
            random_system(f, n, m, seed % 3 ? fmin(1, (1.0 + seed % 5) / n) : 1, seed / 2 % 2);
        choose_weights(f, &s);
        const struct kkt kkt = back_end(f, &s, seed % 2);
        if (kkt.ops->sharpen)
            assert_int_equal(kkt.ops->sharpen(kkt.self), n >= 100);
        assert_near(error_of(f, &s, &kkt, solved(f, &s, &kkt), s.weights.rho), 0, 1e-7);
    }
}

static void refinement_removes_regularisation_and_float32_error(void **state)
{
    struct fixture *f = *state;
    struct system s = random_system(f, 300, 100, 1, false);
    choose_weights(f, &s);
    const struct kkt kkt = back_end(f, &s, true);
    struct kkt_refiner *refiner = NULL;
    assert_int_equal(kkt_refiner_create(&kkt, &f->arena, &refiner), ERR_NONE);
    double *u = solved(f, &s, &kkt);
    assert_true(error_of(f, &s, &kkt, u, 0) > 1e-5);
    kkt_refine(refiner, &s.weights, s.rhs, (struct kkt_tolerance){1e-10, 1e-10}, u,
               new_products(f, &s));
    assert_near(error_of(f, &s, &kkt, u, 0), 0, 2e-10);
    assert_true(kkt.ops->sharpen(kkt.self));
}

static void threads_do_not_change_the_solution(void **state)
{
    struct fixture *f = *state;
    for (int dense = 0; dense < 2; dense++) {
        struct system s = dense ? random_system(f, 500, 200, 1, false) : cube_system(f, 22);
        choose_weights(f, &s);
        const struct kkt alone = back_end(f, &s, dense);
        const double *want = solved(f, &s, &alone);
        struct core_budget cores = {3, 2};
        f->task.cores = &cores;
        const struct kkt spread = back_end(f, &s, dense);
        const double *got = solved(f, &s, &spread);
        assert_near(error_of(f, &s, &spread, got, s.weights.rho), 0, dense ? 0.1 : 1e-8);
        f->task.cores = NULL;
        for (int a = 0; a < s.size; a++)
            assert_near(got[a], want[a], 1e-10);
    }
}

static void a_long_factorisation_heeds_the_deadline(void **state)
{
    struct fixture *f = *state;
    for (int dense = 0; dense < 2; dense++) {
        struct system s = dense ? random_system(f, 300, 10, 1, false) : cube_system(f, 16);
        choose_weights(f, &s);
        f->task.deadline = INFINITY;
        const struct kkt kkt = back_end(f, &s, dense);
        f->task.deadline = -INFINITY;
        assert_int_equal(kkt.ops->factor(kkt.self, &s.weights), ERR_DEADLINE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(both_back_ends_solve_either_storage),
        FIXTURE_TEST(refinement_removes_regularisation_and_float32_error),
        FIXTURE_TEST(threads_do_not_change_the_solution),
        FIXTURE_TEST(a_long_factorisation_heeds_the_deadline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
