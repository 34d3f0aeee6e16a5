/* Minimises x'Px/2 + q'x over the unit simplex, and then again with another q.
 *
 *     cc example.c $(pkg-config --cflags --libs convexd) */
#include <convexd.h>
#include <stdio.h>

static bool solve(const struct convexd_plan *plan, const struct convexd_vectors *changes,
                  struct convexd_error *error)
{
    const struct convexd_solution *solution = convexd_solve_plan(plan, changes, NULL, error);
    if (!solution)
        return false;
    if (solution->outcome.status == CONVEXD_OPTIMAL)
        printf("x = (%g, %g), objective %g\n", solution->x[0], solution->x[1], solution->objective);
    else
        printf("no optimum: status %d\n", solution->outcome.status);
    convexd_free(solution);
    return true;
}

int main(void)
{
    const double P[] = {4, 1, 1, 2}, q[] = {1, 1}, A[] = {1, 1}, b[] = {1}, lb[] = {0, 0};
    const double other_q[] = {3, 0};
    const struct convexd_problem problem = {.variables = 2,
                                            .P = {.rows = 2, .cols = 2, .values = P},
                                            .A = {.rows = 1, .cols = 2, .values = A},
                                            .vectors = {.q = q, .b = b, .lb = lb}};
    struct convexd_error error;
    const struct convexd_plan *plan = convexd_prepare(&problem, NULL, &error);
    const bool solved = plan && solve(plan, NULL, &error) &&
                        solve(plan, &(struct convexd_vectors){.q = other_q}, &error);
    if (!solved)
        (void)fprintf(stderr, "%s\n", error.message);
    convexd_free(plan);
    return !solved;
}
