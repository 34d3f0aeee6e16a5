/* What the core's tests share: CMocka, a fresh task for each test, and seeded random numbers. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/base/task.h"

struct fixture {
    struct memory_budget budget;
    struct arena arena;
    struct error error;
    struct task task;
    uint64_t random_state;
};

int fixture_setup(void **state);
int fixture_teardown(void **state); /* fails if memory is still charged to the budget */

/* A test whose *state is a struct fixture. */
#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)

/* Frees the arena and restarts the random numbers, for one round of a property test. */
void fixture_reseed(struct fixture *fixture, int seed);

double random_uniform(struct fixture *fixture); /* in [0, 1) */
double random_normal(struct fixture *fixture);
int random_below(struct fixture *fixture, int limit);
double *random_normals(struct fixture *fixture, size_t count);

#define assert_near(got, want, tolerance) assert_near_at(got, want, tolerance, __FILE__, __LINE__)
void assert_near_at(double got, double want, double tolerance, const char *file, int line);
