/* Nearest neighbours among the points. */
#pragma once

#include "core/metric/points.h"

/* The share of points whose nearest other point under L'L is in their group. */
enum error_code neighbours_accuracy(const struct points *points, const struct matrix *L,
                                    const struct task *task, double *accuracy);

/* The same for plain distances. That pass also fills in the points' targets. */
enum error_code neighbours_find(struct points *points, const struct task *task, double *accuracy);
