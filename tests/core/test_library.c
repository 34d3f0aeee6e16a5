/* libconvexd, through its public header alone. */
#include <convexd.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define NUMBERS(...) ((const double[]){__VA_ARGS__})
#define INDICES(...) ((const int[]){__VA_ARGS__})
#define DENSE(r, c, ...)                                         \
    {                                                            \
        .rows = (r), .cols = (c), .values = NUMBERS(__VA_ARGS__) \
    }
#define assert_near(a, b) assert_true(fabs((a) - (b)) < 1e-5)

static const struct convexd_problem SIMPLEX = {
    .variables = 2,
    .P = DENSE(2, 2, 4, 1, 1, 2),
    .A = {1, 2, NUMBERS(1, 1), INDICES(0, 2), INDICES(0, 1)},
    .vectors = {.q = NUMBERS(1, 1), .b = NUMBERS(1), .lb = NUMBERS(0, 0)}};

/* Minimise x0 + x1 in the unit disc, with x0 >= -5. */
static const struct convexd_problem DISC = {
    .variables = 2,
    .G = DENSE(4, 2, -1, 0, 0, 0, -1, 0, 0, -1),
    .vectors = {.q = NUMBERS(1, 1), .h = NUMBERS(5, 1, 0, 0)},
    .second_order_count = 1,
    .second_order = INDICES(3)};

static void solves_a_quadratic_and_a_cone_program(void **state)
{
    (void)state;
    const struct convexd_solution *simplex = convexd_solve(&SIMPLEX, NULL, NULL);
    const struct convexd_solution *disc =
        convexd_solve(&DISC, &(struct convexd_settings){.threads = 2}, NULL);
    assert_int_equal(simplex->outcome.status, CONVEXD_OPTIMAL);
    assert_null(simplex->outcome.warnings[0]);
    assert_near(simplex->x[0], 0.25);
    assert_near(simplex->multipliers.y[0], -2.75);
    assert_near(disc->objective, -sqrt(2));
    convexd_free(simplex);
    convexd_free(disc);
}

static void a_plan_takes_other_vectors_and_names_a_conflict(void **state)
{
    (void)state;
    const struct convexd_plan *plan = convexd_prepare(&SIMPLEX, NULL, NULL);
    const struct convexd_solution *capped =
        convexd_solve_plan(plan, &(struct convexd_vectors){.ub = NUMBERS(0.2, 0.2)}, NULL, NULL);
    convexd_free(plan);
    assert_int_equal(capped->outcome.status, CONVEXD_INFEASIBLE);
    assert_null(capped->x);
    assert_int_equal(capped->conflict_size, 3);
    assert_int_equal(capped->conflict[0].kind, CONVEXD_ROW_OF_A);
    assert_int_equal(capped->conflict[2].kind, CONVEXD_UB);
    convexd_free(capped);
}

static void assert_refused(struct convexd_problem problem, const char *pointer)
{
    struct convexd_error error;
    assert_null(convexd_solve(&problem, NULL, &error));
    assert_int_equal(error.failure, CONVEXD_INVALID);
    assert_string_equal(error.pointer, pointer);
}

static void wrong_arrays_are_named(void **state)
{
    (void)state;
    struct convexd_problem wrong[] = {SIMPLEX, SIMPLEX, SIMPLEX, SIMPLEX, SIMPLEX, DISC, DISC};
    wrong[0].P.values = NUMBERS(4, NAN, 1, 2);
    wrong[1].A.index = INDICES(1, 0);
    wrong[2].A.index = INDICES(0, 2);
    wrong[3].vectors.lb = NUMBERS(INFINITY, 0);
    wrong[4].vectors.q = NULL;
    wrong[5].second_order = INDICES(5);
    wrong[6].second_order = NULL;
    const char *pointers[] = {"/P", "/A", "/A", "/lb", "/q", "/dims", "/second_order"};
    for (size_t k = 0; k < sizeof wrong / sizeof *wrong; k++)
        assert_refused(wrong[k], pointers[k]);
}

static bool stop_at_second(void *context, int iteration, double objective, double gap)
{
    (void)iteration, (void)objective, (void)gap;
    return ++*(int *)context < 2;
}

static void settings_limit_a_call(void **state)
{
    (void)state;
    struct convexd_error error;
    int calls = 0;
    assert_null(convexd_solve(
        &DISC, &(struct convexd_settings){.progress = stop_at_second, .context = &calls}, &error));
    assert_int_equal(error.failure, CONVEXD_CANCELLED);
    assert_null(convexd_solve(&DISC, &(struct convexd_settings){.memory_limit = 100}, &error));
    assert_int_equal(error.failure, CONVEXD_NO_MEMORY);
    assert_null(convexd_solve(&DISC, &(struct convexd_settings){.tolerance = -1}, &error));
    assert_int_equal(error.failure, CONVEXD_INVALID);
    const struct convexd_solution *early =
        convexd_solve(&DISC, &(struct convexd_settings){.max_iterations = 1}, NULL);
    assert_int_equal(early->outcome.status, CONVEXD_ITERATION_LIMIT);
    convexd_free(early);
}

/* The rows are freed before the machine is used, and the labels leave a gap. */
static void a_machine_owns_its_data_and_keeps_the_labels(void **state)
{
    (void)state;
    double *rows = malloc(4 * sizeof *rows);
    assert_non_null(rows);
    memcpy(rows, NUMBERS(0, 1, 3, 4), 4 * sizeof *rows);
    const struct convexd_svm_problem problem = {.kernel = CONVEXD_LINEAR,
                                                .X = {.rows = 4, .cols = 1, .values = rows},
                                                .labels = INDICES(0, 0, 2, 2),
                                                .class_count = 3,
                                                .C = 100};
    const struct convexd_svm *svm = convexd_svm_train(&problem, NULL, NULL);
    free(rows);
    const struct convexd_prediction *made =
        convexd_svm_predict(svm, &(struct convexd_matrix)DENSE(2, 1, 1.5, 5), NULL, NULL);
    assert_int_equal(svm->support_count, 2);
    assert_memory_equal(made->labels, INDICES(0, 2), 2 * sizeof(int));
    assert_near(made->decision_values.values[1], 3);
    convexd_free(svm);
    convexd_free(made);
}

static void a_tuned_regression_follows_a_line(void **state)
{
    (void)state;
    const struct convexd_svm_problem problem = {.type = CONVEXD_REGRESSION,
                                                .kernel = CONVEXD_LINEAR,
                                                .X = DENSE(6, 1, 0, 1, 2, 3, 4, 5),
                                                .targets = NUMBERS(1, 3, 5, 7, 9, 11),
                                                .tune = true};
    const struct convexd_svm *svm = convexd_svm_train(&problem, NULL, NULL);
    const struct convexd_prediction *made =
        convexd_svm_predict(svm, &(struct convexd_matrix)DENSE(1, 1, 10), NULL, NULL);
    assert_near(svm->tuned_score, 1);
    assert_near(made->decision_values.values[0], 21);
    convexd_free(svm);
    convexd_free(made);
}

/* Two groups lie on the lines x0 = 0 and x0 = 1, so only x0 matters. */
static void a_metric_drops_the_idle_direction(void **state)
{
    (void)state;
    struct convexd_metric_problem problem = {.X = DENSE(6, 2, 0, 0, 0, 3, 0, 6, 1, 1, 1, 4, 1, 7),
                                             .groups = INDICES(0, 0, 0, 1, 1, 1),
                                             .group_count = 2};
    const struct convexd_metric *metric = convexd_metric_learn(&problem, NULL, NULL);
    const struct convexd_matrix *mapped =
        convexd_metric_transform(metric, &problem.X, 1, NULL, NULL);
    assert_int_equal(metric->rank, 1);
    assert_near(mapped->values[0], mapped->values[2]);
    assert_true(fabs(mapped->values[3] - mapped->values[0]) > 0.999);
    convexd_free(metric);
    convexd_free(mapped);
    struct convexd_error error;
    problem.group_count = 1;
    assert_null(convexd_metric_learn(&problem, NULL, &error));
    assert_string_equal(error.pointer, "/groups");
}

static void what_a_caller_forgets_is_named(void **state)
{
    (void)state;
    struct convexd_error error;
    struct convexd_problem wrong[] = {SIMPLEX, SIMPLEX, SIMPLEX};
    wrong[0].variables = 0;
    wrong[1].A.index = NULL;
    wrong[2].A.start = INDICES(1, 2);
    assert_refused(wrong[0], "/variables");
    assert_refused(wrong[1], "/A");
    assert_refused(wrong[2], "/A");

    const struct convexd_matrix X = DENSE(2, 1, 0, 1);
    const struct convexd_svm_problem machines[] = {
        {.X = X, .labels = INDICES(0, 1)},
        {.X = X, .type = CONVEXD_REGRESSION},
        {.X = X, .coef0 = NAN},
        {.X = X, .type = CONVEXD_ONE_CLASS, .nu = 2},
        {.X = X, .type = CONVEXD_ONE_CLASS, .epsilon = -1},
        {.type = CONVEXD_ONE_CLASS}};
    const char *pointers[] = {"/class_count", "/targets", "/kernel", "/nu", "/epsilon", "/X"};
    for (size_t k = 0; k < sizeof machines / sizeof *machines; k++) {
        assert_null(convexd_svm_train(&machines[k], NULL, &error));
        assert_string_equal(error.pointer, pointers[k]);
    }
    assert_null(convexd_metric_transform(&(struct convexd_metric){.L = X}, &X, 1, NULL, &error));
    assert_string_equal(error.pointer, "/L");

    assert_null(convexd_solve(NULL, NULL, NULL));
    assert_null(convexd_solve_plan(NULL, NULL, NULL, NULL));
    assert_null(convexd_svm_predict(NULL, &X, NULL, NULL));
    assert_null(convexd_metric_transform(NULL, &X, 0, NULL, &error));
    assert_non_null(strstr(error.message, "NULL"));
}

static void a_sparse_matrix_without_entries_needs_no_arrays(void **state)
{
    (void)state;
    struct convexd_problem linear = SIMPLEX;
    linear.P = (struct convexd_matrix){2, 2, .start = INDICES(0, 0, 0)};
    linear.vectors.q = NUMBERS(3, 2);
    const struct convexd_solution *solution = convexd_solve(&linear, NULL, NULL);
    assert_near(solution->objective, 2);
    convexd_free(solution);
}

/* The least t for which t I - [2 1; 1 2] is semidefinite. */
static void a_semidefinite_block_is_whole_and_by_columns(void **state)
{
    (void)state;
    const struct convexd_problem problem = {
        .variables = 1,
        .G = DENSE(4, 1, -1, 0, 0, -1),
        .vectors = {.q = NUMBERS(1), .h = NUMBERS(-2, -1, -1, -2)},
        .semidefinite_count = 1,
        .semidefinite = INDICES(2)};
    const struct convexd_solution *solution = convexd_solve(&problem, NULL, NULL);
    assert_near(solution->x[0], 3);
    assert_near(solution->multipliers.z[1], 0.5);
    convexd_free(solution);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(solves_a_quadratic_and_a_cone_program),
        cmocka_unit_test(a_plan_takes_other_vectors_and_names_a_conflict),
        cmocka_unit_test(wrong_arrays_are_named),
        cmocka_unit_test(settings_limit_a_call),
        cmocka_unit_test(a_machine_owns_its_data_and_keeps_the_labels),
        cmocka_unit_test(a_tuned_regression_follows_a_line),
        cmocka_unit_test(a_metric_drops_the_idle_direction),
        cmocka_unit_test(what_a_caller_forgets_is_named),
        cmocka_unit_test(a_sparse_matrix_without_entries_needs_no_arrays),
        cmocka_unit_test(a_semidefinite_block_is_whole_and_by_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
