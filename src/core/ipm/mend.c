/* Mends the dual residual of an iterate, for a certificate on a curved cone.
 *
 * Where the multipliers have no interior, their least eigenvalues fall with the residual r and the
 * slacks grow as 1 / r, so the Newton system's condition is 1 / r^2 and r stops near 1e-9. With the
 * identity in place of the slacks it is 1 / r. Such steps forget the gap and move only the
 * multipliers, each by a share of itself. They are taken in full and then projected on the cone,
 * because a step that stayed inside would be short. */
#include "core/cone/project.h"
#include "core/ipm/state.h"
#include "core/linalg/vector.h"

#include <math.h>

enum { MOST_STEPS = 20, MOST_IDLE_STEPS = 3 };

static const double REGULARISATION = 1e-13, LEAST_SHARE = 1e-14;

static enum error_code step_multipliers(struct ipm *ipm)
{
    cone_set_identity(&ipm->cone, ipm->at.s);
    if (!cone_admit(&ipm->cone, ipm->at))
        return ERR_PIVOT;
    vector_fill(ipm->cone.size, 0, ipm->slack_residual);
    vector_fill(ipm->cone.size, 0, ipm->step.shift);
    vector_fill(ipm->size - ipm->n, 0, ipm->residual + ipm->n);
    ipm->now.gap = 0;
    ipm->careful = true;
    ipm->weights.rho = ipm->weights.delta = REGULARISATION;
    TRY(newton_factor(ipm));
    newton_solve(ipm, &ipm->step);
    ipm->now.iteration++;
    vector_add(ipm->size - ipm->n, 1, ipm->step.u + ipm->n, ipm->y + ipm->n);
    vector_add(ipm->cone.size, 1, ipm->step.pair.z, ipm->at.z);
    const double least = LEAST_SHARE * vector_largest(ipm->cone.size, ipm->at.z);
    return cone_project(&ipm->cone, least, ipm->task->arena, ipm->at.z);
}

static void measure_with(struct ipm *ipm, const double *slacks)
{
    vector_copy(ipm->cone.size, slacks, ipm->at.s);
    ipm->products_merit = INFINITY;
    ipm_measure(ipm);
}

static enum error_code mend(struct ipm *ipm, const double *slacks, ipm_judge *look, void *context)
{
    bool done = false;
    const int last = smaller_int(ipm->now.iteration + MOST_STEPS, ipm->max_iterations);
    double to_beat = ipm->now.dual / 2;
    for (int idle = 0; idle < MOST_IDLE_STEPS && !done && ipm->now.iteration < last;) {
        TRY(task_poll(ipm->task));
        TRY(step_multipliers(ipm));
        measure_with(ipm, slacks);
        TRY(look(context, ipm, &ipm->now, &done));
        idle = ipm->now.dual < to_beat ? 0 : idle + 1;
        to_beat = idle ? to_beat : ipm->now.dual / 2;
    }
    return ERR_NONE;
}

enum error_code ipm_mend(struct ipm *ipm, ipm_judge *look, void *context)
{
    const struct kkt_weights weights = ipm->weights;
    const struct direction kept = ipm->trial;
    vector_copy(ipm->cone.size, ipm->at.s, kept.pair.s);
    vector_copy(ipm->cone.size, ipm->at.z, kept.pair.z);
    vector_copy(ipm->size, ipm->y, kept.u);
    const enum error_code code = mend(ipm, kept.pair.s, look, context);
    vector_copy(ipm->cone.size, kept.pair.z, ipm->at.z);
    vector_copy(ipm->size, kept.u, ipm->y);
    measure_with(ipm, kept.pair.s);
    cone_admit(&ipm->cone, ipm->at);
    ipm->weights = weights;
    return code == ERR_PIVOT ? ERR_NONE : code;
}
