#include "core/svm/verify.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"
#include "core/svm/expansion.h"

#include <float.h>
#include <math.h>

/* Minus the gradient is the intercept that puts a variable's row on its margin. A variable that can
 * rise needs at least that, one that can fall at most that, and a free one exactly that. */
static void judge_group(const struct dual *dual, int group, struct checked *point)
{
    double least = -INFINITY, most = INFINITY, free_sum = 0;
    int free_count = 0;
    for (int t = group ? dual->split : 0; t < (group ? dual->size : dual->split); t++) {
        const double wanted = -(point->f[dual_point(dual, t)] + dual->cost[t]);
        const bool can_rise = point->beta[t] < dual->upper[t];
        const bool can_fall = point->beta[t] > dual->lower[t];
        least = can_rise ? larger(least, wanted) : least;
        most = can_fall ? smaller(most, wanted) : most;
        free_sum += can_rise && can_fall ? wanted : 0;
        free_count += can_rise && can_fall;
    }
    const double between = isinf(least)  ? (isinf(most) ? 0 : most)
                           : isinf(most) ? least
                                         : (least + most) / 2;
    point->verdict.levels[group] = free_count ? free_sum / free_count : between;
    point->verdict.violation = larger(point->verdict.violation, least - most);
}

static void judge(const struct dual *dual, struct checked *point)
{
    struct verdict *verdict = &point->verdict;
    *verdict = (struct verdict){0};
    for (int group = 0; group < dual->groups; group++)
        judge_group(dual, group, point);
    /* Taking the levels out first keeps an offset in f from drowning the sums. */
    double squares = 0, losses = 0, fixed = 0;
    for (int t = 0; t < dual->size; t++) {
        const double f = point->f[dual_point(dual, t)] + verdict->levels[dual_group(dual, t)];
        squares += point->beta[t] * f;
        losses +=
            larger(dual->lower[t] * -(f + dual->cost[t]), dual->upper[t] * -(f + dual->cost[t]));
    }
    for (int group = 0; group < dual->groups; group++)
        fixed += dual->totals[group] * verdict->levels[group];
    verdict->objective = (squares - fixed) / 2 + vector_dot(dual->size, dual->cost, point->beta);
    verdict->primal = fabs(squares - fixed) / 2 + losses + fixed;
    if (!isfinite(verdict->objective + vector_total(dual->points, point->f)))
        verdict->violation = verdict->primal = INFINITY;
}

/* Updating f leaves in it the rounding of what is taken out, so that must be negligible. */
static bool may_update(const struct verifier *verifier, const double *beta)
{
    const struct dual *dual = verifier->dual;
    const double *former = verifier->latest.beta;
    int changed = 0, nonzero = 0;
    for (int p = 0; p < dual->points; p++) {
        changed += dual_coefficient(dual, beta, p) != dual_coefficient(dual, former, p);
        nonzero += dual_coefficient(dual, beta, p) != 0;
    }
    const double terms =
        vector_total(dual->size, former) + vector_largest(dual->points, verifier->latest.f);
    return changed < nonzero && dual->samples->kernel.kind == SVM_RBF &&
           DBL_EPSILON * terms < 1e-4 * verifier->tolerance;
}

static enum error_code evaluate(struct verifier *verifier, const double *beta,
                                struct arena *scratch)
{
    const struct dual *dual = verifier->dual;
    struct checked *latest = &verifier->latest;
    struct expansion change = {0, ARENA_NEW(scratch, int, dual->points),
                               ARENA_NEW(scratch, double, dual->points)};
    TRY(arena_status(scratch));
    if (!may_update(verifier, beta)) {
        vector_fill(dual->size, 0, latest->beta);
        vector_fill(dual->points, 0, latest->f);
    }
    for (int p = 0; p < dual->points; p++) {
        change.rows[change.count] = dual->rows[p];
        change.coefficients[change.count] =
            dual_coefficient(dual, beta, p) - dual_coefficient(dual, latest->beta, p);
        change.count += change.coefficients[change.count] != 0;
    }
    vector_copy(dual->size, beta, latest->beta);
    TRY(expansion_add_at(dual->samples, verifier->precision, change, dual->points, dual->rows,
                         &verifier->task, latest->f));
    judge(dual, latest);
    return ERR_NONE;
}

static void copy_point(const struct dual *dual, const struct checked *from, struct checked *to)
{
    vector_copy(dual->size, from->beta, to->beta);
    vector_copy(dual->points, from->f, to->f);
    to->verdict = from->verdict;
}

enum error_code verifier_offer(struct verifier *verifier, double *beta)
{
    struct arena scratch = arena_child(verifier->task.arena);
    dual_make_feasible(verifier->dual, beta);
    const enum error_code code = evaluate(verifier, beta, &scratch);
    arena_free(&scratch);
    TRY(code);
    const struct verdict *verdict = &verifier->latest.verdict;
    const bool passes = verdict->violation <= verifier->tolerance;
    const bool better = passes == verifier_passed(verifier)
                            ? verdict->primal < verifier->best.verdict.primal
                            : passes;
    if (better || (!verifier->offered && verdict->primal < INFINITY))
        copy_point(verifier->dual, &verifier->latest, &verifier->best);
    verifier->offered = true;
    return ERR_NONE;
}

static struct checked new_point(const struct dual *dual, struct arena *arena)
{
    return (struct checked){ARENA_ZEROED(arena, double, dual->size),
                            ARENA_ZEROED(arena, double, dual->points),
                            {.violation = INFINITY, .primal = INFINITY}};
}

enum error_code verifier_create(const struct dual *dual, enum precision precision, double tolerance,
                                const struct task *task, struct verifier *verifier)
{
    *verifier = (struct verifier){dual,
                                  precision,
                                  tolerance,
                                  *task,
                                  new_point(dual, task->arena),
                                  new_point(dual, task->arena),
                                  false};
    verifier->task.deadline = INFINITY;
    TRY(arena_status(task->arena));
    dual_start(dual, verifier->best.beta);
    TRY(verifier_offer(verifier, verifier->best.beta));
    verifier->offered = false;
    return ERR_NONE;
}

void verifier_stretch(struct verifier *verifier, double factor)
{
    const struct dual *dual = verifier->dual;
    struct checked *best = &verifier->best;
    const double linear = vector_dot(dual->size, dual->cost, best->beta);
    const double ideal = -linear / (2 * (best->verdict.objective - linear));
    const double multiple = dual->totals[0] == 0 && ideal < factor ? larger(ideal, 1) : factor;
    for (int t = 0; t < dual->size; t++) {
        const double bound = best->beta[t] > 0 ? dual->upper[t] : dual->lower[t];
        const double stretched = best->beta[t] * multiple;
        best->beta[t] = fabs(stretched) > fabs(bound) * (1 - 1e-14) ? bound : stretched;
    }
    vector_scale(dual->points, multiple, best->f);
    judge(dual, best);
    copy_point(dual, best, &verifier->latest);
    verifier->offered = false;
}
