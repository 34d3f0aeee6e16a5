#include "core/metric/descend.h"

#include "core/base/simd.h"
#include "core/cone/semidefinite.h"
#include "core/linalg/vector.h"
#include "core/metric/steps.h"

#include <math.h>

/* At B = 0 every triplet has u = 1, and this band holds them all. */
static const double FIRST_WIDTH = 4, WIDEST_USEFUL = 1;

/* Shares of the tolerance: the gap at which to stop, and what each source of error may add. */
static const double GOAL = 0.7, ERROR_SHARE = 0.2;

/* The share of the objective below which a sample of the anchors says nothing. */
static const double SAMPLING_ERROR = 3e-4;

enum { MOST_SHORTENINGS = 12, MOST_IDLE_ROUNDS = 25, LEAST_ANCHORS = 250, PASSES_TO_FINISH = 3 };

/* A point with its scan. */
struct place {
    double *B;
    double width;
    struct scan scan;
};

struct descent {
    const struct program *program;
    const struct metric_options *options;
    struct task task;
    struct descent_result *result;
    struct outcome *outcome;
    int squares, stride;
    int most_sampled, most_listed;
    struct place here, trial;
    struct proposal proposal;
    struct curvature curvature;
    struct shortlist shortlist;
    double best; /* at least the objective of result->B */
    double final_deadline;
};

static double allowed_gap(const struct descent *d)
{
    return d->options->tolerance * larger(1, smaller(d->best, d->here.scan.value));
}

static double exact_value(const struct descent *d, const struct place *place)
{
    const struct scan *scan = &place->scan;
    double rounding = 0;
    for (int t = 0; t < scan->sampled && scan->sampled == scan->in_band; t++)
        rounding += pow(place->width / 2 - fabs(scan->sample[t].u), 2) / (2 * place->width);
    return scan->value - d->program->push * rounding;
}

/* The share of the gap that the rounding of the hinges causes. */
static double gap_of_rounding(const struct descent *d, const struct place *place)
{
    return d->program->push * place->scan.in_band * place->width / 12;
}

/* Scans a place, and takes from it whatever improves either side of the gap. The deadline moves up
 * to leave time for the passes that check the answer. */
static enum error_code survey(struct descent *d, struct place *place)
{
    const struct program *p = d->program;
    const struct scan_request request = {
        p->points,      {p->points->count, p->order, p->Y, place->B},
        p->spot,        p->push,
        place->width,   d->stride,
        d->most_sampled};
    const double began = clock_seconds();
    TRY(scan_triplets(&request, &d->task, &place->scan));
    d->task.deadline =
        d->final_deadline - PASSES_TO_FINISH * d->stride * (clock_seconds() - began) / 2;
    const double value = exact_value(d, place);
    if (value < d->best) {
        d->best = value;
        vector_copy(d->squares, place->B, d->result->B);
    }
    if (d->stride == 1)
        d->result->lower_bound = larger(program_bound(p, place->scan.slopes, place->scan.gradient),
                                        d->result->lower_bound);
    task_report(&d->task, (struct progress){d->outcome->iterations, d->best,
                                            d->best - d->result->lower_bound});
    return ERR_NONE;
}

static bool is_done(const struct descent *d)
{
    return d->stride == 1 && d->best - d->result->lower_bound <= GOAL * allowed_gap(d);
}

/* Moves towards the proposal, as far as lowers the objective that it was made for. */
static enum error_code move(struct descent *d, double width, bool exact)
{
    const double before = exact ? exact_value(d, &d->here) : d->here.scan.value;
    double length = 1;
    for (int tries = 0;; tries++) {
        for (int a = 0; a < d->squares; a++)
            d->trial.B[a] = d->here.B[a] + length * (d->proposal.B[a] - d->here.B[a]);
        d->trial.width = tries ? d->here.width : width;
        TRY(survey(d, &d->trial));
        const double rise = (exact ? exact_value(d, &d->trial) : d->trial.scan.value) - before;
        if (rise <= ERROR_SHARE * ERROR_SHARE * allowed_gap(d) || tries == MOST_SHORTENINGS ||
            is_done(d))
            break;
        if (exact) /* the triplets that spoiled the proposal belong on the list */
            shortlist_update(&d->shortlist, &d->trial.scan, d->program, d->here.B, d->here.width,
                             d->proposal.B);
        const double fall = 2 * length * larger(d->proposal.decrease, 0);
        length *= clamp(fall / (2 * (rise + fall)), 0.1, 0.6);
    }
    const struct place left = d->here;
    d->here = d->trial;
    d->trial = left;
    return ERR_NONE;
}

static struct station station_of(const struct descent *d)
{
    return (struct station){d->program,
                            d->here.B,
                            &d->here.scan,
                            d->here.width,
                            ERROR_SHARE * allowed_gap(d),
                            d->options->max_iterations - d->outcome->iterations};
}

static bool can_list_band(const struct descent *d)
{
    const struct scan *scan = &d->here.scan;
    return d->stride == 1 && scan->sampled == scan->in_band && scan->sampled <= d->most_listed;
}

static enum error_code take_margin_step(struct descent *d)
{
    shortlist_update(&d->shortlist, &d->here.scan, d->program, d->here.B, d->here.width,
                     d->shortlist.count ? d->proposal.B : d->here.B);
    TRY(margin_step(station_of(d), &d->shortlist, &d->task, &d->proposal));
    d->outcome->iterations += d->proposal.iterations;
    d->result->lower_bound = larger(d->proposal.bound, d->result->lower_bound);
    return move(d, d->here.width, true);
}

/* The band's triplets go with its width and the gap of rounding with its square. It narrows until
 * that gap is small enough or the band can be listed. */
static double next_width(const struct descent *d)
{
    const struct place *here = &d->here;
    const double rounding = gap_of_rounding(d, here);
    const double wanted =
        d->stride > 1 ? SAMPLING_ERROR * here->scan.value : ERROR_SHARE * allowed_gap(d);
    const double factor =
        larger(sqrt(wanted / rounding), 0.7 * d->most_listed / here->scan.in_band);
    const bool caught_up = d->proposal.decrease < rounding;
    return caught_up && factor < 0.9 ? here->width * larger(factor, 0.25) : here->width;
}

/* *settled says that the step was small beside the rounding, and that the band has not changed. */
static enum error_code take_newton_step(struct descent *d, bool *settled)
{
    struct station station = station_of(d);
    station.precision = larger(station.precision, 1e-3 * gap_of_rounding(d, &d->here));
    TRY(newton_step(station, &d->curvature, &d->task, &d->proposal));
    d->outcome->iterations += larger_int(d->proposal.iterations, 1);
    const double width = next_width(d);
    *settled = width == d->here.width &&
               d->proposal.decrease < larger(gap_of_rounding(d, &d->here), station.precision);
    if (!*settled || d->stride == 1)
        return move(d, width, false);
    /* A sample of the anchors has told what it can. */
    *settled = false;
    d->stride /= 4;
    d->best = INFINITY;
    vector_copy(d->squares, d->proposal.B, d->here.B);
    return survey(d, &d->here);
}

/* Until the first margin step, a band much smaller than a shortlist only invites overshooting. */
static bool band_is_thin(const struct descent *d)
{
    return d->stride == 1 && !d->shortlist.count && d->here.width < WIDEST_USEFUL &&
           d->here.scan.in_band < 0.4 * d->most_listed;
}

static enum error_code run(struct descent *d)
{
    TRY(survey(d, &d->here));
    bool settled = true;
    double noted = INFINITY;
    for (int idle = 0; !is_done(d) && idle < MOST_IDLE_ROUNDS; idle++) {
        if (d->outcome->iterations >= d->options->max_iterations) {
            d->outcome->status = STATUS_ITERATION_LIMIT;
            break;
        }
        TRY(task_poll(&d->task));
        const double former_gap = d->best - d->result->lower_bound, former_width = d->here.width;
        if (band_is_thin(d)) {
            d->here.width *= 2;
            TRY(survey(d, &d->here));
            settled = false;
        } else if (settled && can_list_band(d)) {
            TRY(take_margin_step(d));
            settled = d->best - d->result->lower_bound < 0.9 * former_gap;
        } else {
            TRY(take_newton_step(d, &settled));
        }
        const double gap = d->best - d->result->lower_bound;
        if (gap < 0.9 * noted || d->here.width < former_width || d->stride > 1) {
            noted = d->stride > 1 ? INFINITY : gap;
            idle = 0;
        }
    }
    return ERR_NONE;
}

static struct place place_create(const struct descent *d, struct arena *arena)
{
    return (struct place){ARENA_ZEROED(arena, double, d->squares),
                          FIRST_WIDTH,
                          {.gradient = ARENA_NEW(arena, double, d->squares),
                           .sample = ARENA_NEW(arena, struct triplet, d->most_sampled)}};
}

/* A Hessian is better for more triplets, up to about 150 for each unknown, but it should not cost
 * much more than a scan. Early steps make do with some of the anchors while scans are the dearer.
 */
static void choose_sizes(struct descent *d, double unknowns)
{
    const double n = d->program->points->count, scan_flops = 400 * n * n;
    d->most_listed = (int)(4 * unknowns + 500);
    d->shortlist.capacity = 3 * d->most_listed / 2;
    const double affordable = (2e9 + scan_flops) / (unknowns * unknowns);
    d->most_sampled =
        (int)larger(clamp(affordable, 10 * unknowns, 150 * unknowns), d->shortlist.capacity);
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
                        .best = INFINITY,
                        .final_deadline = task->deadline};
    choose_sizes(&d, (double)unknowns);
    *result = (struct descent_result){ARENA_ZEROED(task->arena, double, squares), 0};
    d.here = place_create(&d, task->arena);
    d.trial = place_create(&d, task->arena);

    d.shortlist.triplets =
        ARENA_NEW(task->arena, struct triplet, (size_t)d.shortlist.capacity + d.most_sampled);
    d.proposal.B = ARENA_NEW(task->arena, double, squares);
    d.curvature.H = ARENA_ZEROED(task->arena, double, unknowns *unknowns);
    TRY(arena_status(task->arena));
    outcome->status = STATUS_INACCURATE;
    const enum error_code code = run(&d);
    if (code == ERR_DEADLINE)
        outcome->status = STATUS_TIME_LIMIT;
    return code == ERR_DEADLINE ? ERR_NONE : code;
}
