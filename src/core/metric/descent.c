#include "core/metric/descent.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"

#include <math.h>

enum { PASSES_TO_FINISH = 3 };

double descent_allowed_gap(const struct descent *d)
{
    return d->options->tolerance * larger(1, smaller(d->best, d->here.scan.value));
}

double descent_exact_value(const struct descent *d, const struct place *place)
{
    const struct scan *scan = &place->scan;
    double rounding = 0;
    for (int t = 0; t < scan->sampled && scan->sampled == scan->in_band; t++)
        rounding += pow(place->width / 2 - fabs(scan->sample[t].u), 2) / (2 * place->width);
    return scan->value - d->program->push * rounding;
}

double descent_rounding(const struct descent *d, const struct place *place)
{
    return smaller(d->program->push * place->scan.in_band * place->width / 12, place->scan.value);
}

enum error_code descent_survey(struct descent *d, struct place *place)
{
    const struct program *p = d->program;
    const struct scan_request request = {
        p->points,      {p->points->count, p->order, p->Y, place->B, false},
        p->spot,        p->push,
        place->width,   d->stride,
        d->most_sampled};
    const double began = clock_seconds();
    TRY(scan_triplets(&request, &d->task, &place->scan));
    d->task.deadline =
        larger(d->final_deadline - PASSES_TO_FINISH * d->stride * (clock_seconds() - began) / 2,
               d->halfway);
    const double value = descent_exact_value(d, place);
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

bool descent_is_done(const struct descent *d)
{
    return d->stride == 1 && d->best - d->result->lower_bound <= GOAL * descent_allowed_gap(d);
}

void descent_accept_trial(struct descent *d)
{
    const struct place left = d->here;
    d->here = d->trial;
    d->trial = left;
}
