#include "core/metric/search.h"

#include "core/base/simd.h"
#include "core/cone/semidefinite.h"
#include "core/linalg/vector.h"

#include <math.h>

enum { MOST_TRIES = 16 };

/* The objective's value and slope at a share of the way to the proposal. */
struct probe {
    double length, value, slope;
};

static struct probe probe_of(const struct descent *d, const struct place *place, double length)
{
    const double *gradient = place->scan.gradient;
    return (struct probe){length, place->scan.value,
                          vector_dot(d->squares, gradient, d->proposal.B) -
                              vector_dot(d->squares, gradient, d->here.B)};
}

static enum error_code try_length(struct descent *d, double length, double width)
{
    for (int a = 0; a < d->squares; a++)
        d->trial.B[a] = d->here.B[a] + length * (d->proposal.B[a] - d->here.B[a]);
    d->trial.width = width;
    return descent_survey(d, &d->trial);
}

static double harmless_rise(const struct descent *d)
{
    return ERROR_SHARE * ERROR_SHARE * descent_allowed_gap(d);
}

/* A triplet that leaves the band early in a step has less curvature than the Hessian says, and one
 * that enters it has more. The next Hessian is scaled by how the slope really changed. */
static void adjust_stiffness(struct descent *d, double before, double after)
{
    const double modelled = -2 * (before + d->proposal.decrease);
    if (d->proposal.decrease < 10 * descent_rounding(d, &d->here))
        d->curvature.stiffness = 1;
    else if (modelled > -0.1 * before && before < 0)
        d->curvature.stiffness =
            clamp(d->curvature.stiffness * pow(clamp((after - before) / modelled, 0.25, 4), 0.7),
                  1e-3, 1);
}

enum error_code search_smoothed(struct descent *d, double width)
{
    const struct probe start = probe_of(d, &d->here, 0);
    struct probe low = start, high = start;
    double length = 1;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        TRY(try_length(d, length, tries ? d->here.width : width));
        const struct probe found = probe_of(d, &d->trial, length);
        if (tries == 0)
            adjust_stiffness(d, start.slope, found.slope);
        const bool fell = found.value - start.value <= harmless_rise(d);
        if (descent_is_done(d) ||
            (fell && (tries == 0 || tries == MOST_TRIES - 1 || !(start.slope < 0) ||
                      fabs(found.slope) <= -0.7 * start.slope))) {
            descent_accept_trial(d);
            break;
        }
        *(fell && found.slope < 0 ? &low : &high) = found;
        const double span = high.length - low.length;
        const double share =
            (high.slope - (high.value - low.value) / span) / (high.slope - low.slope);
        length = low.length + span * (share > 0 && share < 1 ? clamp(share, 1e-3, 0.98) : 0.3);
    }
    return ERR_NONE;
}

static void list_trial_band(struct descent *d)
{
    shortlist_update(&d->shortlist, &d->trial.scan, d->program, d->here.B, d->here.width,
                     d->proposal.B);
}

/* The triplets that spoil a proposal cross the band on the way to it. They are looked for at as
 * many places as cost a small part of a margin step. */
static enum error_code list_crossings(struct descent *d)
{
    const double n = d->program->points->count, unknowns = semidefinite_size(d->program->order);
    const int places =
        (int)smaller(d->shortlist.count * (unknowns * unknowns + 1e4) / (100 * n * n), 16);
    for (int k = 1; k < places; k++) {
        TRY(try_length(d, (double)k / places, d->here.width));
        list_trial_band(d);
    }
    return ERR_NONE;
}

enum error_code search_exact(struct descent *d)
{
    const double before = descent_exact_value(d, &d->here);
    double length = 1;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        TRY(try_length(d, length, d->here.width));
        const double rise = descent_exact_value(d, &d->trial) - before;
        if (rise <= harmless_rise(d) || descent_is_done(d)) {
            descent_accept_trial(d);
            break;
        }
        list_trial_band(d);
        if (tries == 0)
            TRY(list_crossings(d));
        const double fall = 2 * length * larger(d->proposal.decrease, 0);
        length *= clamp(fall / (2 * (rise + fall)), 0.1, 0.6);
    }
    return ERR_NONE;
}
