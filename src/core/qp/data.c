#include "core/qp/data.h"

#include "core/linalg/vector.h"
#include "core/qp/blocks.h"

#include <stdio.h>

struct qp_multipliers qp_multipliers_create(const struct qp_data *data, struct arena *arena)
{
    double *z = ARENA_ZEROED(arena, double, (size_t)data->rows + 2 * (size_t)data->n);
    if (!z)
        return (struct qp_multipliers){0};
    double *z_lb = z + data->rows;
    return (struct qp_multipliers){z + data->G.rows, z, z_lb, z_lb + data->n};
}

/* A constraint matrix and its right-hand side, with their names. */
struct constraints {
    const struct matrix *M;
    struct vector rhs;
    const char *pointer, *rhs_pointer;
};

static enum error_code check_constraints(struct constraints c, int n, struct error *error)
{
    const char *name = c.pointer + 1, *rhs = c.rhs_pointer + 1;
    const int rows = c.M->rows, cols = c.M->cols;
    if (rows == 0 && c.rhs.size > 0)
        return error_invalid(error, c.pointer, "%s is given without %s. Send both or neither.", rhs,
                             name);
    if (rows > 0 && cols != n && rows == n && cols == c.rhs.size)
        return error_invalid(error, c.pointer,
                             "%s is %d by %d, but q and %s call for %d by %d. It looks sent by "
                             "columns, as cvxopt.matrix reads nested lists: send its transpose, "
                             "with one inner array for each constraint.",
                             name, rows, cols, rhs, cols, rows);
    if (rows > 0 && cols != n)
        return error_invalid(error, c.pointer,
                             "%s has %d columns but q has %d entries. Give %s one column for each "
                             "variable.",
                             name, cols, n, name);
    if (rows != c.rhs.size)
        return error_invalid(
            error, c.rhs_pointer,
            "%s has %d entries but %s has %d rows. Give %s one entry for each row.", rhs,
            c.rhs.size, name, rows, rhs);
    return ERR_NONE;
}

static enum error_code check_sizes(const struct qp_problem *problem, struct error *error)
{
    const struct qp_vectors *v = &problem->vectors;
    const struct matrix *P = &problem->P;
    const int n = v->q.size;
    if (n == 0)
        return error_invalid(error, "/q",
                             "q is required. Give it one entry for each variable, all zero if the "
                             "objective has no linear term.");
    if (P->rows > 0 && (P->rows != n || P->cols != n))
        return error_invalid(error, "/P",
                             "P is %d by %d but q has %d entries. P must be square, with one row "
                             "for each variable.",
                             P->rows, P->cols, n);
    TRY(check_constraints((struct constraints){&problem->G, v->h, "/G", "/h"}, n, error));
    return check_constraints((struct constraints){&problem->A, v->b, "/A", "/b"}, n, error);
}

/* M as its content calls for, or an empty matrix of the given size if M is left out. */
static enum error_code adopt(const struct matrix *M, int rows, int cols, struct arena *arena,
                             struct matrix *out)
{
    if (M->rows > 0)
        return matrix_compact(M, arena, out);
    *out = matrix_of_zeros(rows, cols, arena);
    return arena_status(arena);
}

enum error_code qp_data_create(const struct qp_problem *problem, const struct task *task,
                               struct qp_data *data)
{
    TRY(check_sizes(problem, task->error));
    const int n = problem->vectors.q.size;
    double *unbounded = ARENA_NEW(task->arena, double, 2 * (size_t)n);
    TRY(arena_status(task->arena));
    vector_fill(n, -INFINITY, unbounded);
    vector_fill(n, INFINITY, unbounded + n);
    *data = (struct qp_data){
        .n = n, .lb = unbounded, .ub = unbounded + n, .sent_rows = problem->G.rows};
    struct matrix linear;
    TRY(qp_split_rows(problem, task, data, &linear));
    data->rows = linear.rows + problem->A.rows + data->B.rows;
    TRY(adopt(&problem->P, n, n, task->arena, &data->P));
    TRY(adopt(&linear, 0, n, task->arena, &data->G));
    TRY(adopt(&problem->A, 0, n, task->arena, &data->A));
    TRY(qp_data_change(data, &problem->vectors, "", task->error));
    return qp_take_block_limits(data, task);
}

enum error_code qp_data_change(struct qp_data *data, const struct qp_vectors *changes,
                               const char *prefix, struct error *error)
{
    const struct {
        const char *name, *counted;
        struct vector given;
        int size;
        const double **own;
    } vectors[] = {
        {"q", "variables", changes->q, data->n, &data->q},
        {"h", "rows in G", changes->h, data->sent_rows, &data->h},
        {"b", "rows in A", changes->b, data->A.rows, &data->b},
        {"lb", "variables", changes->lb, data->n, &data->lb},
        {"ub", "variables", changes->ub, data->n, &data->ub},
    };
    for (size_t k = 0; k < sizeof vectors / sizeof *vectors; k++) {
        if (vectors[k].given.size == 0)
            continue;
        if (vectors[k].given.size != vectors[k].size) {
            char pointer[sizeof error->pointer];
            (void)snprintf(pointer, sizeof pointer, "%s/%s", prefix, vectors[k].name);
            return error_invalid(
                error, pointer, "%s has %d entries but there are %d %s. Give it one for each.",
                vectors[k].name, vectors[k].given.size, vectors[k].size, vectors[k].counted);
        }
        *vectors[k].own = vectors[k].given.values;
    }
    return ERR_NONE;
}
