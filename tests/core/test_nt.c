#include "support/fixture.h"

#include "core/cone/nt.h"
#include "core/cone/semidefinite.h"

#include <cblas.h>
#include <math.h>

enum { LARGEST_ORDER = 30 };

/* A cone scaled at a random interior point. */
struct scaled {
    struct nt *cone;
    int order, size;
    double *s, *z;
};

static double *random_interior(struct fixture *fixture, const struct scaled *at)
{
    double *v = random_normals(fixture, at->size);
    semidefinite_add_identity(at->order, 0.1 - nt_margin(at->cone, v), v);
    return v;
}

static struct scaled random_scaled(struct fixture *fixture, int order)
{
    fixture_reseed(fixture, order);
    struct scaled at = {.order = order, .size = semidefinite_size(order)};
    at.cone = nt_create(order, &fixture->arena);
    at.s = random_interior(fixture, &at);
    at.z = random_interior(fixture, &at);
    assert_true(nt_scale(at.cone, at.s, at.z));
    return at;
}

static double *product(struct fixture *fixture, int k, const double *u, const double *v)
{
    const size_t entries = (size_t)k * k;
    double *U = ARENA_NEW(&fixture->arena, double, 3 * entries);
    semidefinite_unpack(k, u, U);
    semidefinite_unpack(k, v, U + entries);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, k, k, k, 1, U, k, U + entries, k, 0,
                U + 2 * entries, k);
    return U + 2 * entries;
}

static void margin_is_the_least_eigenvalue(void **state)
{
    struct fixture *fixture = *state;
    struct nt *cone = nt_create(2, &fixture->arena);
    double v[3];
    semidefinite_pack(2, (double[]){2, 3, 3, 2}, v);
    assert_near(nt_margin(cone, v), -1, 1e-14);
    assert_false(nt_scale(cone, v, v));
    semidefinite_add_identity(2, 1.5, v);
    assert_near(nt_margin(cone, v), 0.5, 1e-14);
    assert_true(nt_scale(cone, v, v));
    v[1] = NAN;
    assert_false(nt_scale(cone, v, v));
    assert_true(nt_margin(cone, v) < 0);
}

static void scaling_maps_z_to_s(void **state)
{
    for (int order = 1; order <= LARGEST_ORDER; order++) {
        const struct scaled at = random_scaled(*state, order);
        double *Hz = random_normals(*state, at.size);
        double *back = random_normals(*state, at.size);
        nt_mul_H(at.cone, at.z, Hz);
        nt_scale_primal(at.cone, at.s, back);
        nt_unscale_dual(at.cone, back, back);
        for (int i = 0; i < at.size; i++) {
            assert_near(Hz[i], at.s[i], 1e-10);
            assert_near(back[i], at.z[i], 1e-10);
        }
    }
}

/* Without a predictor, shift = s - target * z^-1. */
static void aim_points_at_the_central_path(void **state)
{
    for (int order = 1; order <= LARGEST_ORDER; order++) {
        const struct scaled at = random_scaled(*state, order);
        double *shift = random_normals(*state, at.size);
        nt_aim(at.cone, NULL, NULL, 0.3, shift);
        cblas_daxpy(at.size, -1, at.s, 1, shift, 1);
        const double *M = product(*state, order, shift, at.z);
        for (int i = 0; i < order * order; i++)
            assert_near(M[i], i % (order + 1) ? 0 : -0.3, 1e-9);
    }
}

/* In scaled terms, lambda o (shift - s) = ds o dz, where W dz = W^-T H dz. */
static void aim_adds_the_second_order_term(void **state)
{
    for (int k = 1; k <= LARGEST_ORDER; k++) {
        const struct scaled at = random_scaled(*state, k);
        double *ds = random_normals(*state, at.size);
        double *dz = random_normals(*state, at.size);
        double *shift = random_normals(*state, at.size);
        nt_aim(at.cone, ds, dz, 0, shift);
        cblas_daxpy(at.size, -1, at.s, 1, shift, 1);
        nt_mul_H(at.cone, dz, dz);
        double *const vectors[] = {ds, dz, shift, at.s};
        for (int i = 0; i < 4; i++)
            nt_scale_primal(at.cone, vectors[i], vectors[i]);
        const double *left = product(*state, k, at.s, shift);
        const double *right = product(*state, k, ds, dz);
        for (int i = 0; i < k; i++)
            for (int j = 0; j <= i; j++)
                assert_near(left[i * k + j] + left[j * k + i], right[i * k + j] + right[j * k + i],
                            1e-9);
    }
}

static void limits_reach_the_boundary(void **state)
{
    for (int order = 1; order <= LARGEST_ORDER; order++) {
        const struct scaled at = random_scaled(*state, order);
        assert_true(isinf(nt_primal_limit(at.cone, at.z)));
        double *step = random_normals(*state, at.size);
        step[0] = -1;
        cblas_daxpy(at.size, nt_primal_limit(at.cone, step), step, 1, at.s, 1);
        cblas_daxpy(at.size, nt_dual_limit(at.cone, step), step, 1, at.z, 1);
        assert_near(nt_margin(at.cone, at.s), 0, 1e-11);
        assert_near(nt_margin(at.cone, at.z), 0, 1e-11);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(margin_is_the_least_eigenvalue), FIXTURE_TEST(scaling_maps_z_to_s),
        FIXTURE_TEST(aim_points_at_the_central_path), FIXTURE_TEST(aim_adds_the_second_order_term),
        FIXTURE_TEST(limits_reach_the_boundary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
