/* Moves towards the proposal, as far as lowers the objective that it was made for. */
#pragma once

#include "core/metric/descent.h"

/* After an overshoot, tries where the tangents on either side of the minimum meet. That finds a
 * kink which the band had missed, so the next Hessian knows of it. */
enum error_code search_smoothed(struct descent *d, double width);

/* Lowers the objective without rounding, and lists the triplets that get in the way. */
enum error_code search_exact(struct descent *d);
