#include "core/qp/diagnose.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"
#include "core/qp/auxiliary.h"
#include "core/qp/search.h"

/* A certificate must be exactly zero where it is not needed. These shares of its largest entry are
 * tried in turn as the line between the two. */
static const double NEGLIGIBLE[] = {1e-6, 1e-10, 1e-14, 0};
enum { ATTEMPTS = sizeof NEGLIGIBLE / sizeof *NEGLIGIBLE };

/* Any answer will do, because the certificate made from it is verified by itself. */
static enum error_code solve_program(const struct qp_data *program, struct qp_effort effort,
                                     struct qp_answer *answer)
{
    const struct qp_options options = {.tolerance = 1e-13};
    struct task quiet = *effort.task;
    quiet.report = NULL;
    struct qp_prepared prepared;
    struct qp_verifier verifier;
    struct qp_search search;
    TRY(qp_prepared_create(program, (struct qp_hints){0}, &quiet, &prepared));
    TRY(qp_verifier_create(&prepared.data, &options, quiet.arena, &verifier));
    TRY(qp_search_create(&prepared, &verifier, false, &quiet, &search));
    search.far_allowed = true;
    TRY(qp_search_run_to_the_end(&search, effort.budget));
    *answer = search.best;
    return ERR_NONE;
}

/* to = from, without the entries that are at most a share of the largest once weighted. */
static void drop_negligible(int count, const double *from, const double *weight, double share,
                            double *to)
{
    double largest = 0;
    for (int k = 0; k < count; k++)
        largest = from[k] != 0 ? larger(fabs(from[k] * weight[k]), largest) : largest;
    for (int k = 0; k < count; k++)
        to[k] = fabs(from[k] * weight[k]) > share * largest ? from[k] : 0;
}

static bool bounds_cross(struct qp_verifier *verifier, struct qp_multipliers certificate)
{
    const struct qp_data *data = verifier->data;
    for (int j = 0; j < data->n; j++)
        if (data->lb[j] > data->ub[j]) {
            certificate.z_lb[j] = certificate.z_ub[j] = 1;
            return qp_verify_infeasible(verifier, certificate);
        }
    return false;
}

/* z holds the multipliers of the least-violation program. */
static bool certify(struct qp_verifier *verifier, const double *weight, double *z,
                    struct qp_multipliers certificate)
{
    const struct qp_data *data = verifier->data;
    vector_add(data->A.rows, -1, z + data->rows, z + data->G.rows);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        drop_negligible(data->rows, z, weight, NEGLIGIBLE[attempt], certificate.z);
        qp_complete_certificate(verifier, certificate);
        if (qp_verify_infeasible(verifier, certificate))
            return true;
    }
    return false;
}

static enum error_code judge_least_violation(struct qp_verifier *verifier, const double *units,
                                             const double *weight, struct qp_effort effort,
                                             struct qp_feasibility *feasibility)
{
    struct qp_data program;
    struct qp_answer answer;
    TRY(qp_pose_least_violation(verifier->data, weight, effort.task->arena, &program));
    TRY(solve_program(&program, effort, &answer));
    feasibility->x = answer.x;
    if (qp_verify_feasible(verifier, units, answer.x, feasibility->activity))
        feasibility->verdict = QP_FEASIBLE;
    else if (certify(verifier, weight, answer.multipliers.z, feasibility->certificate))
        feasibility->verdict = QP_INFEASIBLE;
    return ERR_NONE;
}

/* Balanced weights settle all but the narrowest cases. For those, a second program weighs each row
 * by what the verifier allows it, so that it finds a point that passes if there is one. */
enum error_code qp_decide_feasibility(const struct qp_data *data, const struct qp_options *options,
                                      const double *units, struct qp_effort effort,
                                      struct qp_feasibility *feasibility)
{
    struct arena *arena = effort.task->arena;
    struct qp_verifier verifier;
    double *weight = ARENA_COPY(arena, double, units + data->n, data->rows);
    *feasibility = (struct qp_feasibility){QP_UNDECIDED, qp_multipliers_create(data, arena), NULL,
                                           ARENA_NEW(arena, double, data->rows)};
    TRY(qp_verifier_create(data, options, arena, &verifier));
    if (bounds_cross(&verifier, feasibility->certificate)) {
        feasibility->verdict = QP_INFEASIBLE;
        return ERR_NONE;
    }
    for (int r = 0; r < data->rows; r++)
        weight[r] = qp_is_void_row(&verifier, r) ? INFINITY : weight[r];
    TRY(judge_least_violation(&verifier, units, weight, effort, feasibility));
    if (feasibility->verdict != QP_UNDECIDED)
        return ERR_NONE;
    for (int r = 0; r < data->rows; r++)
        if (isfinite(verifier.row_allowance[r]))
            weight[r] = larger(verifier.row_allowance[r] / options->tolerance, 1e-6 * weight[r]);
    return judge_least_violation(&verifier, units, weight, effort, feasibility);
}

enum error_code qp_find_ray(struct qp_verifier *verifier, const double *units,
                            struct qp_effort effort, double **ray)
{
    const struct qp_data *data = verifier->data;
    struct qp_data program;
    struct qp_answer answer;
    double *candidate = ARENA_NEW(effort.task->arena, double, data->n);
    double *weight = ARENA_NEW(effort.task->arena, double, data->n);
    *ray = NULL;
    TRY(qp_pose_steepest_ray(data, units, effort.task->arena, &program));
    TRY(solve_program(&program, effort, &answer));
    for (int j = 0; j < data->n; j++)
        weight[j] = 1 / units[j];
    for (int attempt = 0; attempt < ATTEMPTS && !*ray; attempt++) {
        drop_negligible(data->n, answer.x, weight, NEGLIGIBLE[attempt], candidate);
        *ray = qp_verify_ray(verifier, candidate) ? candidate : NULL;
    }
    return ERR_NONE;
}
