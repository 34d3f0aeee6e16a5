/* Seeded properties of the QP solver on degenerate and rank-deficient problems with known answers.
 * Answers are checked here, in the problems' own small integers. */
#include "core/linalg/vector.h"
#include "support/planted.h"

#include <math.h>

enum { ROUNDS = 400, SMALL = 20, LARGE = 130 };

static int most_variables(int seed)
{
    return seed % 40 ? SMALL : LARGE;
}

/* Solves in random units, and returns the answer in the problem's own. */
static struct qp_result solve_in_units(struct fixture *f, const struct planted *t, double decades)
{
    const struct units u = random_units(f, t, decades);
    const struct planted moved = in_units(f, t, u);
    const struct qp_problem problem = planted_problem(&moved);
    const struct qp_result r = solve_problem(f, &problem);
    const struct qp_multipliers m = r.x ? r.multipliers : r.certificate;
    double *x = r.x ? r.x : r.ray;
    for (int j = 0; j < t->n && x; j++)
        x[j] *= u.variable[j];
    for (int j = 0; j < t->n && m.z; j++) {
        m.z_lb[j] /= u.variable[j] * u.objective;
        m.z_ub[j] /= u.variable[j] * u.objective;
    }
    for (int i = 0; i < t->m && m.z; i++)
        m.z[i] *= u.row[i] / u.objective;
    for (int i = 0; i < t->p && m.z; i++)
        m.y[i] *= u.row[t->m + i] / u.objective;
    return r;
}

/* Adds G'z + A'y - z_lb + z_ub to sum, and returns h'z + b'y - lb'z_lb + ub'z_ub. */
static double combine(const struct planted *t, struct qp_multipliers m, double *sum)
{
    double value = vector_dot(t->p, t->b, m.y);
    for (int i = 0; i < t->p; i++)
        vector_add(t->n, m.y[i], t->A + (size_t)i * t->n, sum);
    for (int i = 0; i < t->m; i++) {
        assert_true(m.z[i] >= 0);
        vector_add(t->n, m.z[i], t->G + (size_t)i * t->n, sum);
        value += m.z[i] > 0 ? m.z[i] * t->h[i] : 0;
    }
    for (int j = 0; j < t->n; j++) {
        assert_true(m.z_lb[j] >= 0 && m.z_ub[j] >= 0);
        sum[j] += m.z_ub[j] - m.z_lb[j];
        value +=
            (m.z_ub[j] > 0 ? m.z_ub[j] * t->ub[j] : 0) - (m.z_lb[j] > 0 ? m.z_lb[j] * t->lb[j] : 0);
    }
    return value;
}

static void assert_optimal(struct fixture *f, const struct planted *t, const struct qp_result *r)
{
    assert_int_equal(r->outcome.status, STATUS_OPTIMAL);
    const double size = 1 + fabs(t->objective);
    assert_near(planted_objective(t, r->x), t->objective, 1e-7 * size);
    assert_near(planted_violation(t, r->x), 0, 1e-6);
    double *gradient = ARENA_COPY(&f->arena, double, t->q, t->n);
    for (int j = 0; j < t->n; j++)
        vector_add(t->n, r->x[j], t->P + (size_t)j * t->n, gradient);
    const double slope = vector_dot(t->n, gradient, r->x);
    assert_near(combine(t, r->multipliers, gradient), -slope, 1e-6 * size);
    assert_near(vector_largest(t->n, gradient), 0, 1e-6 * (1 + vector_largest(t->n, t->q)));
}

static void the_optimum_is_the_same_in_any_units(void **state)
{
    struct fixture *f = *state;
    for (int seed = 0; seed < ROUNDS; seed++) {
        fixture_reseed(f, seed);
        const struct planted t = plant_optimum(f, most_variables(seed));
        for (int decades = 0; decades <= 9; decades += 9) {
            const struct qp_result r = solve_in_units(f, &t, decades);
            assert_optimal(f, &t, &r);
        }
    }
}

static void huge_numbers_for_no_bound_change_nothing(void **state)
{
    struct fixture *f = *state;
    for (int seed = 0; seed < ROUNDS; seed++) {
        fixture_reseed(f, seed);
        const struct planted t = plant_optimum(f, SMALL);
        for (int j = 0; j < t.n; j++) {
            t.lb[j] = fmax(t.lb[j], -1e10);
            t.ub[j] = fmin(t.ub[j], 1e10);
        }
        for (int i = 0; i < t.m; i++)
            t.h[i] = fmin(t.h[i], 1e10);
        const struct qp_result r = solve_in_units(f, &t, 0);
        assert_optimal(f, &t, &r);
    }
}

static void infeasibility_is_proved_even_beside_a_ray(void **state)
{
    struct fixture *f = *state;
    for (int seed = 0; seed < ROUNDS; seed++) {
        fixture_reseed(f, seed);
        const struct planted t = plant_infeasibility(f, most_variables(seed), seed % 2);
        const struct qp_result r = solve_in_units(f, &t, seed % 3 ? 9 : 0);
        assert_int_equal(r.outcome.status, STATUS_INFEASIBLE);
        double *sum = ARENA_ZEROED(&f->arena, double, t.n);
        const double value = combine(&t, r.certificate, sum);
        assert_true(value < 0);
        assert_near(vector_largest(t.n, sum), 0, -1e-8 * value);
    }
}

/* The status with only the conflict's constraints, less one, and no objective. */
static enum solve_status status_without(struct fixture *f, struct planted t,
                                        const struct qp_result *r, int left_out)
{
    const struct planted whole = t;
    double *limits = ARENA_NEW(&f->arena, double, (size_t)t.m + 2 * (size_t)t.n);
    vector_fill(t.m + t.n, INFINITY, t.h = limits);
    t.ub = limits + t.m;
    vector_fill(t.n, -INFINITY, t.lb = t.ub + t.n);
    t.P = t.q = ARENA_ZEROED(&f->arena, double, (size_t)t.n *t.n);
    t.A = ARENA_ZEROED(&f->arena, double, (size_t)t.p *t.n);
    t.b = ARENA_ZEROED(&f->arena, double, t.p);
    double *const to[] = {t.h, t.b, t.lb, t.ub}, *const from[] = {whole.h, whole.b, whole.lb,
                                                                  whole.ub};
    for (int k = 0; k < r->conflict_size; k++) {
        const struct qp_constraint c = r->conflict[k];
        if (k == left_out)
            continue;
        to[c.kind][c.index] = from[c.kind][c.index];
        if (c.kind == QP_ROW_OF_A)
            vector_copy(t.n, whole.A + (size_t)c.index * t.n, t.A + (size_t)c.index * t.n);
    }
    const struct qp_problem problem = planted_problem(&t);
    return solve_problem(f, &problem).outcome.status;
}

static void a_small_conflict_is_irreducible(void **state)
{
    struct fixture *f = *state;
    for (int seed = 0; seed < ROUNDS / 2; seed++) {
        fixture_reseed(f, seed);
        const struct planted t = plant_infeasibility(f, SMALL, false);
        const struct qp_result r = solve_in_units(f, &t, 0);
        assert_int_equal(status_without(f, t, &r, -1), STATUS_INFEASIBLE);
        for (int k = 0; k < r.conflict_size; k++)
            assert_int_equal(status_without(f, t, &r, k), STATUS_OPTIMAL);
    }
}

static void a_ray_descends_and_stays_feasible(void **state)
{
    struct fixture *f = *state;
    for (int seed = 0; seed < ROUNDS; seed++) {
        fixture_reseed(f, seed);
        const struct planted t = plant_ray(f, most_variables(seed));
        const struct qp_result r = solve_in_units(f, &t, seed % 3 ? 9 : 0);
        assert_int_equal(r.outcome.status, STATUS_UNBOUNDED);
        const double slope = vector_dot(t.n, t.q, r.ray);
        assert_true(slope < 0);
        const double before = planted_objective(&t, t.x);
        vector_add(t.n, -100 / slope, r.ray, t.x);
        assert_near(planted_violation(&t, t.x), 0, 1e-6);
        assert_near(planted_objective(&t, t.x), before - 100, 1e-3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_optimum_is_the_same_in_any_units),
        FIXTURE_TEST(huge_numbers_for_no_bound_change_nothing),
        FIXTURE_TEST(infeasibility_is_proved_even_beside_a_ray),
        FIXTURE_TEST(a_small_conflict_is_irreducible),
        FIXTURE_TEST(a_ray_descends_and_stays_feasible),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
