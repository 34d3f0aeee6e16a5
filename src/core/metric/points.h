/* The caller's points, ordered by group, and the objective of a metric on them. */
#pragma once

#include "core/metric/metric.h"

struct points {
    int count, features, groups;
    const int *group_start; /* group g is the points group_start[g] .. group_start[g + 1] */
    const double *X;        /* by rows, centred; a constant column is exactly zero */
    const double *spread;   /* the largest magnitude in each column */
    double triplets;
};

/* Checks the problem, its size included, and copies its points. */
enum error_code points_create(const struct metric_problem *problem, const struct task *task,
                              struct points *points);

/* The objective at a dense A, over every triplet. */
enum error_code points_objective(const struct points *points, double push, const double *A,
                                 struct arena *arena, double *objective);
