#include "core/qp/conflict.h"

#include "core/linalg/select.h"
#include "core/linalg/vector.h"

/* The filter solves a program for each constraint, so it is run on conflicts up to this size. */
enum { MOST_FILTERED = 64 };

/* Constraints are numbered as their multipliers lie in memory: rows, then lb, then ub. */
static int constraint_count(const struct qp_data *data)
{
    return data->rows + 2 * data->n;
}

static int list_support(const struct qp_data *data, const double *multipliers, int *support)
{
    int size = 0;
    const int linear = qp_linear_rows(data);
    for (int r = 0; r < linear; r++)
        if (multipliers[r] != 0)
            support[size++] = r;
    for (int b = 0; b < data->block_count; b++)
        if (vector_largest(data->blocks[b].size, multipliers + linear + data->blocks[b].first) > 0)
            support[size++] = linear + data->blocks[b].first;
    for (int c = data->rows; c < constraint_count(data); c++)
        if (multipliers[c] != 0)
            support[size++] = c;
    return size;
}

/* The constraints that a certificate uses, less one, on the variables that they involve. */
struct subset {
    struct qp_data data;
    int *rows, *variables;
    double *units;
};

static void choose_subset(const struct qp_data *data, const double *used, int left_out,
                          bool *involved, struct subset *subset)
{
    for (int r = 0; r < data->rows; r++) {
        const struct row row = qp_row(data, r);
        if (used[r] == 0 || r == left_out)
            continue;
        subset->rows[subset->data.rows++] = r;
        subset->data.G.rows += r < data->G.rows;
        for (int k = 0; k < row.count; k++)
            involved[row_column(row, k)] |= row.values[k] != 0;
    }
    for (int j = 0; j < data->n; j++)
        if (involved[j])
            subset->variables[subset->data.n++] = j;
}

static enum error_code create_subset(const struct qp_data *data, const double *units,
                                     const double *used, int left_out, struct arena *arena,
                                     struct subset *subset)
{
    *subset = (struct subset){.rows = ARENA_NEW(arena, int, data->rows),
                              .variables = ARENA_NEW(arena, int, data->n)};
    bool *involved = ARENA_ZEROED(arena, bool, data->n);
    TRY(arena_status(arena));
    choose_subset(data, used, left_out, involved, subset);
    struct qp_data *part = &subset->data;
    const int n = part->n, m = part->G.rows;
    double *lb = ARENA_NEW(arena, double, n), *ub = ARENA_NEW(arena, double, n);
    double *rhs = ARENA_NEW(arena, double, part->rows);
    subset->units = ARENA_NEW(arena, double, (size_t)n + part->rows);
    TRY(matrix_select((struct selection){&data->G, &data->A, m, n, subset->rows, subset->variables},
                      arena, &part->G));
    TRY(matrix_select((struct selection){&data->G, &data->A, part->rows - m, n, subset->rows + m,
                                         subset->variables},
                      arena, &part->A));
    for (int k = 0; k < n; k++) {
        const int j = subset->variables[k], lower = data->rows + j, upper = lower + data->n;
        lb[k] = used[lower] != 0 && lower != left_out ? data->lb[j] : -INFINITY;
        ub[k] = used[upper] != 0 && upper != left_out ? data->ub[j] : INFINITY;
        subset->units[k] = units[j];
    }
    for (int i = 0; i < part->rows; i++) {
        rhs[i] = qp_row_upper(data, subset->rows[i]);
        subset->units[n + i] = units[data->n + subset->rows[i]];
    }
    part->h = rhs;
    part->b = rhs + m;
    part->lb = lb;
    part->ub = ub;
    return ERR_NONE;
}

/* Replaces the certificate if the other constraints that it uses clash without one of them. */
static enum error_code try_without(const struct qp_data *data, const struct qp_options *options,
                                   const double *units, int left_out, const struct task *task,
                                   struct qp_multipliers certificate)
{
    struct subset subset;
    struct qp_feasibility found;
    int budget = QP_DEFAULT_MAX_ITERATIONS;
    TRY(create_subset(data, units, certificate.z, left_out, task->arena, &subset));
    if (subset.data.rows == 0)
        return ERR_NONE;
    TRY(qp_decide_feasibility(&subset.data, options, subset.units,
                              (struct qp_effort){task, &budget}, &found));
    if (found.verdict != QP_INFEASIBLE)
        return ERR_NONE;
    vector_fill(constraint_count(data), 0, certificate.z);
    for (int i = 0; i < subset.data.rows; i++)
        certificate.z[subset.rows[i]] = found.certificate.z[i];
    for (int k = 0; k < subset.data.n; k++) {
        certificate.z_lb[subset.variables[k]] = found.certificate.z_lb[k];
        certificate.z_ub[subset.variables[k]] = found.certificate.z_ub[k];
    }
    return ERR_NONE;
}

static struct qp_constraint name_constraint(const struct qp_data *data, int c)
{
    if (c < data->G.rows)
        return (struct qp_constraint){QP_ROW_OF_G, c};
    if (c < qp_linear_rows(data))
        return (struct qp_constraint){QP_ROW_OF_A, c - data->G.rows};
    if (c < data->rows)
        return (struct qp_constraint){QP_ROW_OF_G, data->rows_read[c - qp_linear_rows(data)]};
    c -= data->rows;
    return c < data->n ? (struct qp_constraint){QP_LOWER_BOUND, c}
                       : (struct qp_constraint){QP_UPPER_BOUND, c - data->n};
}

enum error_code qp_find_conflict(const struct qp_data *data, const struct qp_options *options,
                                 const double *units, const struct task *task,
                                 struct qp_result *result)
{
    const struct qp_multipliers certificate = result->certificate;
    int *support = ARENA_NEW(task->arena, int, constraint_count(data));
    TRY(arena_status(task->arena));
    const int size = list_support(data, certificate.z, support);
    const bool filtered = size <= MOST_FILTERED &&
                          vector_largest(data->B.rows, certificate.z + qp_linear_rows(data)) == 0;
    for (int k = 0; k < size && filtered && !task_poll(task); k++) {
        if (certificate.z[support[k]] == 0)
            continue;
        struct arena scratch = arena_child(task->arena);
        const struct task in_scratch = task_in(task, &scratch);
        const enum error_code code =
            try_without(data, options, units, support[k], &in_scratch, certificate);
        arena_free(&scratch);
        TRY(code == ERR_DEADLINE ? ERR_NONE : code);
    }
    result->conflict_size = list_support(data, certificate.z, support);
    result->conflict = ARENA_NEW(task->arena, struct qp_constraint, result->conflict_size);
    TRY(arena_status(task->arena));
    for (int k = 0; k < result->conflict_size; k++)
        result->conflict[k] = name_constraint(data, support[k]);
    return ERR_NONE;
}
