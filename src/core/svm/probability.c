#include "core/svm/probability.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"

#include <lapacke.h>
#include <math.h>

/* No pair is ever certain, which keeps the coupling well posed. */
static const double LEAST_PROBABILITY = 1e-7;
enum { MOST_NEWTON_STEPS = 100, MOST_HALVINGS = 34 };

double sigmoid_at(struct sigmoid sigmoid, double f)
{
    return 1 / (1 + exp(sigmoid.a * f + sigmoid.b));
}

struct calibration {
    int count, positives;
    const double *values, *weights;
    double targets[2]; /* a little short of 0 and 1, so that separable values have a fit */
};

struct loss {
    double value, da, db, daa, dab, dbb;
};

static struct loss cross_entropy(const struct calibration *c, struct sigmoid s)
{
    struct loss loss = {.daa = 1e-12, .dbb = 1e-12};
    for (int i = 0; i < c->count; i++) {
        const double f = c->values[i], t = s.a * f + s.b, target = c->targets[i < c->positives];
        const double p = sigmoid_at(s, f), slope = c->weights[i] * (target - p),
                     bend = c->weights[i] * p * (1 - p);
        loss.value += c->weights[i] * (target * t + larger(-t, 0) + log1p(exp(-fabs(t))));
        loss.da += f * slope;
        loss.db += slope;
        loss.daa += f * f * bend;
        loss.dab += f * bend;
        loss.dbb += bend;
    }
    return loss;
}

struct sigmoid sigmoid_fit(int count, int positives, const double *values, const double *weights)
{
    const double above = vector_total(positives, weights),
                 below = vector_total(count - positives, weights + positives);
    const struct calibration c = {
        count, positives, values, weights, {1 / (below + 2), (above + 1) / (above + 2)}};
    struct sigmoid s = {0, log((below + 1) / (above + 1))};
    struct loss loss = cross_entropy(&c, s);
    for (int step = 0; step < MOST_NEWTON_STEPS && larger(fabs(loss.da), fabs(loss.db)) > 1e-5;
         step++) {
        const double determinant = loss.daa * loss.dbb - loss.dab * loss.dab;
        const struct sigmoid towards = {(loss.dab * loss.db - loss.dbb * loss.da) / determinant,
                                        (loss.dab * loss.da - loss.daa * loss.db) / determinant};
        const double descent = 1e-4 * (loss.da * towards.a + loss.db * towards.b);
        int halvings = 0;
        for (; halvings < MOST_HALVINGS; halvings++) {
            const double length = ldexp(1, -halvings);
            const struct sigmoid tried = {s.a + length * towards.a, s.b + length * towards.b};
            const struct loss there = cross_entropy(&c, tried);
            if (there.value < loss.value + length * descent) {
                s = tried;
                loss = there;
                break;
            }
        }
        if (halvings == MOST_HALVINGS)
            break;
    }
    return s;
}

/* Minimises p'Qp = the sum over pairs of (r_ji p_i - r_ij p_j)^2 with p summing to one. Adding one
 * to every entry of Q changes that by a constant and makes Q definite, so p is Q^-1 1, normalised.
 */
void couple_pairwise(int classes, const double *pairwise, double *work, double *probabilities)
{
    const size_t k = classes;
    vector_fill(classes * classes, 1, work);
    vector_fill(classes, 1, probabilities);
    for (size_t i = 0; i < k; i++)
        for (size_t j = i + 1; j < k; j++) {
            const double r = clamp(*pairwise++, LEAST_PROBABILITY, 1 - LEAST_PROBABILITY);
            work[i * k + i] += (1 - r) * (1 - r);
            work[j * k + j] += r * r;
            work[i * k + j] -= r * (1 - r);
        }
    /* It cannot fail: clamp() leaves no NaN, and no pair is certain. */
    (void)LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', classes, 1, work, classes, probabilities,
                             classes);
    for (int i = 0; i < classes; i++)
        probabilities[i] = larger(probabilities[i], 0);
    vector_scale(classes, 1 / vector_total(classes, probabilities), probabilities);
}
