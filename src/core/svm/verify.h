/* The check that every solver's answer goes through. It evaluates the answer's own expansion on
 * the training rows, so it shares no gradient with a solver. */
#pragma once

#include "core/svm/basis.h"
#include "core/svm/dual.h"

struct verdict {
    double levels[2]; /* the intercept that each group of variables calls for */
    double violation; /* LIBSVM's measure (Fan, Chen and Lin, 2005) */
    double objective;
    double primal; /* the objective of the problem that the dual came from */
};

/* A feasible point, and its expansion at each point. */
struct checked {
    double *beta, *f;
    struct verdict verdict;
};

struct verifier {
    const struct dual *dual;
    enum precision precision; /* float32 only for the fits of a cross-validation */
    double tolerance;
    struct task task; /* without the deadline: the last point must be checked too */
    struct checked latest;
    struct checked best; /* any that passes, else the offer with the least primal objective */
    bool offered;
};

/* Starts from dual_start(), which does not count as an offer. */
enum error_code verifier_create(const struct dual *dual, enum precision precision, double tolerance,
                                const struct task *task, struct verifier *verifier);

/* Makes beta feasible in place and checks it. The cost grows with the entries that differ from the
 * latest offer, or with the nonzeros if those are fewer. */
enum error_code verifier_offer(struct verifier *verifier, double *beta);

/* After the dual's bounds and totals have grown by a factor: restarts from the best multiple of the
 * best point, which costs no kernel value. */
void verifier_stretch(struct verifier *verifier, double factor);

static inline bool verifier_passed(const struct verifier *verifier)
{
    return verifier->best.verdict.violation <= verifier->tolerance;
}
