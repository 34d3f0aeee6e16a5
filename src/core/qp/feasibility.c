#include "core/qp/feasibility.h"

#include "core/linalg/vector.h"
#include "core/qp/correction.h"
#include "core/qp/violation.h"

static bool bounds_cross(struct qp_verifier *verifier, const double *row_units,
                         struct qp_multipliers certificate)
{
    const struct qp_data *data = verifier->data;
    for (int j = 0; j < data->n; j++)
        if (data->lb[j] > data->ub[j]) {
            certificate.z_lb[j] = certificate.z_ub[j] = 1;
            return qp_verify_infeasible(verifier, row_units, certificate);
        }
    return false;
}

/* Without a finish, iterates only come near it, and nothing is small beside zero. */
static bool origin_is_feasible(struct qp_verifier *verifier, const double *units,
                               struct qp_feasibility *feasibility)
{
    const struct qp_data *data = verifier->data;
    for (int j = 0; j < data->n; j++)
        feasibility->x[j] = clamp(0, data->lb[j], data->ub[j]);
    return qp_verify_feasible(verifier, units, feasibility->x, feasibility->activity);
}

/* A block is kept or dropped whole. */
static void drop_negligible_rows(const struct qp_data *data, const double *from,
                                 const double *weight, double share, double *to)
{
    qp_drop_negligible(data->rows, from, weight, share, to);
    for (int b = 0; b < data->block_count; b++) {
        const int first = qp_linear_rows(data) + data->blocks[b].first, size = data->blocks[b].size;
        if (vector_largest(size, to + first) > 0)
            vector_copy(size, from + first, to + first);
    }
}

/* What is made of the answers to a program of least violation. */
struct inquiry {
    struct qp_verifier *verifier;
    const double *units, *weight;
    double *z; /* the latest answer's multipliers, for the data's rows */
    struct qp_multipliers trial;
    struct qp_feasibility *feasibility;
    const struct qp_data *posed; /* the data, or the same with fewer bounds */
    bool certified;
};

static void keep_to_bounds_of(const struct qp_data *data, struct qp_multipliers certificate)
{
    for (int j = 0; j < data->n; j++) {
        certificate.z_lb[j] = isinf(data->lb[j]) ? 0 : certificate.z_lb[j];
        certificate.z_ub[j] = isinf(data->ub[j]) ? 0 : certificate.z_ub[j];
    }
}

static bool certify(struct inquiry *inquiry)
{
    const struct qp_multipliers trial = inquiry->trial;
    for (int attempt = 0; attempt < QP_ATTEMPTS; attempt++) {
        drop_negligible_rows(inquiry->verifier->data, inquiry->z, inquiry->weight,
                             QP_NEGLIGIBLE[attempt], trial.z);
        qp_complete_certificate(inquiry->verifier, trial);
        keep_to_bounds_of(inquiry->posed, trial);
        if (qp_verify_infeasible(inquiry->verifier, inquiry->units + inquiry->verifier->data->n,
                                 trial)) {
            inquiry->trial = inquiry->feasibility->certificate;
            inquiry->feasibility->certificate = trial;
            return true;
        }
    }
    return false;
}

/* Early iterates balance their multipliers best, but only later ones show which are needed. */
static bool settles_feasibility(void *context, const struct qp_answer *answer, double merit)
{
    struct inquiry *inquiry = context;
    struct qp_feasibility *feasibility = inquiry->feasibility;
    const struct qp_data *data = inquiry->verifier->data;
    const int linear = qp_linear_rows(data), p = data->A.rows;
    const double *z = answer->multipliers.z;
    vector_copy(data->n, answer->x, feasibility->x);
    if (qp_verify_feasible(inquiry->verifier, inquiry->units, answer->x, feasibility->activity)) {
        feasibility->verdict = QP_FEASIBLE;
        return true;
    }
    vector_copy(linear, z, inquiry->z);
    vector_add(p, -1, z + linear, inquiry->z + data->G.rows);
    vector_copy(data->B.rows, z + linear + p, inquiry->z + linear);
    for (int r = 0; r < data->rows; r++)
        inquiry->z[r] = inquiry->weight[r] < INFINITY ? inquiry->z[r] : 0;
    inquiry->certified |= merit < 0.1 && certify(inquiry);
    if (inquiry->certified)
        feasibility->verdict = QP_INFEASIBLE;
    return inquiry->certified && merit < QP_NEGLIGIBLE[0];
}

static enum error_code certify_corrected(struct qp_verifier *verifier, const double *weight,
                                         const double *z, struct qp_effort effort,
                                         struct qp_feasibility *feasibility)
{
    const struct qp_multipliers certificate = feasibility->certificate;
    struct qp_data cone;
    TRY(qp_pose_balanced_sums(verifier->data, effort.task->arena, &cone));
    const struct qp_correction correction = {&cone, z, weight, QP_SPARE};
    for (int round = 0; round < QP_CORRECTION_ROUNDS && feasibility->verdict == QP_UNDECIDED;
         round++) {
        TRY(qp_correct(correction, round, effort, certificate.z));
        qp_complete_certificate(verifier, certificate);
        if (qp_verify_infeasible(verifier, weight, certificate))
            feasibility->verdict = QP_INFEASIBLE;
    }
    return ERR_NONE;
}

static enum error_code inquire(struct inquiry *inquiry, struct qp_effort effort,
                               struct qp_answer *answer)
{
    struct qp_data program;
    TRY(qp_pose_least_violation(inquiry->posed, inquiry->weight, effort.task->arena, &program));
    TRY(qp_solve_auxiliary(&program, effort,
                           (struct qp_watcher){settles_feasibility, inquiry, &inquiry->certified},
                           answer));
    if (inquiry->feasibility->verdict == QP_UNDECIDED)
        settles_feasibility(inquiry, answer, 0);
    return ERR_NONE;
}

/* A block's multipliers cannot be corrected entry by entry. Instead the program is solved again
 * without the constraints that it hardly used, which makes their multipliers exactly zero. */
static enum error_code inquire_narrowly(struct inquiry inquiry, struct qp_effort effort)
{
    const double hardly = 1e-4;
    struct arena *arena = effort.task->arena;
    struct qp_data narrowed = *inquiry.verifier->data;
    const int n = narrowed.n;
    double *weight = ARENA_NEW(arena, double, narrowed.rows), largest = 0;
    double *lb = ARENA_NEW(arena, double, n), *ub = ARENA_NEW(arena, double, n);
    TRY(arena_status(arena));
    bool narrower = false;
    drop_negligible_rows(&narrowed, inquiry.z, inquiry.weight, hardly, inquiry.trial.z);
    for (int r = 0; r < narrowed.rows; r++) {
        largest =
            inquiry.z[r] != 0 ? larger(fabs(inquiry.z[r]) * inquiry.weight[r], largest) : largest;
        weight[r] = inquiry.trial.z[r] == 0 ? INFINITY : inquiry.weight[r];
        narrower |= inquiry.trial.z[r] != inquiry.z[r];
    }
    for (int b = 0; b < narrowed.block_count; b++) {
        double *own = weight + qp_linear_rows(&narrowed) + narrowed.blocks[b].first;
        vector_fill(narrowed.blocks[b].size, own[0], own);
    }
    qp_complete_certificate(inquiry.verifier, inquiry.trial);
    for (int j = 0; j < n; j++) {
        lb[j] = inquiry.trial.z_lb[j] * inquiry.units[j] > hardly * largest ? narrowed.lb[j]
                                                                            : -INFINITY;
        ub[j] =
            inquiry.trial.z_ub[j] * inquiry.units[j] > hardly * largest ? narrowed.ub[j] : INFINITY;
        narrower |= lb[j] != narrowed.lb[j] || ub[j] != narrowed.ub[j];
    }
    narrowed.lb = lb;
    narrowed.ub = ub;
    inquiry.weight = weight;
    inquiry.posed = &narrowed;
    inquiry.certified = false;
    struct qp_answer answer;
    return narrower ? inquire(&inquiry, effort, &answer) : ERR_NONE;
}

static enum error_code judge_least_violation(struct qp_verifier *verifier, const double *units,
                                             const double *weight, struct qp_effort effort,
                                             struct qp_feasibility *feasibility)
{
    struct qp_answer answer;
    const struct qp_data *data = verifier->data;
    struct arena *arena = effort.task->arena;
    struct inquiry inquiry = {verifier,
                              units,
                              weight,
                              ARENA_ZEROED(arena, double, data->rows),
                              qp_multipliers_create(data, arena),
                              feasibility,
                              data,
                              false};
    TRY(inquire(&inquiry, effort, &answer));
    if (feasibility->verdict == QP_FEASIBLE)
        return ERR_NONE;
    if (data->block_count)
        return inquire_narrowly(inquiry, effort);
    if (feasibility->verdict == QP_UNDECIDED && answer.objective > verifier->options.tolerance)
        TRY(certify_corrected(verifier, weight, inquiry.z, effort, feasibility));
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
    *feasibility = (struct qp_feasibility){QP_UNDECIDED, qp_multipliers_create(data, arena),
                                           ARENA_ZEROED(arena, double, data->n),
                                           ARENA_NEW(arena, double, data->rows)};
    TRY(qp_verifier_create(data, options, effort.task, &verifier));
    if (bounds_cross(&verifier, units + data->n, feasibility->certificate)) {
        feasibility->verdict = QP_INFEASIBLE;
        return ERR_NONE;
    }
    if (data->block_count && origin_is_feasible(&verifier, units, feasibility)) {
        feasibility->verdict = QP_FEASIBLE;
        return ERR_NONE;
    }
    for (int r = 0; r < data->rows; r++)
        weight[r] = qp_is_void_row(&verifier, r) ? INFINITY : weight[r];
    TRY(judge_least_violation(&verifier, units, weight, effort, feasibility));
    if (feasibility->verdict != QP_UNDECIDED || data->block_count)
        return ERR_NONE;
    for (int r = 0; r < data->rows; r++)
        if (isfinite(verifier.row_allowance[r]))
            weight[r] = larger(verifier.row_allowance[r] / options->tolerance, 1e-6 * weight[r]);
    return judge_least_violation(&verifier, units, weight, effort, feasibility);
}
