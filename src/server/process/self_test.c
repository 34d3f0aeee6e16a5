#include "server/process/self_test.h"

#include "core/linalg/blas.h"
#include "core/qp/qp.h"

#include <cblas.h>
#include <math.h>

/* Odd, to meet the kernels' edges, and past the sizes that have a simpler path. */
enum { N = 131, TEST_MEMORY = 64 << 20 };

/* Small whole numbers, so that every product is exact in either precision. */
static int entry(int i, int j)
{
    return (i * i + 3 * i * j + 7 * j) % 11 - 5;
}

/* Sets P = M'M + N I by plain loops. False unless BLAS finds the same M'M. */
static bool products_are_exact(double *P, struct arena *arena)
{
    double *M = ARENA_NEW(arena, double, N *N), *product = ARENA_NEW(arena, double, N *N);
    float *M32 = ARENA_NEW(arena, float, N *N), *product32 = ARENA_NEW(arena, float, N *N);
    if (arena_status(arena) != ERR_NONE)
        return false;
    for (int k = 0; k < N * N; k++)
        M[k] = M32[k] = (float)entry(k % N, k / N);
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, N, N, N, 1, M, N, M, N, 0, product, N);
    cblas_sgemm(CblasColMajor, CblasTrans, CblasNoTrans, N, N, N, 1, M32, N, M32, N, 0, product32,
                N);
    for (int k = 0; k < N * N; k++) {
        double sum = 0;
        for (int i = 0; i < N; i++)
            sum += M[k % N * N + i] * M[k / N * N + i];
        if (product[k] != sum || product32[k] != sum)
            return false;
        P[k] = sum + (k % N == k / N ? N : 0);
    }
    return true;
}

/* Plants a solution with every third variable on its bound, and looks for it. */
static bool finds_planted_solution(double *P, struct arena *arena)
{
    double x[N], q[N], lb[N] = {0};
    for (int i = 0; i < N; i++)
        x[i] = i % 3;
    for (int i = 0; i < N; i++) {
        q[i] = x[i] == 0 ? N : 0; /* the bound's multiplier */
        for (int j = 0; j < N; j++)
            q[i] -= P[i * N + j] * x[j];
    }
    const struct qp_problem problem = {.P = {.rows = N, .cols = N, .values = P},
                                       .vectors = {.q = {N, q}, .lb = {N, lb}}};
    const struct qp_options options = {.tolerance = QP_DEFAULT_TOLERANCE,
                                       .max_iterations = QP_DEFAULT_MAX_ITERATIONS};
    struct error error;
    const struct task task = {.arena = arena, .error = &error, .deadline = INFINITY};
    const struct qp_plan *plan = NULL;
    struct qp_result result;
    bool found = qp_prepare(&problem, &task, &plan) == ERR_NONE &&
                 qp_solve(plan, NULL, &options, &task, &result) == ERR_NONE &&
                 result.outcome.status == STATUS_OPTIMAL;
    for (int i = 0; found && i < N; i++)
        found = fabs(result.x[i] - x[i]) < 1e-4;
    return found;
}

enum error_code self_test(struct failure *failure)
{
    struct arena arena = arena_create(&(struct memory_budget){.limit = TEST_MEMORY});
    double *P = ARENA_NEW(&arena, double, N *N);
    const bool multiplies = products_are_exact(P, &arena);
    const bool solves = multiplies && finds_planted_solution(P, &arena);
    const bool starved = arena_status(&arena) != ERR_NONE;
    arena_free(&arena);
    if (solves)
        return ERR_NONE;
    if (starved)
        return failure_set(failure, FAILURE_INTERNAL, "", "There is no memory for the self-test.");
    return failure_set(failure, FAILURE_INTERNAL, "",
                       "The self-test got a wrong %s with the BLAS kernel %s. Choose another "
                       "kernel with OPENBLAS_CORETYPE, such as Haswell or Nehalem, or upgrade "
                       "OpenBLAS.",
                       multiplies ? "solution" : "matrix product", blas_kernel_name());
}
