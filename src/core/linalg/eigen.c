#include "core/linalg/eigen.h"

#include "core/base/simd.h"
#include "core/linalg/vector.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>

struct eigen {
    int order;
    int work_size, index_size;
    double *work;
    int *indices;
};

struct svd {
    int rows, cols;
    int work_size;
    double *work;
    int *indices;
};

struct eigen *eigen_create(int order, struct arena *arena)
{
    /* What dsyevd documents, and room for its blocked reduction. */
    const size_t work_size = 1 + (size_t)order * (70 + 2 * (size_t)order);
    const size_t index_size = 3 + 5 * (size_t)order;
    const struct eigen eigen = {
        .order = order,
        .work_size = (int)work_size,
        .index_size = (int)index_size,
        .work = ARENA_NEW(arena, double, int_count(work_size)),
        .indices = ARENA_NEW(arena, int, index_size),
    };
    return eigen.work && eigen.indices ? ARENA_COPY(arena, struct eigen, &eigen, 1) : NULL;
}

static bool decompose(struct eigen *eigen, char job, double *M, double *values)
{
    const size_t order = eigen->order;
    for (size_t j = 0; j < order; j++)
        if (!vector_is_finite((int)(order - j), M + j * order + j))
            return false;
    return LAPACKE_dsyevd_work(LAPACK_COL_MAJOR, job, 'L', eigen->order, M,
                               larger_int(eigen->order, 1), values, eigen->work, eigen->work_size,
                               eigen->indices, eigen->index_size) == 0;
}

bool eigen_values(struct eigen *eigen, double *M, double *values)
{
    return decompose(eigen, 'N', M, values);
}

bool eigen_vectors(struct eigen *eigen, double *M, double *values)
{
    return decompose(eigen, 'V', M, values);
}

bool eigen_project(struct eigen *eigen, double least, double *M, double *values, double *out)
{
    const int order = eigen->order, stride = larger_int(order, 1);
    if (!eigen_vectors(eigen, M, values))
        return false;
    for (int j = 0; j < order; j++)
        vector_scale(order, sqrt(larger(values[j], least)), M + (size_t)j * order);
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, order, order, 1, M, stride, 0, out,
                stride);
    return true;
}

struct svd *svd_create(int rows, int cols, struct arena *arena)
{
    /* What dgesdd documents, and room for its blocked reductions. */
    const size_t least = smaller_int(rows, cols);
    const size_t work_size = 1 + least * (7 + 4 * least) + 32 * ((size_t)rows + cols);
    const struct svd svd = {
        .rows = rows,
        .cols = cols,
        .work_size = (int)work_size,
        .work = ARENA_NEW(arena, double, int_count(work_size)),
        .indices = ARENA_NEW(arena, int, 8 * least),
    };
    return svd.work && svd.indices ? ARENA_COPY(arena, struct svd, &svd, 1) : NULL;
}

bool svd_decompose(struct svd *svd, double *M, double *U, double *values, double *Vt)
{
    const int least = smaller_int(svd->rows, svd->cols);
    for (size_t j = 0; j < (size_t)svd->cols; j++)
        if (!vector_is_finite(svd->rows, M + j * svd->rows))
            return false;
    return least == 0 ||
           LAPACKE_dgesdd_work(LAPACK_COL_MAJOR, 'S', svd->rows, svd->cols, M, svd->rows, values, U,
                               svd->rows, Vt, least, svd->work, svd->work_size, svd->indices) == 0;
}
