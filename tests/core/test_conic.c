/* The cones beyond the orthant, and the back end for them against K itself. */
#include "core/kkt/conic_plan.h"
#include "core/linalg/definite.h"
#include "core/linalg/vector.h"
#include "support/matrices.h"

#include <math.h>

static double *interior(struct fixture *f, const struct cone *cone)
{
    double *v = random_normals(f, cone->size);
    cone_enter_blocks(cone, 0.5, v);
    return v;
}

static struct cone_pair scale_at_random(struct fixture *f, struct cone_shape shape,
                                        struct cone *cone)
{
    assert_int_equal(cone_create(0, shape, &f->task, cone), ERR_NONE);
    const struct cone_pair at = {interior(f, cone), interior(f, cone)};
    assert_true(cone_admit(cone, at) && cone_scale(cone, at));
    return at;
}

static const int SIZES[] = {1, 2, 3, 7, 40}, ORDERS[] = {1, 2, 5, 33, 70};
static const struct cone_shape MIXED = {5, 5, SIZES, ORDERS, false};

static void scaling_takes_z_to_s(void **state)
{
    struct cone cone;
    const struct cone_pair at = scale_at_random(*state, MIXED, &cone);
    const int first = cone.second_order.size;
    double *Hz = random_normals(*state, cone.size);
    cone_mul_H(&cone, at.z, Hz);
    for (int i = 0; i < first; i++)
        assert_near(Hz[i], at.s[i], 1e-12);
    second_order_weigh(&cone.second_order, 0, at.s, at.s);
    cone_weigh(&cone, at.s + first);
    for (int i = 0; i < cone.size; i++)
        assert_near(at.s[i], at.z[i], 1e-11);
}

static bool admits(struct fixture *f, struct cone *cone, struct cone_pair at, struct cone_pair step,
                   double primal, double dual)
{
    const struct cone_pair moved = {ARENA_COPY(&f->arena, double, at.s, cone->size),
                                    ARENA_COPY(&f->arena, double, at.z, cone->size)};
    vector_add(cone->size, primal, step.s, moved.s);
    vector_add(cone->size, dual, step.z, moved.z);
    return cone_admit(cone, moved);
}

static void step_limits_are_at_the_boundary(void **state)
{
    struct fixture *f = *state;
    for (int b = 4; b < 10; b++) {
        const bool exact = b % 2;
        struct cone cone;
        const struct cone_pair at = scale_at_random(
            f, (struct cone_shape){exact, !exact, SIZES + b / 2, ORDERS + b / 2, false}, &cone);
        const struct cone_pair step = {random_normals(f, cone.size), random_normals(f, cone.size)};
        vector_add(cone.size, -2, at.s, step.s);
        vector_add(cone.size, -2, at.z, step.z);
        const struct step_lengths to = cone_step_limits(&cone, at, step);
        const double within = exact ? 1e-9 : 0.03;
        assert_true(admits(f, &cone, at, step, (1 - within) * to.primal, (1 - within) * to.dual));
        assert_false(admits(f, &cone, at, step, (1 + within) * to.primal, 0));
        assert_false(admits(f, &cone, at, step, 0, (1 + within) * to.dual));
    }
}

static void inverse_comes_with_the_factor(void **state)
{
    struct fixture *f = *state;
    const int orders[] = {1, 3, 32, 33, 130, 410};
    for (size_t o = 0; o < sizeof orders / sizeof *orders; o++) {
        const size_t k = orders[o];
        const struct matrix F = random_matrix(f, 2 * orders[o], orders[o], 1), M = gram_of(f, &F);
        struct definite *factor = definite_create(orders[o], true, &f->task);
        const struct panel input = definite_input(factor);
        double *inverse = random_normals(f, k * k);
        for (size_t j = 0; j < k; j++)
            vector_copy(orders[o], M.values + j * k, (double *)input.values + j * input.stride);
        assert_true(definite_factor(factor, inverse));
        for (size_t i = 0; i < k; i++)
            assert_near(vector_dot(orders[o], M.values + i * k, inverse + k / 2 * k), i == k / 2,
                        1e-11);
        *(double *)input.values = -1;
        assert_false(definite_factor(factor, NULL));
    }
}

struct layout {
    double density;
    struct cone_shape shape;
    int variables;
    bool sparse, keeps; /* what the analysis is to choose */
};

/* The largest error of K u = rhs, with a unit diagonal on the variables and the linear rows. */
static double error_of(struct fixture *f, const struct kkt *kkt, const struct cone *cone,
                       const double *rhs, const double *u)
{
    const int n = kkt->variables, linear = n + kkt->rows - cone->size, size = n + kkt->rows;
    double *Px = random_normals(f, n), *Ku = random_normals(f, size), *Hy = random_normals(f, size);
    kkt->ops->multiply(kkt->self, u, u + n, (struct kkt_products){Px, Ku + n, Ku});
    vector_copy(size, u, Hy);
    cone_mul_H(cone, u + linear, Hy + linear);
    cone_weigh(cone, Ku + size - cone->weighed);
    for (int a = 0; a < size; a++)
        Ku[a] += (a < n ? Px[a] + u[a] : -Hy[a]) - rhs[a];
    return vector_total(size, Ku);
}

static void check_layout(struct fixture *f, struct layout layout)
{
    const int n = layout.variables, m = 5, rows = cone_shape_size(layout.shape);
    const struct matrix F = random_matrix(f, 3, n, layout.density), P = gram_of(f, &F);
    const struct matrix C = random_matrix(f, m, n, layout.density);
    const struct matrix B = random_matrix(f, rows, n, layout.density);
    const struct conic_matrices matrices = {sparse_copy(f, &P), sparse_copy(f, &C),
                                            layout.density == 1 ? B : sparse_copy(f, &B),
                                            layout.shape};
    const struct kkt_conic_plan *plan = NULL;
    struct kkt kkt;
    assert_int_equal(kkt_conic_analyse(&matrices, &f->task, &plan), ERR_NONE);
    assert_int_equal(plan->sparse != NULL, layout.sparse);
    assert_int_equal(plan->kept_count > 0, layout.keeps);
    assert_int_equal(kkt_conic_create(plan, &f->task, &kkt), ERR_NONE);
    double *ones = random_normals(f, n + m);
    vector_fill(n + m, 1, ones);
    for (int round = 0; round < 2; round++) {
        struct cone cone;
        scale_at_random(f, layout.shape, &cone);
        const double *rhs = random_normals(f, n + m + rows);
        double *u = ARENA_COPY(&f->arena, double, rhs, n + m + rows);
        const struct kkt_weights weights = {ones, &cone, 1e-14, 1e-14};
        assert_int_equal(kkt.ops->factor(kkt.self, &weights), ERR_NONE);
        kkt.ops->solve(kkt.self, u);
        assert_near(error_of(f, &kkt, &cone, rhs, u), 0, 1e-7);
    }
}

static void back_end_solves_every_layout(void **state)
{
    const int tall[] = {900};
    const struct layout layouts[] = {
        {1, MIXED, 12, false, false},
        {0.05, MIXED, 30, false, false},
        {0.0005, MIXED, 300, false, false},
        {0.005, {5, 3, SIZES, ORDERS, false}, 300, true, true},
        {0.005, {3, 3, SIZES, ORDERS, false}, 300, true, false},
        {0.2, {1, 0, SIZES + 4, NULL, false}, 300, true, true},
        {0.002, {1, 0, tall, NULL, false}, 300, true, true},
        {0.02, {1, 0, tall, NULL, false}, 300, false, false},
    };
    for (size_t k = 0; k < sizeof layouts / sizeof *layouts; k++) {
        fixture_reseed(*state, (int)k);
        check_layout(*state, layouts[k]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(scaling_takes_z_to_s),
        FIXTURE_TEST(step_limits_are_at_the_boundary),
        FIXTURE_TEST(inverse_comes_with_the_factor),
        FIXTURE_TEST(back_end_solves_every_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
