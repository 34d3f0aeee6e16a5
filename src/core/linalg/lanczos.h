/* The least eigenvalue of a symmetric operator, by the Lanczos method. */
#pragma once

/* out = M v */
typedef void symmetric_operator(void *context, const double *v, double *out);

/* An estimate, good to about a hundredth of its own size or of negligible, whichever is larger. It
 * errs low if it has converged, but it may be high if it only seems to have. work has room for
 * three vectors. */
double lanczos_least(int order, symmetric_operator *apply, void *context, double negligible,
                     double *work);
