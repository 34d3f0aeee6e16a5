/* Seeded properties of training and prediction. */
#include "core/linalg/vector.h"
#include "core/svm/probability.h"
#include "core/svm/svm.h"
#include "support/matrices.h"

#include <math.h>

/* Labels and targets follow the first feature, with noise. */
static struct svm_problem random_problem(struct fixture *f, enum svm_type type, int rows,
                                         int features, double density)
{
    struct svm_problem problem = {type,
                                  random_matrix(f, rows, features, density),
                                  .C = 1,
                                  .epsilon = 0.1,
                                  .kernel = {SVM_RBF, 0, 0.5, 2},
                                  .class_count = 2 + random_below(f, 3)};
    int *labels = ARENA_NEW(&f->arena, int, rows);
    double *targets = random_normals(f, rows);
    for (int i = 0; i < rows; i++) {
        labels[i] = i % problem.class_count;
        targets[i] = ((double *)problem.X.values)[(size_t)i * features] =
            labels[i] + 0.5 * random_normal(f);
        targets[i] += 0.3 * random_normal(f);
    }
    problem.labels = labels;
    problem.targets = targets;
    return problem;
}

static struct svm_result train(struct fixture *f, const struct svm_problem *problem,
                               enum svm_solver solver, double tolerance)
{
    struct svm_result result;
    assert_int_equal(
        svm_train(problem, &(struct svm_options){solver, tolerance, 0}, &f->task, &result),
        ERR_NONE);
    assert_int_equal(svm_model_check(&result.model, &f->error), ERR_NONE);
    return result;
}

static struct svm_prediction predict(struct fixture *f, const struct svm_model *model,
                                     const struct matrix *X)
{
    const struct svm_predictor *predictor = NULL;
    struct svm_prediction prediction;
    assert_int_equal(svm_predictor_create(model, &f->arena, &predictor), ERR_NONE);
    assert_int_equal(svm_predict(predictor, X, true, &f->task, &prediction), ERR_NONE);
    return prediction;
}

static void the_solvers_agree_on_every_kind_of_machine(void **state)
{
    struct fixture *f = *state;
    for (int seed = 0; seed < 108; seed++) {
        fixture_reseed(f, seed);
        const bool sparse = seed / 18 % 2;
        struct svm_problem problem =
            random_problem(f, seed % 3, 20 + random_below(f, 220), sparse ? 30 : 1 + seed / 36 * 22,
                           sparse ? 0.1 : 1);
        problem.kernel.kind = seed / 3 % 3;
        problem.nu = seed / 9 % 2 ? 0.6 : 0;
        double *weights = random_normals(f, problem.X.rows);
        for (int i = 0; i < problem.X.rows; i++)
            weights[i] = exp(weights[i] / 4);
        problem.sample_weight = (struct vector){problem.X.rows, weights};
        const struct svm_result a = train(f, &problem, SVM_INTERIOR_POINT, 1e-6),
                                b = train(f, &problem, SVM_DECOMPOSITION, 1e-6);
        assert_int_equal(a.outcome.status, STATUS_OPTIMAL);
        assert_int_equal(b.outcome.status, STATUS_OPTIMAL);
        assert_near(a.objective, b.objective, 1e-5 * (1 + fabs(a.objective)));
    }
}

/* Checks the optimality conditions from the model's own predictions, past one working set. */
static void a_large_machine_meets_its_margins(void **state)
{
    struct fixture *f = *state;
    struct svm_problem problem = random_problem(f, SVM_REGRESSION, 3000, 4, 1);
    const struct svm_result result = train(f, &problem, SVM_AUTO, 1e-3);
    const double *predicted = predict(f, &result.model, &problem.X).decision_values.values;
    double *beta = ARENA_ZEROED(&f->arena, double, problem.X.rows);
    assert_int_equal(result.solver, SVM_DECOMPOSITION);
    for (int k = 0; k < result.model.support_count; k++)
        beta[result.model.support[k]] = result.model.dual_coef.values[k];
    for (int i = 0; i < problem.X.rows; i++) {
        const double error = problem.targets[i] - predicted[i];
        assert_true(fabs(beta[i]) == problem.C || fabs(error) <= problem.epsilon + 1e-3);
        assert_true(beta[i] == 0 || (beta[i] > 0 ? error : -error) >= problem.epsilon - 1e-3);
    }
}

static void threads_do_not_change_the_model(void **state)
{
    struct fixture *f = *state;
    const struct svm_problem problem = random_problem(f, SVM_CLASSIFICATION, 5000, 5, 1);
    const struct svm_result alone = train(f, &problem, SVM_AUTO, 1e-3);
    struct core_budget cores = {3, 2};
    f->task.cores = &cores;
    const struct svm_result spread = train(f, &problem, SVM_AUTO, 1e-3);
    f->task.cores = NULL;
    assert_int_equal(spread.model.support_count, alone.model.support_count);
    assert_near(spread.objective, alone.objective, 0);
}

static void a_stalled_decomposition_hands_over(void **state)
{
    struct fixture *f = *state;
    struct svm_problem problem = random_problem(f, SVM_CLASSIFICATION, 60, 2, 1);
    for (int i = 0; i < problem.X.rows; i++)
        ((double *)problem.X.values)[2 * i + 1] = 3e5 + 1e4 * random_normal(f);
    problem.kernel.kind = SVM_LINEAR;
    const struct svm_result result = train(f, &problem, SVM_AUTO, 1e-3);
    assert_int_equal(result.outcome.status, STATUS_OPTIMAL);
    assert_int_equal(result.solver, SVM_INTERIOR_POINT);
}

/* The gap grows for many iterations while such a start becomes feasible. */
static void very_unequal_classes_converge(void **state)
{
    struct fixture *f = *state;
    struct svm_problem problem = random_problem(f, SVM_CLASSIFICATION, 20000, 6, 1);
    for (int i = 0; i < problem.X.rows; i++)
        ((int *)problem.labels)[i] = i % 4000 == 1;
    problem.class_count = 2;
    problem.kernel.kind = SVM_LINEAR;
    assert_int_equal(train(f, &problem, SVM_INTERIOR_POINT, 1e-3).outcome.status, STATUS_OPTIMAL);
}

static void limits_and_cancellation_reach_every_solver(void **state)
{
    struct fixture *f = *state;
    for (int kind = 0; kind < 4; kind++) {
        struct svm_problem problem = random_problem(f, SVM_CLASSIFICATION, 400, 30, 0.2);
        const struct svm_options options = {kind % 2 ? SVM_INTERIOR_POINT : SVM_DECOMPOSITION, 1e-3,
                                            2};
        struct svm_result result;
        atomic_bool cancelled = true;
        problem.kernel.kind = kind / 2;
        assert_int_equal(svm_train(&problem, &options, &f->task, &result), ERR_NONE);
        assert_int_equal(result.outcome.status, STATUS_ITERATION_LIMIT);
        struct task task = f->task;
        task.deadline = -INFINITY;
        assert_int_equal(svm_train(&problem, &options, &task, &result), ERR_NONE);
        assert_int_equal(result.outcome.status, STATUS_TIME_LIMIT);
        task.cancelled = &cancelled;
        assert_int_equal(svm_train(&problem, &options, &task, &result), ERR_CANCELLED);
    }
}

static void any_memory_limit_gives_a_model_or_a_refusal(void **state)
{
    struct fixture *f = *state;
    for (int seed = 0; seed < 4; seed++) {
        struct svm_problem problem =
            random_problem(f, SVM_CLASSIFICATION, 40, 8, seed % 2 ? 0.2 : 1);
        problem.kernel.kind = seed / 2;
        problem.scale = problem.probability = true;
        problem.tune = &(struct svm_grid){.folds = 2};
        enum error_code code = ERR_MEMORY;
        for (size_t limit = 0; code == ERR_MEMORY; limit += 100 + limit / 100) {
            struct memory_budget budget = {.limit = limit};
            struct arena arena = arena_create(&budget);
            const struct task task = task_in(&f->task, &arena);
            struct svm_result result;
            code = svm_train(&problem, &(struct svm_options){SVM_AUTO, 1e-3, 0}, &task, &result);
            arena_free(&arena);
            assert_int_equal(budget.used, 0);
        }
        assert_int_equal(code, ERR_NONE);
    }
}

/* Each score of a search, reached by warm starts, is that of a search of that point alone. */
static void warm_starts_do_not_change_the_scores(void **state)
{
    struct fixture *f = *state;
    for (int seed = 0; seed < 2; seed++) {
        struct svm_problem problem = random_problem(f, SVM_REGRESSION, 150, 3, 1);
        problem.nu = seed * 0.5;
        problem.tune = &(struct svm_grid){.folds = 3};
        const struct svm_tuning all = train(f, &problem, SVM_AUTO, 1e-4).tuning;
        for (int cell = 0; cell < all.count; cell++) {
            const struct svm_score *score = &all.scores[cell];
            const struct svm_grid alone = {{1, &score->C}, {1, &score->gamma}, .folds = 3};
            problem.tune = &alone;
            assert_near(train(f, &problem, SVM_AUTO, 1e-4).tuning.best.score, score->score, 1e-3);
            assert_true(score->score <= all.best.score);
        }
    }
}

static void coupling_recovers_consistent_probabilities(void **state)
{
    const double want[] = {0.1, 0.2, 0.3, 0.4};
    double pairwise[6], work[16], got[4], *next = pairwise;
    (void)state;
    for (int i = 0; i < 4; i++)
        for (int j = i + 1; j < 4; j++)
            *next++ = want[i] / (want[i] + want[j]);
    couple_pairwise(4, pairwise, work, got);
    for (int i = 0; i < 4; i++)
        assert_near(got[i], want[i], 1e-12);
}

/* Normal classes of unit variance at +-1 have log-odds 2 f. */
static void the_sigmoid_finds_the_true_log_odds(void **state)
{
    enum { COUNT = 20000 };
    struct fixture *f = *state;
    double *values = random_normals(f, COUNT), *weights = random_normals(f, COUNT);
    vector_fill(COUNT, 1, weights);
    for (int i = 0; i < COUNT; i++)
        values[i] += i < COUNT / 2 ? 1 : -1;
    const struct sigmoid sigmoid = sigmoid_fit(COUNT, COUNT / 2, values, weights);
    assert_near(sigmoid.a, -2, 0.1);
    assert_near(sigmoid.b, 0, 0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_solvers_agree_on_every_kind_of_machine),
        FIXTURE_TEST(a_large_machine_meets_its_margins),
        FIXTURE_TEST(threads_do_not_change_the_model),
        FIXTURE_TEST(a_stalled_decomposition_hands_over),
        FIXTURE_TEST(very_unequal_classes_converge),
        FIXTURE_TEST(limits_and_cancellation_reach_every_solver),
        FIXTURE_TEST(any_memory_limit_gives_a_model_or_a_refusal),
        FIXTURE_TEST(warm_starts_do_not_change_the_scores),
        FIXTURE_TEST(coupling_recovers_consistent_probabilities),
        FIXTURE_TEST(the_sigmoid_finds_the_true_log_odds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
