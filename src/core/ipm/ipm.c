/* Mehrotra's predictor-corrector method (1992), with Gondzio's centrality correctors (1996).
 *
 * Written for the constraints Cx + s = d, it follows the central path
 *
 *     Px + q + C'z = 0,     Cx + s = d,     s o z = mu,     s and z inside the cone,
 *
 * to mu = 0. Every direction of an iteration solves the same Newton system,
 *
 *     P dx + C'dz     = -(Px + q + C'z)
 *     C dx + ds       = -(Cx + s - d)
 *     z o ds + s o dz = t - s o z,
 *
 * for its own aim t. newton.c solves it, steer.c makes the choices that the papers leave open, and
 * track.c says when to give up. */
#include "core/base/simd.h"
#include "core/ipm/state.h"
#include "core/linalg/vector.h"

#include <math.h>

enum { MOST_FACTORISATIONS_PER_STEP = 3 };

static void accept_trial(struct ipm *ipm)
{
    const struct direction accepted = ipm->trial;
    ipm->trial = ipm->step;
    ipm->step = accepted;
}

/* t += whatever would bring the products s o z of a longer step back near mu, for as long as that
 * does lengthen the step. */
static void correct_centrality(struct ipm *ipm, double mu)
{
    struct step_lengths reach = steer_reach(ipm, &ipm->step);
    for (int tried = 0; steer_wants_corrector(ipm, reach, tried); tried++) {
        const struct step_lengths longer = {smaller(1, 1.5 * reach.primal + 0.2),
                                            smaller(1, 1.5 * reach.dual + 0.2)};
        vector_copy(ipm->cone.size, ipm->step.shift, ipm->trial.shift);
        cone_recentre(&ipm->cone, ipm->at, ipm->step.pair, longer, mu, ipm->trial.shift);
        newton_solve(ipm, &ipm->trial);
        const struct step_lengths got = steer_reach(ipm, &ipm->trial);
        if (!(got.primal * got.dual > 1.01 * reach.primal * reach.dual))
            return;
        accept_trial(ipm);
        reach = got;
    }
}

static void find_direction(struct ipm *ipm)
{
    /* The predictor: t = 0. Without a cone it is exact. */
    struct direction *predictor = &ipm->trial;
    cone_aim(&ipm->cone, ipm->at, NULL, 0, predictor->shift);
    newton_solve(ipm, predictor);
    if (ipm->cone.degree == 0) {
        accept_trial(ipm);
        return;
    }

    /* mu = sigma s'z / degree, where sigma = (the share of s'z that the predictor leaves)^3. */
    const struct step_lengths reach = steer_reach(ipm, predictor);
    const double mu = steer_target(ipm, predictor->pair, reach);

    /* The corrector: t = mu - ds o dz, with the predictor's ds and dz. */
    steer_damp(ipm, predictor->pair, reach);
    cone_aim(&ipm->cone, ipm->at, &predictor->pair, mu, ipm->step.shift);
    newton_solve(ipm, &ipm->step);
    correct_centrality(ipm, mu);
}

static enum error_code take_step(struct ipm *ipm)
{
    bool accurate = false;
    for (int tries = 0; !accurate && tries < MOST_FACTORISATIONS_PER_STEP; tries++) {
        TRY(newton_factor(ipm));
        find_direction(ipm);
        accurate = newton_confirm(ipm, &ipm->step);
    }

    /* (x, s) += alpha_primal (dx, ds) and z += alpha_dual dz, just short of the cone's boundary. */
    const struct step_lengths alpha = steer_lengths(ipm);
    TRY(ipm_advance(ipm, alpha));
    steer_boost(ipm, alpha);
    return ERR_NONE;
}

static enum error_code iterate(struct ipm *ipm, ipm_judge *judge, void *context,
                               enum ipm_stop *stop)
{
    if (!ipm->started)
        TRY(ipm_start(ipm));
    for (bool done = false;;) {
        ipm_measure(ipm);
        track_iterate(ipm);
        if (isfinite(ipm->now.merit))
            TRY(judge(context, ipm, &ipm->now, &done));
        if (done || track_must_stop(ipm, stop))
            return ERR_NONE;
        TRY(task_poll(ipm->task));
        TRY(take_step(ipm));
    }
}

enum error_code ipm_run(struct ipm *ipm, int max_iterations, ipm_judge *judge, void *context,
                        enum ipm_stop *stop)
{
    ipm->max_iterations = max_iterations;
    *stop = IPM_JUDGED;
    const enum error_code code = iterate(ipm, judge, context, stop);
    if (code != ERR_DEADLINE && code != ERR_PIVOT)
        return code;
    *stop = code == ERR_DEADLINE ? IPM_OUT_OF_TIME : track_stall(ipm);
    return ERR_NONE;
}

enum error_code ipm_run_to_the_end(struct ipm *ipm, int max_iterations, ipm_judge *judge,
                                   void *context, enum ipm_stop *stop)
{
    ipm->record.may_diverge = true;
    return ipm_run(ipm, max_iterations, judge, context, stop);
}
