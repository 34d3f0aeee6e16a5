#include "support/fixture.h"

#include "core/linalg/blas.h"

#include <math.h>
#include <stdlib.h>

int fixture_setup(void **state)
{
    struct fixture *fixture = calloc(1, sizeof *fixture);
    *state = fixture;
    if (!fixture || !blas_setup())
        return -1;
    fixture->budget.limit = (size_t)1 << 31;
    fixture->arena = arena_create(&fixture->budget);
    fixture->task =
        (struct task){.arena = &fixture->arena, .error = &fixture->error, .deadline = INFINITY};
    return 0;
}

int fixture_teardown(void **state)
{
    struct fixture *fixture = *state;
    arena_free(&fixture->arena);
    const size_t leaked = fixture->budget.used;
    free(fixture);
    return leaked ? -1 : 0;
}

void fixture_reseed(struct fixture *fixture, int seed)
{
    arena_free(&fixture->arena);
    fixture->random_state = (uint64_t)seed << 32;
}

/* SplitMix64 (Steele, Lea and Flood, 2014). */
double random_uniform(struct fixture *fixture)
{
    uint64_t bits = fixture->random_state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return ldexp((double)((bits ^ (bits >> 31)) >> 11), -53);
}

double random_normal(struct fixture *fixture)
{
    const double radius = sqrt(-2 * log(1 - random_uniform(fixture)));
    return radius * cos(2 * M_PI * random_uniform(fixture));
}

int random_below(struct fixture *fixture, int limit)
{
    return (int)(random_uniform(fixture) * limit);
}

double *random_normals(struct fixture *fixture, size_t count)
{
    double *values = ARENA_NEW(&fixture->arena, double, count);
    for (size_t k = 0; k < count; k++)
        values[k] = random_normal(fixture);
    return values;
}

void assert_near_at(double got, double want, double tolerance, const char *file, int line)
{
    if (fabs(got - want) <= tolerance)
        return;
    print_error("%.17g is not within %g of %.17g\n", got, tolerance, want);
    _fail(file, line);
}
