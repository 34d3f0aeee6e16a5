#include "support/planted.h"

#include "core/linalg/vector.h"

#include <math.h>

static double *zeros(struct fixture *fixture, int rows, int cols)
{
    return ARENA_ZEROED(&fixture->arena, double, (size_t)rows *cols);
}

static double *row_of(double *M, int i, int n)
{
    return M + (size_t)i * n;
}

static double small_integer(struct fixture *fixture, double density)
{
    return random_uniform(fixture) < density ? random_below(fixture, 9) - 4 : 0;
}

/* A random row, or a combination of earlier ones; orthogonal to ray, if there is one. */
static void fill_row(struct fixture *fixture, double *M, int i, int n, double density,
                     const double *ray)
{
    double *row = row_of(M, i, n);
    if (i > 0 && random_below(fixture, 5) == 0) {
        for (int term = random_below(fixture, 2); term < 2; term++)
            vector_add(n, random_below(fixture, 5) - 2, row_of(M, random_below(fixture, i), n),
                       row);
        return;
    }
    for (int j = 0; j < n; j++)
        row[j] = small_integer(fixture, density);
    if (ray) /* ray[0] is 1 */
        row[0] -= vector_dot(n, row, ray);
}

static struct planted random_matrices(struct fixture *fixture, int n, const double *ray)
{
    const int m = 2 + random_below(fixture, 2 * n), p = random_below(fixture, n / 2 + 2);
    const int rank = random_below(fixture, 4) ? random_below(fixture, n + 2) : 0;
    const double density = random_below(fixture, 2) ? 1 : fmin(1, 4.0 / n);
    struct planted t = {n,
                        m,
                        p,
                        zeros(fixture, n, n),
                        zeros(fixture, m, n),
                        zeros(fixture, p, n),
                        zeros(fixture, n, 1),
                        zeros(fixture, m, 1),
                        zeros(fixture, p, 1),
                        zeros(fixture, n, 1),
                        zeros(fixture, n, 1),
                        zeros(fixture, n, 1),
                        0};
    double *F = zeros(fixture, rank, n);
    for (int k = 0; k < rank; k++) {
        fill_row(fixture, F, k, n, density, ray);
        for (int i = 0; i < n; i++)
            vector_add(n, row_of(F, k, n)[i], row_of(F, k, n), row_of(t.P, i, n));
    }
    for (int i = 0; i < m; i++)
        fill_row(fixture, t.G, i, n, density, ray);
    for (int i = 0; i < p; i++)
        fill_row(fixture, t.A, i, n, density, ray);
    return t;
}

/* The slack of an inequality. A tight one gets a multiplier, which may be zero. */
static double plant_slack(struct fixture *fixture, double *multiplier)
{
    const int kind = random_below(fixture, 4);
    *multiplier = kind == 0 ? random_below(fixture, 4) : 0;
    return kind == 0 ? 0 : kind == 1 ? INFINITY : 1 + random_below(fixture, 5);
}

/* Chooses x and multipliers, and then the vectors that make them optimal. */
static void plant_vectors(struct fixture *fixture, struct planted *t)
{
    const int n = t->n;
    double multiplier = 0;
    for (int j = 0; j < n; j++)
        t->x[j] = small_integer(fixture, 0.7);
    for (int j = 0; j < n; j++) {
        t->lb[j] = t->x[j] - plant_slack(fixture, &multiplier);
        t->q[j] = multiplier - vector_dot(n, row_of(t->P, j, n), t->x);
        t->ub[j] = t->x[j] + plant_slack(fixture, &multiplier);
        t->q[j] -= multiplier;
    }
    for (int i = 0; i < t->m; i++) {
        t->h[i] = vector_dot(n, row_of(t->G, i, n), t->x) + plant_slack(fixture, &multiplier);
        vector_add(n, -multiplier, row_of(t->G, i, n), t->q);
    }
    for (int i = 0; i < t->p; i++) {
        t->b[i] = vector_dot(n, row_of(t->A, i, n), t->x);
        vector_add(n, small_integer(fixture, 0.8), row_of(t->A, i, n), t->q);
    }
    t->objective = planted_objective(t, t->x);
}

struct planted plant_optimum(struct fixture *fixture, int most_variables)
{
    struct planted t = random_matrices(fixture, 1 + random_below(fixture, most_variables), NULL);
    plant_vectors(fixture, &t);
    return t;
}

struct planted plant_ray(struct fixture *fixture, int most_variables)
{
    const int n = 1 + random_below(fixture, most_variables);
    double *ray = zeros(fixture, n, 1);
    for (int j = 0; j < n; j++)
        ray[j] = j == 0 ? 1 : small_integer(fixture, 0.5);
    struct planted t = random_matrices(fixture, n, ray);
    plant_vectors(fixture, &t);
    for (int j = 0; j < n; j++) {
        t.ub[j] = ray[j] > 0 ? INFINITY : t.ub[j];
        t.lb[j] = ray[j] < 0 ? -INFINITY : t.lb[j];
    }
    t.q[0] -= vector_dot(n, t.q, ray) + 1 + random_below(fixture, 3);
    return t;
}

/* The last row of G becomes minus a sum of other constraints, with too small a right-hand side. */
struct planted plant_infeasibility(struct fixture *fixture, int most_variables, bool with_ray)
{
    struct planted t = (with_ray ? plant_ray : plant_optimum)(fixture, most_variables);
    double *last = row_of(t.G, t.m - 1, t.n), limit = -1;
    vector_fill(t.n, 0, last);
    for (int i = 0; i < t.m - 1 + t.p; i++) {
        const bool equality = i >= t.m - 1;
        const double rhs = equality ? t.b[i - t.m + 1] : t.h[i];
        if (isinf(rhs) || random_below(fixture, t.m + t.p) > 3)
            continue;
        vector_add(t.n, -1, equality ? row_of(t.A, i - t.m + 1, t.n) : row_of(t.G, i, t.n), last);
        limit -= rhs;
    }
    for (int j = 0; j < t.n && !with_ray; j++)
        if (!isinf(t.ub[j]) && random_below(fixture, t.n) < 2) {
            last[j] -= 1;
            limit -= t.ub[j];
        }
    /* An all-zero row is judged against the other right-hand sides, and so depends on units. */
    if (vector_largest(t.n, last) == 0)
        return plant_infeasibility(fixture, most_variables, with_ray);
    t.h[t.m - 1] = limit;
    return t;
}

struct units random_units(struct fixture *fixture, const struct planted *t, double decades)
{
    double *all = zeros(fixture, t->n + t->m + t->p + 1, 1);
    for (int k = 0; k <= t->n + t->m + t->p; k++)
        all[k] = pow(10, decades * (2 * random_uniform(fixture) - 1));
    return (struct units){all + 1, all + 1 + t->n, all[0]};
}

static double *scaled(struct fixture *fixture, const double *M, int rows, int cols, double factor,
                      const double *row, const double *column)
{
    double *out = zeros(fixture, rows, cols);
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < cols; j++)
            out[i * cols + j] = M[i * cols + j] * factor * (row[i] * (column ? column[j] : 1));
    return out;
}

struct planted in_units(struct fixture *fixture, const struct planted *t, struct units u)
{
    const int n = t->n, m = t->m, p = t->p;
    double *inverse = zeros(fixture, n, 1);
    for (int j = 0; j < n; j++)
        inverse[j] = 1 / u.variable[j];
    return (struct planted){n,
                            m,
                            p,
                            scaled(fixture, t->P, n, n, u.objective, u.variable, u.variable),
                            scaled(fixture, t->G, m, n, 1, u.row, u.variable),
                            scaled(fixture, t->A, p, n, 1, u.row + m, u.variable),
                            scaled(fixture, t->q, n, 1, u.objective, u.variable, NULL),
                            scaled(fixture, t->h, m, 1, 1, u.row, NULL),
                            scaled(fixture, t->b, p, 1, 1, u.row + m, NULL),
                            scaled(fixture, t->lb, n, 1, 1, inverse, NULL),
                            scaled(fixture, t->ub, n, 1, 1, inverse, NULL),
                            scaled(fixture, t->x, n, 1, 1, inverse, NULL),
                            t->objective * u.objective};
}

struct qp_problem planted_problem(const struct planted *t)
{
    return (struct qp_problem){
        .P = {t->n, t->n, .values = t->P},
        .G = {t->m, t->n, .values = t->G},
        .A = {t->p, t->n, .values = t->A},
        .vectors = {{t->n, t->q}, {t->m, t->h}, {t->p, t->b}, {t->n, t->lb}, {t->n, t->ub}},
    };
}

struct qp_result solve_problem(struct fixture *fixture, const struct qp_problem *problem)
{
    const struct qp_options options = {QP_DEFAULT_TOLERANCE, 0, QP_DEFAULT_MAX_ITERATIONS};
    const struct qp_plan *plan = NULL;
    struct qp_result result;
    assert_int_equal(qp_prepare(problem, &fixture->task, &plan), ERR_NONE);
    assert_int_equal(qp_solve(plan, NULL, &options, &fixture->task, &result), ERR_NONE);
    return result;
}

double planted_objective(const struct planted *t, const double *x)
{
    double objective = 0;
    for (int j = 0; j < t->n; j++)
        objective += x[j] * (vector_dot(t->n, row_of(t->P, j, t->n), x) / 2 + t->q[j]);
    return objective;
}

double planted_violation(const struct planted *t, const double *x)
{
    double worst = 0;
    for (int i = 0; i < t->m; i++)
        worst = fmax(worst, vector_dot(t->n, row_of(t->G, i, t->n), x) - t->h[i]);
    for (int i = 0; i < t->p; i++)
        worst = fmax(worst, fabs(vector_dot(t->n, row_of(t->A, i, t->n), x) - t->b[i]));
    for (int j = 0; j < t->n; j++)
        worst = fmax(worst, fmax(t->lb[j] - x[j], x[j] - t->ub[j]));
    return worst;
}
