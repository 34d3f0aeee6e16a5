/* What is accepted as P, and what a refusal says. */
#include "support/literals.h"
#include "support/matrices.h"
#include "support/planted.h"

#include <math.h>
#include <string.h>

static struct qp_problem boxed(struct fixture *f, struct matrix P)
{
    double *lb = ARENA_NEW(&f->arena, double, P.rows), *ub = ARENA_NEW(&f->arena, double, P.rows);
    for (int j = 0; j < P.rows; j++)
        lb[j] = -(ub[j] = 1);
    return (struct qp_problem){
        .P = P,
        .vectors = {{P.rows, random_normals(f, P.rows)}, .lb = {P.rows, lb}, .ub = {P.rows, ub}}};
}

static void assert_refused(struct fixture *f, const struct qp_problem *problem, const char *pointer,
                           const char *words)
{
    const struct qp_plan *plan = NULL;
    assert_int_equal(qp_prepare(problem, &f->task, &plan), ERR_INVALID);
    assert_string_equal(f->error.pointer, pointer);
    if (!strstr(f->error.message, words))
        fail_msg("\"%s\" is not in: %s", words, f->error.message);
}

/* Blocks [1 c; c 1] along the diagonal, in wildly different units. Its eigenvalues are 1 -+ c. */
static struct matrix correlated_pairs(struct fixture *f, int pairs, double c)
{
    const size_t n = 2 * (size_t)pairs;
    double *P = ARENA_ZEROED(&f->arena, double, n *n);
    for (size_t j = 0; j < n; j += 2) {
        const double unit = pow(10, 3 * random_normal(f));
        P[j * n + j] = unit * unit;
        P[j * n + j + 1] = P[(j + 1) * n + j] = c * unit;
        P[(j + 1) * n + j + 1] = 1;
    }
    return (struct matrix){2 * pairs, 2 * pairs, .values = P};
}

static void the_line_is_five_millionths_of_the_largest_eigenvalue(void **state)
{
    struct fixture *f = *state;
    for (int pairs = 1; pairs <= 100; pairs *= 10) {
        struct qp_problem problem = boxed(f, correlated_pairs(f, pairs, 1 + 0.9e-5));
        assert_int_equal(solve_problem(f, &problem).outcome.status, STATUS_OPTIMAL);
        problem = boxed(f, correlated_pairs(f, pairs, 1 + 1.1e-5));
        assert_refused(f, &problem, "/P", "-1.1e-05");
    }
}

static struct matrix rounded_covariance(struct fixture *f, int assets)
{
    const struct matrix returns = random_matrix(f, 8, assets, 1), P = gram_of(f, &returns);
    for (size_t k = 0; k < matrix_stored(&P); k++)
        ((double *)P.values)[k] = round(P.values[k] * 50) / 1e4;
    return P;
}

static void refusals_name_the_likely_cause(void **state)
{
    struct fixture *f = *state;
    const struct {
        struct matrix P;
        const char *pointer, *words;
    } cases[] = {
        {MATRIX(2, 2, 2, 1, 0, 2), "/P", "\"triangle\": \"upper\""},
        {MATRIX(2, 2, 2, 1, -1, 2), "/P/0/1", "not symmetric"},
        {MATRIX(2, 2, -2, 0, 0, -2), "/P/0/0", "maximise"},
        {MATRIX(2, 2, 1, 1, 1, 0), "/P/1/1", "is zero"},
        {MATRIX(2, 2, 1, 3, 3, 1), "/P", "wrong sign"},
        {rounded_covariance(f, 120), "/P", "rounded to 4 decimals"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        const struct qp_problem problem = boxed(f, cases[k].P);
        assert_refused(f, &problem, cases[k].pointer, cases[k].words);
    }
}

static void a_named_triangle_is_mirrored_in_either_storage(void **state)
{
    struct fixture *f = *state;
    for (int seed = 0; seed < 8; seed++) {
        const struct matrix F = random_matrix(f, 20, 20, seed % 2 ? 0.1 : 1);
        struct qp_problem problem = boxed(f, gram_of(f, &F));
        const double want = solve_problem(f, &problem).objective;
        for (int i = 0; i < 20; i++)
            memset((double *)problem.P.values + (size_t)i * 20, 0, i * sizeof(double));
        problem.triangle = QP_UPPER_TRIANGLE;
        assert_near(solve_problem(f, &problem).objective, want, 1e-10);
    }
    struct qp_problem wrong = boxed(f, (struct matrix)MATRIX(2, 2, 2, 1, 0, 2));
    wrong.triangle = QP_LOWER_TRIANGLE;
    assert_refused(f, &wrong, "/P/0/1", "upper triangle");
}

/* [1 2; 2 1] has eigenvalues 3 and -1, so its projection is 1.5 throughout. */
static void repair_projects_and_says_how_far(void **state)
{
    struct fixture *f = *state;
    const struct qp_problem problem = {
        .P = MATRIX(4, 4, 1, 2, 0, 0, 2, 1, 0, 0, 0, 0, -2, 0, 0, 0, 0, 4),
        .vectors = {.q = VECTOR(-3, -3, 0, -4)},
        .repair = true};
    const struct qp_plan *plan = NULL;
    assert_int_equal(qp_prepare(&problem, &f->task, &plan), ERR_NONE);
    const struct qp_repair repair = qp_plan_repair(plan);
    assert_near(repair.distance, sqrt(5), 1e-14);
    assert_near(repair.relative_distance, sqrt(5.0 / 30), 1e-14);
    assert_near(repair.least_eigenvalue, -2, 1e-14);
    const struct qp_result r = solve_problem(f, &problem);
    assert_int_equal(r.outcome.status, STATUS_OPTIMAL);
    assert_near(r.objective, -5, 1e-9);
    assert_non_null(r.outcome.warnings.first);
}

static void a_saddle_of_a_nearly_convex_P_is_not_called_optimal(void **state)
{
    const struct qp_problem problem = {.P = MATRIX(2, 2, 1, 1 + 1e-6, 1 + 1e-6, 1),
                                       .vectors = {.q = VECTOR(1, -1)}};
    const struct qp_result r = solve_problem(*state, &problem);
    assert_int_equal(r.outcome.status, STATUS_INACCURATE);
    assert_non_null(r.outcome.warnings.first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_line_is_five_millionths_of_the_largest_eigenvalue),
        FIXTURE_TEST(refusals_name_the_likely_cause),
        FIXTURE_TEST(a_named_triangle_is_mirrored_in_either_storage),
        FIXTURE_TEST(repair_projects_and_says_how_far),
        FIXTURE_TEST(a_saddle_of_a_nearly_convex_P_is_not_called_optimal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
