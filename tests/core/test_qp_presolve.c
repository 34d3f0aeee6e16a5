/* Each reduction, with the exact multipliers that it must give back. */
#include "core/qp/presolve.h"
#include "support/literals.h"
#include "support/planted.h"

#include <math.h>

static struct remainder remainder_of(struct fixture *f, const struct qp_problem *problem)
{
    struct qp_data data;
    struct twins twins;
    struct presolve presolve;
    assert_int_equal(qp_data_create(problem, &f->task, &data), ERR_NONE);
    assert_int_equal(qp_find_twins(&data, &f->arena, &twins), ERR_NONE);
    assert_int_equal(qp_presolve(&data, twins, &f->arena, &presolve), ERR_NONE);
    return presolve.kept;
}

static void assert_vector(const double *got, struct vector want)
{
    for (int k = 0; k < want.size; k++)
        assert_near(got[k], want.values[k], 1e-14);
}

static struct qp_result solve_reduced(struct fixture *f, const struct qp_problem *problem, int n,
                                      int m)
{
    const struct remainder kept = remainder_of(f, problem);
    assert_int_equal(kept.n, n);
    assert_int_equal(kept.m, m);
    const struct qp_result result = solve_problem(f, problem);
    assert_int_equal(result.outcome.status, STATUS_OPTIMAL);
    return result;
}

static void single_entry_rows_become_bounds_and_get_their_multipliers(void **state)
{
    const struct qp_problem problem = {
        .P = MATRIX(2, 2, 2, 1, 1, 2),
        .G = MATRIX(4, 2, 2, 0, 0, 1, -1, 0, 0, -4),
        .vectors = {.q = VECTOR(-10, 5), .h = VECTOR(2, 1, 0, 0), .ub = VECTOR(3, 3)}};
    const struct qp_result r = solve_reduced(*state, &problem, 2, 0);
    assert_memory_equal(r.x, ((double[]){1, 0}), 2 * sizeof(double));
    assert_vector(r.multipliers.z, (struct vector)VECTOR(4, 0, 0, 1.5));
    assert_vector(r.multipliers.z_ub, (struct vector)VECTOR(0, 0));
}

static void opposite_rows_become_one(void **state)
{
    const struct qp_problem problem = {.P = MATRIX(2, 2, 1, 0, 0, 1),
                                       .G = MATRIX(3, 2, 1, 1, -3, -3, 0, 0),
                                       .vectors = {.q = VECTOR(0, 0), .h = VECTOR(2, -6, 1)}};
    const struct qp_result r = solve_reduced(*state, &problem, 2, 1);
    assert_vector(r.x, (struct vector)VECTOR(1, 1));
    assert_vector(r.multipliers.z, (struct vector)VECTOR(0, 1.0 / 3, 0));
}

static void a_forcing_row_fixes_its_variables(void **state)
{
    const struct qp_problem problem = {
        .G = MATRIX(1, 2, 1, 2),
        .vectors = {.q = VECTOR(-3, -2), .h = VECTOR(0), .lb = VECTOR(0, 0)}};
    const struct qp_result r = solve_reduced(*state, &problem, 0, 0);
    assert_vector(r.multipliers.z, (struct vector)VECTOR(3));
    assert_vector(r.multipliers.z_lb, (struct vector)VECTOR(0, 4));
}

static void a_chain_of_fixed_variables_is_undone_in_order(void **state)
{
    const struct qp_problem problem = {.A = MATRIX(2, 4, 0, 1, -2, 0, 1, -1, 0, 0),
                                       .vectors = {.q = VECTOR(1, 1, 4, 0),
                                                   .b = VECTOR(0, 0),
                                                   .lb = VECTOR(2, -INFINITY, -INFINITY, 5),
                                                   .ub = VECTOR(2, INFINITY, INFINITY, 9)}};
    const struct qp_result r = solve_reduced(*state, &problem, 0, 0);
    assert_vector(r.x, (struct vector)VECTOR(2, 2, 1, 5));
    assert_vector(r.multipliers.y, (struct vector)VECTOR(2, 3));
    assert_vector(r.multipliers.z_lb, (struct vector)VECTOR(4, 0, 0, 0));
}

static void specks_of_rounding_in_the_right_hand_side_are_not_a_clash(void **state)
{
    const struct qp_problem problem = {
        .G = MATRIX(1, 3, 1, 1, 0),
        .A = MATRIX(1, 3, 1, 2, 1),
        .vectors = {
            .q = VECTOR(-1, -1, 1), .h = VECTOR(-2e-16), .b = VECTOR(3), .lb = VECTOR(0, 0, 0)}};
    assert_vector(solve_reduced(*state, &problem, 0, 0).x, (struct vector)VECTOR(0, 0, 3));
}

static void specks_do_not_set_the_scale(void **state)
{
    const struct qp_problem problem = {.A = MATRIX(2, 4, 1, -1, 0, 1, 0, 1, -2, 1),
                                       .vectors = {.q = VECTOR(-1, -1, -1, 1),
                                                   .b = VECTOR(1e-16, -2e-16),
                                                   .lb = VECTOR(0, 0, 0, 0),
                                                   .ub = VECTOR(1e6, 1e6, 1e6, 1e6)}};
    assert_near(solve_reduced(*state, &problem, 4, 2).objective, -2.5e6, 1e-8);
}

static void huge_bounds_do_not_hide_a_clash(void **state)
{
    const struct qp_problem problem = {.G = MATRIX(1, 2, 4, 1),
                                       .A = MATRIX(1, 2, -4, -1),
                                       .vectors = {.q = VECTOR(43, 11),
                                                   .h = VECTOR(-7),
                                                   .b = VECTOR(0),
                                                   .lb = VECTOR(0, -1e10),
                                                   .ub = VECTOR(1e10, 1e10)}};
    assert_int_equal(solve_problem(*state, &problem).outcome.status, STATUS_INFEASIBLE);
}

static void a_clash_within_the_tolerance_is_optimal(void **state)
{
    struct fixture *f = *state;
    const struct {
        double clash, absolute_tolerance;
        enum solve_status status;
    } cases[] = {{1e-10, 0, STATUS_OPTIMAL},
                 {1e-6, 0, STATUS_INFEASIBLE},
                 {1e-7, 1e-6, STATUS_OPTIMAL},
                 {1e-4, 1e-6, STATUS_INFEASIBLE}};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        const struct qp_problem problem = {
            .P = MATRIX(3, 3, 1, 0, 0, 0, 1, 0, 0, 0, 1),
            .A = MATRIX(3, 3, 1, 1, 0, 0, 1, 1, 1, 2, 1),
            .vectors = {.q = VECTOR(0, 0, 0), .b = VECTOR(1, 1, 2 + cases[k].clash)}};
        const struct qp_options options = {1e-8, cases[k].absolute_tolerance, 500};
        const struct qp_plan *plan = NULL;
        struct qp_result r;
        assert_int_equal(qp_prepare(&problem, &f->task, &plan), ERR_NONE);
        assert_int_equal(qp_solve(plan, NULL, &options, &f->task, &r), ERR_NONE);
        assert_int_equal(r.outcome.status, cases[k].status);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(single_entry_rows_become_bounds_and_get_their_multipliers),
        FIXTURE_TEST(opposite_rows_become_one),
        FIXTURE_TEST(a_forcing_row_fixes_its_variables),
        FIXTURE_TEST(a_chain_of_fixed_variables_is_undone_in_order),
        FIXTURE_TEST(specks_of_rounding_in_the_right_hand_side_are_not_a_clash),
        FIXTURE_TEST(specks_do_not_set_the_scale),
        FIXTURE_TEST(huge_bounds_do_not_hide_a_clash),
        FIXTURE_TEST(a_clash_within_the_tolerance_is_optimal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
