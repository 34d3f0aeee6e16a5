#include "core/metric/descend.h"

#include "core/base/simd.h"
#include "core/cone/semidefinite.h"
#include "core/linalg/vector.h"
#include "core/metric/search.h"

#include <math.h>

/* At B = 0 every triplet has u = 1, and this band holds them all. */
static const double FIRST_WIDTH = 4, WIDEST_USEFUL = 1;

/* A slope is a difference over the width, so its relative error is about this over the width. */
static const double SLOPE_ERROR = 2e-14;

/* The share of the objective below which a sample of the anchors says nothing. */
static const double SAMPLING_ERROR = 3e-4;

enum { MOST_IDLE_ROUNDS = 25, LEAST_ANCHORS = 250 };

static struct station station_of(const struct descent *d)
{
    return (struct station){d->program,
                            d->here.B,
                            &d->here.scan,
                            d->here.width,
                            ERROR_SHARE * descent_allowed_gap(d),
                            d->options->max_iterations - d->outcome->iterations};
}

static bool can_list_band(const struct descent *d, const struct place *place)
{
    const struct scan *scan = &place->scan;
    return d->stride == 1 && scan->sampled == scan->in_band && scan->sampled <= d->most_listed;
}

static enum error_code take_margin_step(struct descent *d)
{
    shortlist_update(&d->shortlist, &d->here.scan, d->program, d->here.B, d->here.width,
                     d->shortlist.count ? d->proposal.B : d->here.B);
    TRY(margin_step(station_of(d), &d->shortlist, &d->task, &d->proposal));
    d->outcome->iterations += d->proposal.iterations;
    d->result->lower_bound = larger(d->proposal.bound, d->result->lower_bound);
    return search_exact(d);
}

/* The band's triplets go with its width and the gap of rounding with its square. It narrows until
 * that gap is small enough or the band can be listed. */
static double next_width(const struct descent *d)
{
    const struct place *here = &d->here;
    const double rounding = descent_rounding(d, here);
    const double wanted =
        d->stride > 1 ? SAMPLING_ERROR * here->scan.value : ERROR_SHARE * descent_allowed_gap(d);
    const double factor =
        larger(sqrt(wanted / rounding), 0.7 * d->most_listed / here->scan.in_band);
    const bool caught_up = d->proposal.decrease < rounding;
    const bool precise =
        here->width * smaller(d->options->tolerance, 1e-6) > SLOPE_ERROR || here->width > 1e-3;
    return caught_up && precise && factor < 0.9 ? here->width * larger(factor, 0.25) : here->width;
}

/* *settled says that the step was small beside the rounding, and that the band has not changed. */
static enum error_code take_newton_step(struct descent *d, bool *settled)
{
    struct station station = station_of(d);
    station.precision = larger(station.precision, 1e-3 * descent_rounding(d, &d->here));
    TRY(newton_step(station, &d->curvature, &d->task, &d->proposal));
    d->outcome->iterations += larger_int(d->proposal.iterations, 1);
    const double width = next_width(d);
    *settled = width == d->here.width &&
               d->proposal.decrease < larger(descent_rounding(d, &d->here), station.precision);
    if (!*settled || d->stride == 1)
        return search_smoothed(d, width);
    /* A sample of the anchors has told what it can. */
    *settled = false;
    d->stride /= 4;
    d->best = INFINITY;
    vector_copy(d->squares, d->proposal.B, d->here.B);
    return descent_survey(d, &d->here);
}

/* Until the first margin step, a band much smaller than a shortlist only invites overshooting. */
static bool band_is_thin(const struct descent *d)
{
    return d->stride == 1 && !d->lengthened && !d->shortlist.count && d->here.width < d->widest &&
           d->here.scan.in_band < 0.4 * d->most_listed;
}

/* Makes room for bands of most_listed triplets, and keeps the shortlist. */
static enum error_code make_room(struct descent *d)
{
    struct arena *arena = d->task.arena;
    const int capacity = 3 * d->most_listed;
    d->most_sampled = larger_int(d->most_sampled, capacity / 2);
    d->here.scan.sample = ARENA_NEW(arena, struct triplet, d->most_sampled);
    d->trial.scan.sample = ARENA_NEW(arena, struct triplet, d->most_sampled);
    struct triplet *listed = ARENA_NEW(arena, struct triplet, (size_t)capacity + d->most_sampled);
    TRY(arena_status(arena));
    for (int t = 0; t < d->shortlist.count; t++)
        listed[t] = d->shortlist.triplets[t];
    d->shortlist.triplets = listed;
    d->shortlist.capacity = capacity;
    return ERR_NONE;
}

/* Ties, outliers and far-apart groups defeat a narrow band. The remedy is a longer list, from the
 * widest band about the best point that fits it and whose rounding is still summed precisely. */
static enum error_code lengthen_list(struct descent *d)
{
    d->most_listed *= 4;
    d->lengthened = true;
    TRY(make_room(d));
    vector_copy(d->squares, d->result->B, d->here.B);
    vector_copy(d->squares, d->result->B, d->trial.B);
    TRY(descent_survey(d, &d->here));
    while (can_list_band(d, &d->here) && d->here.scan.in_band < d->program->points->triplets) {
        d->trial.width = 2 * d->here.width;
        TRY(descent_survey(d, &d->trial));
        if (!can_list_band(d, &d->trial) || d->trial.width > 1e6 ||
            1e-13 * d->trial.scan.value > descent_allowed_gap(d))
            break;
        descent_accept_trial(d);
    }
    return ERR_NONE;
}

static bool needs_longer_list(const struct descent *d, int idle_rounds)
{
    return idle_rounds >= (d->shortlist.count ? 3 : 8) && 4 * d->most_listed <= d->longest_list &&
           d->here.scan.in_band < d->longest_list;
}

static enum error_code run(struct descent *d)
{
    TRY(descent_survey(d, &d->here));
    bool settled = true;
    double noted = INFINITY;
    for (int idle = 0; !descent_is_done(d) && idle < MOST_IDLE_ROUNDS; idle++) {
        if (d->outcome->iterations >= d->options->max_iterations) {
            d->outcome->status = STATUS_ITERATION_LIMIT;
            break;
        }
        TRY(task_poll(&d->task));
        const double former_gap = d->best - d->result->lower_bound, former_width = d->here.width;
        if (needs_longer_list(d, idle)) {
            TRY(lengthen_list(d));
            idle = 0;
        } else if (band_is_thin(d)) {
            d->here.width *= 2;
            TRY(descent_survey(d, &d->here));
            if (!band_is_thin(d))
                d->widest = d->here.width / 4;
            settled = false;
        } else if ((settled || d->lengthened) && can_list_band(d, &d->here)) {
            idle = d->shortlist.count ? idle : 0;
            TRY(take_margin_step(d));
            settled = d->best - d->result->lower_bound < 0.9 * former_gap;
        } else {
            TRY(take_newton_step(d, &settled));
        }
        const double gap = d->best - d->result->lower_bound;
        if (gap < (d->shortlist.count ? 0.3 : 0.9) * noted || d->here.width < former_width ||
            d->stride > 1) {
            noted = d->stride > 1 ? INFINITY : gap;
            idle = 0;
        }
    }
    return ERR_NONE;
}

static struct place place_create(int squares, struct arena *arena)
{
    return (struct place){ARENA_ZEROED(arena, double, squares),
                          FIRST_WIDTH,
                          {.gradient = ARENA_NEW(arena, double, squares)}};
}

/* A Hessian is better for more triplets, up to about 150 for each unknown, but it should not cost
 * much more than a scan. Early steps make do with some of the anchors while scans are dearer. */
static void choose_sizes(struct descent *d, double unknowns)
{
    const double n = d->program->points->count, scan_flops = 400 * n * n;
    d->most_listed = (int)(4 * unknowns + 500);
    d->longest_list = (int)smaller(2e10 / (unknowns * unknowns), 2e5);
    const double affordable = (2e9 + scan_flops) / (unknowns * unknowns);
    d->most_sampled = (int)clamp(affordable, 10 * unknowns, 150 * unknowns);
    d->stride = 1;
    while (!d->program->points->neighbors && n / (4 * d->stride) >= larger(LEAST_ANCHORS, unknowns))
        d->stride *= 4;
}

enum error_code descend(const struct program *program, const struct metric_options *options,
                        const struct task *task, struct descent_result *result,
                        struct outcome *outcome)
{
    const int squares = program->order * program->order;
    const size_t unknowns = semidefinite_size(program->order);
    struct descent d = {program,
                        options,
                        *task,
                        result,
                        outcome,
                        squares,
                        .curvature.stiffness = 1,
                        .best = INFINITY,
                        .widest = WIDEST_USEFUL,
                        .final_deadline = task->deadline,
                        .halfway = (clock_seconds() + task->deadline) / 2};
    choose_sizes(&d, (double)unknowns);
    *result = (struct descent_result){ARENA_ZEROED(task->arena, double, squares), 0};
    d.here = place_create(squares, task->arena);
    d.trial = place_create(squares, task->arena);
    d.proposal.B = ARENA_NEW(task->arena, double, squares);
    d.curvature.H = ARENA_ZEROED(task->arena, double, unknowns *unknowns);
    TRY(make_room(&d));
    outcome->status = STATUS_INACCURATE;
    const enum error_code code = run(&d);
    if (code == ERR_DEADLINE)
        outcome->status = STATUS_TIME_LIMIT;
    return code == ERR_DEADLINE ? ERR_NONE : code;
}
