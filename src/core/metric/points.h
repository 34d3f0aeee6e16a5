/* The caller's points, ordered by group. */
#pragma once

#include "core/metric/metric.h"

struct points {
    int count, features, groups;
    const int *group_start; /* group g is the points group_start[g] .. group_start[g + 1] */
    const int *group;       /* of each point */
    const double *given;    /* by rows, as they were sent */
    const double *X;        /* the same, centred; a constant column is exactly zero */
    const double *spread;   /* the largest magnitude in each column of X */
    const double *size;     /* and of given, which sets its rounding error */
    int neighbors;          /* as in the problem */
    int *targets;           /* with neighbors: that many places for each point */
    double pairs, triplets;
};

/* Checks the problem and copies its points. The targets are yet to be found. */
enum error_code points_create(const struct metric_problem *problem, const struct task *task,
                              struct points *points);

static inline int target_count(const struct points *points, int group)
{
    const int size = points->group_start[group + 1] - points->group_start[group];
    return !points->neighbors ? size : points->neighbors < size ? points->neighbors : size - 1;
}

/* The k-th target of point i. */
static inline int target_of(const struct points *points, int i, int k)
{
    return points->neighbors ? points->targets[(size_t)i * points->neighbors + k]
                             : points->group_start[points->group[i]] + k;
}
