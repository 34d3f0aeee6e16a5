#include "core/qp/spectrum.h"

#include "core/linalg/dense_ldl.h"
#include "core/linalg/product.h"
#include "core/linalg/sparse_ldl.h"
#include "core/linalg/vector.h"

enum { POWER_STEPS = 40 };

/* A pivot of the scaled matrix counts as positive from about here on. */
static const double LEAST_PIVOT = 1e-15;

/* Well above the rounding of a float32 factorisation of a matrix with a unit diagonal. */
static const double FLOAT32_MARGIN = 1e-4;

struct spectrum {
    const struct matrix *P;
    double *scale; /* 1 / sqrt(P_jj), or zero */
    double *diagonal, *v, *product;
    const struct panel_ops *precision;
    double floor;
    struct dense_ldl *dense;
    struct sparse_ldl *sparse;
};

/* The factorisation sees only the variables that P couples to others. */
static enum error_code analyse_sparse(struct spectrum *spectrum, struct known_order known,
                                      const struct task *task)
{
    const struct matrix *P = spectrum->P;
    int *renamed = ARENA_NEW(task->arena, int, P->rows);
    int *order = ARENA_NEW(task->arena, int, P->rows);
    int *start = ARENA_ZEROED(task->arena, int, (size_t)P->rows + 1);
    int *index = ARENA_NEW(task->arena, int, matrix_stored(P) + 1);
    double *values = ARENA_NEW(task->arena, double, matrix_stored(P) + 1);
    TRY(arena_status(task->arena));
    int coupled = 0, count = 0;
    for (int i = 0; i < P->rows; i++)
        renamed[i] = matrix_row(P, i).count > 1 ? coupled++ : -1;
    for (int i = 0; i < P->rows; i++) {
        if (renamed[i] < 0)
            continue;
        for (int k = P->start[i]; k < P->start[i + 1]; k++) {
            index[count] = renamed[P->index[k]];
            values[count] = P->values[k] * spectrum->scale[i] * spectrum->scale[P->index[k]];
            count += P->index[k] != i;
        }
        start[renamed[i] + 1] = count;
    }
    int ordered = 0;
    for (int k = 0; k < known.count; k++)
        if (renamed[known.variables[k]] >= 0)
            order[ordered++] = renamed[known.variables[k]];
    const struct ordering_request request = {ordered == coupled ? order : NULL, 1};
    const struct ldl_plan *plan = NULL;
    TRY(ldl_plan_create(&(struct matrix){coupled, coupled, values, start, index}, request, task,
                        &plan));
    return sparse_ldl_create(plan, task, &spectrum->sparse);
}

enum error_code spectrum_create(const struct matrix *P, struct known_order known,
                                const struct task *task, struct spectrum **spectrum)
{
    struct arena *arena = task->arena;
    const int n = P->rows;
    const struct spectrum created = {.P = P,
                                     .scale = ARENA_NEW(arena, double, n),
                                     .diagonal = ARENA_NEW(arena, double, n),
                                     .v = ARENA_NEW(arena, double, n),
                                     .product = ARENA_NEW(arena, double, n)};
    *spectrum = ARENA_COPY(arena, struct spectrum, &created, 1);
    TRY(arena_status(arena));
    for (int j = 0; j < n; j++) {
        const double entry = matrix_at(P, j, j);
        created.scale[j] = entry > 0 ? 1 / sqrt(entry) : 0;
    }
    return P->start ? analyse_sparse(*spectrum, known, task)
                    : dense_ldl_create(n, &panel_float64, task, &(*spectrum)->dense);
}

VECTORISED static void load_column(const void *context, int j, void *to, double *scratch)
{
    const struct spectrum *spectrum = context;
    const int count = spectrum->P->rows - j;
    const double *row = matrix_row(spectrum->P, j).values + j, *scale = spectrum->scale + j;
    const double own = scale[0];
#pragma omp simd
    for (int i = 0; i < count; i++)
        scratch[i] = row[i] * own * scale[i];
    scratch[0] = 1 - spectrum->floor;
    spectrum->precision->store(count, scratch, NULL, to);
}

static enum error_code factor(struct spectrum *spectrum, const struct panel_ops *precision,
                              double floor, bool *above)
{
    const int n = spectrum->P->rows;
    int repaired = 0;
    spectrum->precision = precision;
    spectrum->floor = floor;
    vector_fill(n, spectrum->sparse ? 1 - floor : LEAST_PIVOT, spectrum->diagonal);
    if (spectrum->sparse) {
        TRY(sparse_ldl_factor(spectrum->sparse, spectrum->diagonal,
                              (struct pivot_signs){n, LEAST_PIVOT, 0}, &repaired));
    } else {
        const struct dense_system system = {n,           precision,           spectrum->diagonal,
                                            load_column, .context = spectrum, .gives_up = true};
        TRY(dense_ldl_factor(spectrum->dense, &system, &repaired));
    }
    *above = repaired == 0;
    return ERR_NONE;
}

enum error_code spectrum_is_above(struct spectrum *spectrum, double floor, bool *above)
{
    return factor(spectrum, &panel_float64, floor, above);
}

enum error_code spectrum_is_plainly_positive(struct spectrum *spectrum, bool *positive)
{
    return factor(spectrum, &panel_float32, FLOAT32_MARGIN, positive);
}

double spectrum_largest(struct spectrum *spectrum)
{
    const int n = spectrum->P->rows;
    double *v = spectrum->v, largest = 1;
    for (int j = 0; j < n; j++)
        v[j] = sin(1.0 + (double)j * j); /* a start with no pattern that P could share */
    for (int step = 0; step < POWER_STEPS; step++) {
        const double length = sqrt(vector_dot(n, v, v));
        if (!(length > 0 && length < INFINITY))
            break;
        for (int j = 0; j < n; j++)
            v[j] *= spectrum->scale[j] / length;
        matrix_multiply_symmetric(spectrum->P, v, spectrum->product);
        largest = larger(vector_dot(n, v, spectrum->product), largest);
        /* The shift by one favours the largest eigenvalue over a negative one of equal size. */
        for (int j = 0; j < n; j++)
            v[j] = spectrum->scale[j] > 0
                       ? spectrum->scale[j] * spectrum->product[j] + v[j] / spectrum->scale[j]
                       : 0;
    }
    return largest;
}
