#include "core/qp/diagnose.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"
#include "core/qp/auxiliary.h"
#include "core/qp/search.h"

/* A certificate must be exactly zero where it is not needed. These shares of its largest entry are
 * tried in turn as the line between the two. */
static const double NEGLIGIBLE[] = {1e-6, 1e-10, 1e-14, 0};
enum { ATTEMPTS = sizeof NEGLIGIBLE / sizeof *NEGLIGIBLE };
enum { ROUNDS_PER_ATTEMPT = 3, ROUNDS = ATTEMPTS * ROUNDS_PER_ATTEMPT, STEPS_PER_ROUND = 4 };

/* An inequality with this share of its terms to spare needs no correction. */
static const double SPARE = 1e-3;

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

/* The small entries of a certificate carry the rounding of its large ones, which spoils the sums
 * that have only small terms. A correction changes each entry by the least share of itself that
 * mends them, and drops those that would change sign. */
struct correction {
    const struct qp_data *cone;
    const double *rough, *weight;
    double spare;
};

/* Goes on from the last round's v, or every few rounds starts anew with more of the small entries.
 */
static enum error_code correct(struct correction c, int round, struct qp_effort effort, double *v)
{
    struct qp_data program;
    struct qp_answer answer;
    if (round % ROUNDS_PER_ATTEMPT == 0)
        drop_negligible(c.cone->n, c.rough, c.weight, NEGLIGIBLE[round / ROUNDS_PER_ATTEMPT], v);
    TRY(qp_pose_correction(c.cone, v, c.spare, effort.task->arena, &program));
    int budget = smaller_int(STEPS_PER_ROUND, *effort.budget);
    const int granted = budget;
    TRY(solve_program(&program, (struct qp_effort){effort.task, &budget}, &answer));
    *effort.budget -= granted - budget;
    for (int k = 0; k < c.cone->n; k++)
        v[k] = answer.x[k] > NEGLIGIBLE[0] ? v[k] * answer.x[k] : 0;
    return ERR_NONE;
}

/* A round in memory of its own, as there may be many. */
static enum error_code correct_in_scratch(struct correction c, int round, struct qp_effort effort,
                                          double *v)
{
    struct arena scratch = arena_child(effort.task->arena);
    const struct task in_scratch = task_in(effort.task, &scratch);
    const enum error_code code =
        correct(c, round, (struct qp_effort){&in_scratch, effort.budget}, v);
    arena_free(&scratch);
    return code;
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

static bool certify(struct qp_verifier *verifier, const double *weight, const double *z,
                    struct qp_multipliers certificate)
{
    const struct qp_data *data = verifier->data;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        drop_negligible(data->rows, z, weight, NEGLIGIBLE[attempt], certificate.z);
        qp_complete_certificate(verifier, certificate);
        if (qp_verify_infeasible(verifier, certificate))
            return true;
    }
    return false;
}

static enum error_code certify_corrected(struct qp_verifier *verifier, const double *weight,
                                         const double *z, struct qp_effort effort,
                                         struct qp_feasibility *feasibility)
{
    const struct qp_multipliers certificate = feasibility->certificate;
    struct qp_data cone;
    TRY(qp_pose_balanced_sums(verifier->data, effort.task->arena, &cone));
    const struct correction correction = {&cone, z, weight, SPARE};
    for (int round = 0; round < ROUNDS && feasibility->verdict == QP_UNDECIDED; round++) {
        TRY(correct_in_scratch(correction, round, effort, certificate.z));
        qp_complete_certificate(verifier, certificate);
        if (qp_verify_infeasible(verifier, certificate))
            feasibility->verdict = QP_INFEASIBLE;
    }
    return ERR_NONE;
}

static enum error_code judge_least_violation(struct qp_verifier *verifier, const double *units,
                                             const double *weight, struct qp_effort effort,
                                             struct qp_feasibility *feasibility)
{
    struct qp_data program;
    struct qp_answer answer;
    const struct qp_data *data = verifier->data;
    TRY(qp_pose_least_violation(data, weight, effort.task->arena, &program));
    TRY(solve_program(&program, effort, &answer));
    double *z = answer.multipliers.z;
    vector_add(data->A.rows, -1, z + data->rows, z + data->G.rows);
    feasibility->x = answer.x;
    if (qp_verify_feasible(verifier, units, answer.x, feasibility->activity))
        feasibility->verdict = QP_FEASIBLE;
    else if (certify(verifier, weight, z, feasibility->certificate))
        feasibility->verdict = QP_INFEASIBLE;
    else if (answer.objective > verifier->options.tolerance)
        TRY(certify_corrected(verifier, weight, z, effort, feasibility));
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

/* Whether the steepest ray's slope is more than noise. */
static bool descends(const struct qp_data *data, const double *units, double slope)
{
    double steepest = 0;
    for (int j = 0; j < data->n; j++)
        steepest += fabs(data->q[j]) * units[j];
    return slope < -NEGLIGIBLE[0] * steepest;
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
    if (*ray || !descends(data, units, answer.objective))
        return ERR_NONE;
    /* Failing that, a ray along all the inequalities has none left to break. */
    for (int round = 0; round < 2 * ROUNDS && !*ray; round++) {
        const struct correction correction = {&program, answer.x, weight,
                                              round < ROUNDS ? SPARE : INFINITY};
        TRY(correct_in_scratch(correction, round % ROUNDS, effort, candidate));
        *ray = qp_verify_ray(verifier, candidate) ? candidate : NULL;
    }
    return ERR_NONE;
}
