/* Limits, cancellation, progress, and plans that serve many cases. */
#include "core/linalg/vector.h"
#include "core/qp/search.h"
#include "support/planted.h"

#include <math.h>

static const struct qp_options DEFAULTS = {QP_DEFAULT_TOLERANCE, 0, QP_DEFAULT_MAX_ITERATIONS};

/* A transport problem, which as a linear program needs several interior-point steps. */
static struct qp_problem transport(struct fixture *f, int side)
{
    const int n = side * side;
    double *A = ARENA_ZEROED(&f->arena, double, 2 * (size_t)side * n), *q = random_normals(f, n);
    double *b = ARENA_NEW(&f->arena, double, 2 * (size_t)side);
    for (int j = 0; j < n; j++)
        A[j / side * n + j] = A[(side + j % side) * n + j] = 1;
    vector_fill(2 * side, 1, b);
    return (struct qp_problem){
        .A = {2 * side, n, .values = A},
        .vectors = {{n, q}, .b = {2 * side, b}, .lb = {n, ARENA_ZEROED(&f->arena, double, n)}}};
}

static enum error_code run(struct fixture *f, const struct qp_problem *problem,
                           const struct qp_options *options, struct qp_result *result)
{
    const struct qp_plan *plan = NULL;
    TRY(qp_prepare(problem, &f->task, &plan));
    return qp_solve(plan, NULL, options, &f->task, result);
}

static void stopping_early_returns_a_point_and_its_residuals(void **state)
{
    struct fixture *f = *state;
    const struct qp_problem problem = transport(f, 10);
    struct qp_result r = {0};
    assert_int_equal(run(f, &problem, &(struct qp_options){1e-8, 0, 2}, &r), ERR_NONE);
    assert_int_equal(r.outcome.status, STATUS_ITERATION_LIMIT);
    assert_int_equal(r.outcome.iterations, 2);
    assert_true(r.residuals.gap > 1e-6 && isfinite(r.objective));
    f->task.deadline = -INFINITY;
    assert_int_equal(run(f, &problem, &DEFAULTS, &r), ERR_NONE);
    assert_int_equal(r.outcome.status, STATUS_TIME_LIMIT);
    assert_true(r.residuals.gap > 1e-6 && isfinite(r.objective));
}

struct watcher {
    int reports, cancel_at;
    struct progress last;
    atomic_bool cancelled;
};

static void watch(void *listener, const struct progress *progress)
{
    struct watcher *watcher = listener;
    assert_true(watcher->reports++ == 0 || progress->iteration > watcher->last.iteration);
    watcher->last = *progress;
    watcher->cancelled = watcher->reports == watcher->cancel_at;
}

static void progress_is_reported_until_cancellation(void **state)
{
    struct fixture *f = *state;
    const struct qp_problem problem = transport(f, 10);
    struct watcher watcher = {0};
    struct qp_result r = {0};
    f->task.report = watch;
    f->task.listener = &watcher;
    f->task.cancelled = &watcher.cancelled;
    assert_int_equal(run(f, &problem, &DEFAULTS, &r), ERR_NONE);
    assert_near(watcher.last.objective, r.objective, 0.1 * fabs(r.objective));
    watcher = (struct watcher){.cancel_at = 2};
    assert_int_equal(run(f, &problem, &DEFAULTS, &r), ERR_CANCELLED);
    assert_int_equal(watcher.reports, 2);
    f->task = (struct task){0};
}

/* Under the sanitizers every allocation is charged by itself, so this refuses nearly each in turn.
 */
static void any_memory_limit_gives_the_answer_or_a_refusal(void **state)
{
    struct fixture *f = *state;
    for (int seed = 0; seed < 9; seed++) {
        fixture_reseed(f, seed);
        const struct planted t = seed % 3 == 0   ? plant_optimum(f, 40)
                                 : seed % 3 == 1 ? plant_ray(f, 20)
                                                 : plant_infeasibility(f, 12, false);
        const struct qp_problem problem = planted_problem(&t);
        const enum solve_status status = solve_problem(f, &problem).outcome.status;
        enum error_code code = ERR_MEMORY;
        struct qp_result r = {0};
        for (size_t limit = 0; code == ERR_MEMORY; limit += 100 + limit / 100) {
            struct memory_budget budget = {.limit = limit};
            struct arena arena = arena_create(&budget);
            f->task.arena = &arena;
            code = run(f, &problem, &DEFAULTS, &r);
            f->task.arena = &f->arena;
            arena_free(&arena);
            assert_int_equal(budget.used, 0);
        }
        assert_int_equal(code, ERR_NONE);
        assert_int_equal(r.outcome.status, status);
    }
}

static void a_batch_agrees_with_single_solves_on_any_threads(void **state)
{
    enum { CASES = 12, SIDE = 8 };
    struct fixture *f = *state;
    struct core_budget cores = {3, 2};
    const struct qp_problem problem = transport(f, SIDE);
    const struct qp_plan *plan = NULL;
    struct qp_vectors cases[CASES] = {0};
    struct qp_result results[CASES];
    for (int k = 0; k < CASES; k++) {
        double *ub = random_normals(f, (size_t)SIDE * SIDE);
        for (int j = 0; j < SIDE * SIDE; j++) /* fixed variables, and sometimes no solution */
            ub[j] = k % 2 && ub[j] < 0 ? 0 : 1.0 / (k + 1);
        cases[k].ub = (struct vector){SIDE * SIDE, ub};
    }
    assert_int_equal(qp_prepare(&problem, &f->task, &plan), ERR_NONE);
    f->task.cores = &cores;
    assert_int_equal(qp_solve_batch(plan, cases, CASES, &DEFAULTS, &f->task, results), ERR_NONE);
    f->task.cores = NULL;
    assert_int_equal(results[0].outcome.status, STATUS_OPTIMAL);
    assert_int_equal(results[CASES - 1].outcome.status, STATUS_INFEASIBLE);
    for (int k = 0; k < CASES; k++) {
        struct qp_problem single = problem;
        single.vectors.ub = cases[k].ub;
        const struct qp_result want = solve_problem(f, &single);
        assert_int_equal(results[k].outcome.status, want.outcome.status);
        assert_near(results[k].objective, want.objective, 1e-8);
    }
    cases[5].q = (struct vector){3, cases[5].ub.values};
    assert_int_equal(qp_solve_batch(plan, cases, CASES, &DEFAULTS, &f->task, results), ERR_INVALID);
    assert_string_equal(f->error.pointer, "/cases/5/q");
}

static void new_vectors_reuse_the_scaling_and_the_analysis(void **state)
{
    struct fixture *f = *state;
    const struct qp_problem problem = transport(f, 8);
    struct qp_data data;
    struct qp_prepared first, second;
    assert_int_equal(qp_data_create(&problem, &f->task, &data), ERR_NONE);
    assert_int_equal(qp_prepared_create(&data, (struct qp_hints){0}, &f->task, &first), ERR_NONE);
    data.q = random_normals(f, data.n);
    const struct qp_hints hints = {&first.twins, .model = first.instance.model};
    assert_int_equal(qp_prepared_create(&data, hints, &f->task, &second), ERR_NONE);
    assert_non_null(first.instance.model->sparse);
    assert_ptr_equal(second.instance.model, first.instance.model);
}

/* Each case moves the cost a little, so one round confirms its neighbour's active set. */
static void a_case_opens_with_the_active_set_of_the_one_before(void **state)
{
    enum { CASES = 32, SIDE = 5, N = SIDE * SIDE };
    struct fixture *f = *state;
    struct qp_problem problem = transport(f, SIDE);
    double *P = ARENA_ZEROED(&f->arena, double, (size_t)N *N),
           *ub = ARENA_NEW(&f->arena, double, N);
    for (size_t j = 0; j < N; j++)
        P[j * (N + 1)] = 1;
    vector_fill(N, 0.55, ub);
    problem.P = (struct matrix){N, N, .values = P};
    problem.G = problem.A;
    problem.vectors.h = problem.vectors.b;
    problem.A.rows = problem.vectors.b.size = 0;
    problem.vectors.ub = (struct vector){N, ub};
    struct qp_vectors cases[CASES] = {0};
    struct qp_result results[CASES];
    for (int k = 0; k < CASES; k++) {
        double *q = random_normals(f, N);
        vector_scale(N, 1e-4, q);
        vector_add(N, 1, problem.vectors.q.values, q);
        cases[k].q = (struct vector){N, q};
    }
    const struct qp_plan *plan = NULL;
    assert_int_equal(qp_prepare(&problem, &f->task, &plan), ERR_NONE);
    assert_int_equal(qp_solve_batch(plan, cases, CASES, &DEFAULTS, &f->task, results), ERR_NONE);
    assert_true(results[0].outcome.iterations > 1);
    assert_int_equal(results[1].outcome.iterations, 1);
    for (int k = 0; k < CASES; k++) {
        problem.vectors.q = cases[k].q;
        assert_int_equal(results[k].outcome.status, STATUS_OPTIMAL);
        assert_near(results[k].objective, solve_problem(f, &problem).objective, 1e-10);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(stopping_early_returns_a_point_and_its_residuals),
        FIXTURE_TEST(progress_is_reported_until_cancellation),
        FIXTURE_TEST(any_memory_limit_gives_the_answer_or_a_refusal),
        FIXTURE_TEST(a_batch_agrees_with_single_solves_on_any_threads),
        FIXTURE_TEST(new_vectors_reuse_the_scaling_and_the_analysis),
        FIXTURE_TEST(a_case_opens_with_the_active_set_of_the_one_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
