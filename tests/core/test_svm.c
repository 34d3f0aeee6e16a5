#include "support/fixture.h"

#include "core/svm/svm.h"

#include <math.h>

static const struct svm_options TIGHT = {1e-6, SVM_DEFAULT_MAX_ITERATIONS};

/* A problem whose rows a test may change. Row i is in class i % 2. */
struct sample {
    struct svm_problem problem;
    double *X;
};

static struct sample random_sample(struct fixture *fixture, int count, int features,
                                   enum svm_kernel_kind kind)
{
    double *X = random_normals(fixture, (size_t)count * features);
    int *labels = ARENA_NEW(&fixture->arena, int, count);
    for (int i = 0; i < count; i++) {
        labels[i] = i % 2;
        X[(size_t)i * features] += 1.5 * labels[i];
    }
    const struct matrix rows = {.rows = count, .cols = features, .values = X};
    return (struct sample){{rows, labels, 2, {kind, 0.5, 1, 3}, SVM_GAMMA_GIVEN, 1}, X};
}

static double kernel_value(const struct svm_problem *problem, int i, int j)
{
    const struct svm_kernel *kernel = &problem->kernel;
    double product = 0;
    double distance = 0;
    for (int a = 0; a < problem->X.cols; a++) {
        product += matrix_at(&problem->X, i, a) * matrix_at(&problem->X, j, a);
        distance += pow(matrix_at(&problem->X, i, a) - matrix_at(&problem->X, j, a), 2);
    }
    if (kernel->kind == SVM_POLY)
        return pow(kernel->gamma * product + kernel->coef0, kernel->degree);
    return kernel->kind == SVM_RBF ? exp(-kernel->gamma * distance) : product;
}

static struct svm_prediction predict(struct fixture *fixture, const struct svm_model *model,
                                     const struct matrix *X)
{
    const struct svm_predictor *predictor = NULL;
    struct svm_prediction prediction;
    assert_int_equal(svm_predictor_create(model, &fixture->arena, &predictor), ERR_NONE);
    assert_int_equal(svm_predict(predictor, X, &fixture->task, &prediction), ERR_NONE);
    return prediction;
}

/* The optimality conditions, from the definition of the kernel. */
static void assert_optimal(struct fixture *fixture, const struct svm_problem *problem,
                           const struct svm_model *model)
{
    const struct svm_prediction prediction = predict(fixture, model, &problem->X);
    double balance = 0;
    for (int i = 0; i < problem->X.rows; i++) {
        const double y = problem->labels[i] ? 1 : -1;
        double value = model->intercept.values[0];
        double alpha = 0;
        for (int s = 0; s < model->dual_coef.cols; s++) {
            value += model->dual_coef.values[s] * kernel_value(problem, model->support[s], i);
            alpha += model->support[s] == i ? y * model->dual_coef.values[s] : 0;
        }
        assert_near(prediction.decision_values[i], value, TIGHT.tolerance);
        assert_true(alpha >= 0 && alpha <= problem->C);
        assert_true(alpha == 0 || y * value <= 1 + 2 * TIGHT.tolerance);
        assert_true(alpha == problem->C || y * value >= 1 - 2 * TIGHT.tolerance);
        balance += y * alpha;
    }
    assert_near(balance, 0, 1e-12 * problem->C);
}

static struct svm_result trained(struct fixture *fixture, const struct svm_problem *problem)
{
    struct svm_result result;
    assert_int_equal(svm_train(problem, &TIGHT, &fixture->task, &result), ERR_NONE);
    assert_int_equal(result.outcome.status, STATUS_OPTIMAL);
    assert_int_equal(svm_model_check(&result.model, &fixture->error), ERR_NONE);
    assert_optimal(fixture, problem, &result.model);
    return result;
}

static void random_problems_meet_the_conditions(void **state)
{
    struct fixture *fixture = *state;
    for (int seed = 0; seed < 60; seed++) {
        fixture_reseed(fixture, seed);
        struct sample sample = random_sample(fixture, 2 + random_below(fixture, 140),
                                             1 + random_below(fixture, 5), seed % 3);
        sample.problem.C = pow(10, random_below(fixture, 8) - 3);
        for (size_t k = 0; seed % 4 == 0 && k < matrix_stored(&sample.problem.X); k++)
            sample.X[k] = round(sample.X[k]); /* repeated rows, some in both classes */
        trained(fixture, &sample.problem);
    }
}

/* The margin between 1 and 3 is f(x) = x - 2, so alpha = 1/2 on each. */
static void lays_out_a_known_model(void **state)
{
    struct svm_problem problem = random_sample(*state, 4, 1, SVM_LINEAR).problem;
    problem.X.values = (double[]){-5, 3, 1, 7};
    const struct svm_result result = trained(*state, &problem);
    assert_memory_equal(result.model.support, ((int[]){2, 1}), 2 * sizeof(int));
    assert_memory_equal(result.model.support_counts, ((int[]){1, 1}), 2 * sizeof(int));
    assert_near(result.model.dual_coef.values[0], -0.5, 1e-12);
    assert_near(result.model.intercept.values[0], -2, 1e-12);
    assert_near(result.objective, -0.5, 1e-12);
}

/* Both multipliers are at C, so w = 0.02 and any intercept in [-1.02, 0.94] is optimal. */
static void without_free_vectors_the_intercept_is_the_middle(void **state)
{
    struct svm_problem problem = random_sample(*state, 2, 1, SVM_LINEAR).problem;
    problem.X.values = (double[]){1, 3};
    problem.C = 0.01;
    assert_near(trained(*state, &problem).model.intercept.values[0], -0.04, 1e-12);
}

static void sparse_rows_give_the_same_model(void **state)
{
    struct fixture *fixture = *state;
    for (int kind = SVM_RBF; kind <= SVM_POLY; kind++) {
        struct sample sample = random_sample(fixture, 70, 20, kind);
        for (size_t k = 0; k < matrix_stored(&sample.problem.X); k++)
            sample.X[k] *= random_below(fixture, 5) == 0;
        const struct matrix dense = sample.problem.X;
        const struct svm_result from_dense = trained(fixture, &sample.problem);
        assert_int_equal(matrix_compact(&dense, &fixture->arena, &sample.problem.X), ERR_NONE);
        const struct svm_result from_sparse = trained(fixture, &sample.problem);
        assert_non_null(from_sparse.model.support_vectors.start);
        assert_near(from_sparse.objective, from_dense.objective, 1e-9);
        assert_near(predict(fixture, &from_sparse.model, &dense).decision_values[69],
                    predict(fixture, &from_dense.model, &sample.problem.X).decision_values[69],
                    1e-6);
    }
}

/* Centring alone cannot save the distances within two bursts that are a year apart. */
static void rbf_resolves_neighbours_among_timestamps(void **state)
{
    const struct sample sample = random_sample(*state, 40, 2, SVM_RBF);
    for (size_t i = 0; i < 40; i++)
        sample.X[2 * i] += i < 20 ? 1.76e12 : 1.79e12;
    trained(*state, &sample.problem);
}

static void a_hard_margin_is_exact(void **state)
{
    struct sample sample = random_sample(*state, 60, 2, SVM_LINEAR);
    for (size_t i = 1; i < 60; i += 2)
        sample.X[2 * i] += 8;
    sample.problem.C = 1e30;
    assert_in_range(trained(*state, &sample.problem).model.dual_coef.cols, 2, 3);
}

static void beyond_float64_the_model_is_useful_but_not_optimal(void **state)
{
    struct fixture *fixture = *state;
    struct sample sample = random_sample(fixture, 60, 1, SVM_LINEAR);
    struct svm_result result;
    sample.problem.C = 1e20;
    assert_int_equal(svm_train(&sample.problem, &TIGHT, &fixture->task, &result), ERR_NONE);
    assert_int_equal(result.outcome.status, STATUS_INACCURATE);
    assert_non_null(result.outcome.warnings.first);
    const struct matrix probes = {.rows = 2, .cols = 1, .values = (double[]){-0.5, 2}};
    assert_memory_equal(predict(fixture, &result.model, &probes).labels, ((int[]){0, 1}),
                        2 * sizeof(int));
}

static void gamma_follows_its_rule(void **state)
{
    struct svm_problem problem = random_sample(*state, 2, 2, SVM_LINEAR).problem;
    problem.X = (struct matrix){2, 2, (double[]){4}, (int[]){0, 1, 1}, (int[]){1}};
    problem.gamma_rule = SVM_GAMMA_SCALE;
    assert_near(trained(*state, &problem).model.kernel.gamma, 1.0 / 6, 1e-15);
    problem.gamma_rule = SVM_GAMMA_AUTO;
    assert_near(trained(*state, &problem).model.kernel.gamma, 0.5, 0);
}

static void stopping_early_is_reported(void **state)
{
    struct fixture *fixture = *state;
    const struct svm_problem problem = random_sample(fixture, 80, 3, SVM_RBF).problem;
    const struct svm_options hurried = {TIGHT.tolerance, 1};
    struct svm_result result;
    assert_int_equal(svm_train(&problem, &hurried, &fixture->task, &result), ERR_NONE);
    assert_int_equal(result.outcome.status, STATUS_ITERATION_LIMIT);
    assert_true(result.violation > TIGHT.tolerance);
    fixture->task.deadline = 0;
    assert_int_equal(svm_train(&problem, &TIGHT, &fixture->task, &result), ERR_NONE);
    assert_int_equal(result.outcome.status, STATUS_TIME_LIMIT);
    const atomic_bool cancelled = true;
    fixture->task.cancelled = &cancelled;
    assert_int_equal(svm_train(&problem, &TIGHT, &fixture->task, &result), ERR_CANCELLED);
}

static void a_lack_of_memory_is_an_error_at_any_point(void **state)
{
    struct fixture *fixture = *state;
    enum error_code code = ERR_MEMORY;
    for (size_t room = 0; code == ERR_MEMORY; room += 4 << 10) {
        fixture->budget.limit = SIZE_MAX;
        fixture_reseed(fixture, 1);
        const struct svm_problem problem = random_sample(fixture, 60, 3, SVM_RBF).problem;
        struct svm_result result;
        fixture->budget.limit = fixture->budget.used + room;
        code = svm_train(&problem, &TIGHT, &fixture->task, &result);
    }
    assert_int_equal(code, ERR_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(random_problems_meet_the_conditions),
        FIXTURE_TEST(lays_out_a_known_model),
        FIXTURE_TEST(without_free_vectors_the_intercept_is_the_middle),
        FIXTURE_TEST(sparse_rows_give_the_same_model),
        FIXTURE_TEST(rbf_resolves_neighbours_among_timestamps),
        FIXTURE_TEST(a_hard_margin_is_exact),
        FIXTURE_TEST(beyond_float64_the_model_is_useful_but_not_optimal),
        FIXTURE_TEST(gamma_follows_its_rule),
        FIXTURE_TEST(stopping_early_is_reported),
        FIXTURE_TEST(a_lack_of_memory_is_an_error_at_any_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
