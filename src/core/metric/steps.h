/* The two ways to propose a better B from a scan at the current one. Both are solved by the
 * interior-point loop. B is a full square. */
#pragma once

#include "core/metric/shortlist.h"

struct proposal {
    double *B;       /* the caller's room */
    double decrease; /* that the model promises */
    double bound;    /* a lower bound on the optimum, or zero */
    int iterations;
};

/* What a step starts from. */
struct station {
    const struct program *program;
    const double *B;
    const struct scan *scan;
    double width;
    double precision; /* no objective needs to be known more closely than this */
    int max_iterations;
};

/* The Hessian of the rounded objective, packed by packed. Only the upper triangle is kept. */
struct curvature {
    double *H;
    double samples;   /* behind it; zero at first */
    double stiffness; /* the factor on H */
};

/* Newton's step within the cone, with the Hessian of the sampled triplets mixed into curvature.
 * It aims at a gradient that is a little positive, so that errors leave it semidefinite. */
enum error_code newton_step(struct station station, struct curvature *curvature,
                            const struct task *task, struct proposal *proposal);

/* The exact optimum if only the listed triplets, which include the whole band, can change
 * sides. Its multipliers are feasible for the whole problem, and so give a bound. */
enum error_code margin_step(struct station station, const struct shortlist *list,
                            const struct task *task, struct proposal *proposal);
