/* Random quadratic programs with a known answer. Entries are small integers, so rank deficiency,
 * repeated rows and degeneracy are exact until the problem is put in other units. */
#pragma once

#include "core/qp/qp.h"
#include "support/fixture.h"

struct planted {
    int n, m, p; /* variables, rows of G, rows of A */
    double *P, *G, *A, *q, *h, *b, *lb, *ub;
    double *x; /* feasible, and optimal in plant_optimum() */
    double objective;
};

/* Units: a problem in them has x / variable, rows times row, and its objective times objective. */
struct units {
    double *variable, *row, objective;
};

struct planted plant_optimum(struct fixture *fixture, int most_variables);
struct planted plant_infeasibility(struct fixture *fixture, int most_variables, bool with_ray);
struct planted plant_ray(struct fixture *fixture, int most_variables);

/* Each unit is between 10^-decades and 10^decades. */
struct units random_units(struct fixture *fixture, const struct planted *t, double decades);
struct planted in_units(struct fixture *fixture, const struct planted *t, struct units u);

struct qp_problem planted_problem(const struct planted *t);

/* Solves with the default options, and fails the test on an error. */
struct qp_result solve_problem(struct fixture *fixture, const struct qp_problem *problem);

double planted_objective(const struct planted *t, const double *x);

/* The largest amount by which x breaks a constraint. */
double planted_violation(const struct planted *t, const double *x);
