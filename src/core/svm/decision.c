#include "core/svm/decision.h"

#include "core/base/simd.h"
#include "core/linalg/product.h"
#include "core/svm/expansion.h"
#include "core/svm/training.h"

#include <cblas.h>

/* A block of kernel values is at least this wide, so that BLAS has something to sum. */
enum { PREDICTION_POINTS = 256 };

static int *counting(int first, int count, struct arena *arena)
{
    int *numbers = ARENA_NEW(arena, int, count);
    for (int k = 0; numbers && k < count; k++)
        numbers[k] = first + k;
    return numbers;
}

static enum error_code sum_weights(struct svm_predictor *predictor, struct arena *arena)
{
    const struct svm_model *model = &predictor->model;
    const int pairs = pair_count(model->class_count), *start = predictor->class_start;
    double *weights = ARENA_NEW(arena, double, (size_t)pairs * model->features);
    struct expansion expansion = {0, ARENA_NEW(arena, int, model->support_count),
                                  ARENA_NEW(arena, double, model->support_count)};
    TRY(arena_status(arena));
    for (int m = 0; m < pairs; m++) {
        const struct pair pair = pair_at(model->class_count, m);
        const int members[2] = {pair.first, pair.second}, others[2] = {pair.second - 1, pair.first};
        expansion.count = 0;
        for (int side = 0; side < 2; side++)
            for (int k = start[members[side]]; k < start[members[side] + 1]; k++) {
                expansion.rows[expansion.count] = k;
                expansion.coefficients[expansion.count++] =
                    matrix_at(&model->dual_coef, others[side], k);
            }
        TRY(expansion_weights(&model->support_vectors, expansion, arena,
                              weights + (size_t)m * model->features));
    }
    predictor->weights = (struct matrix){pairs, model->features, .values = weights};
    return ERR_NONE;
}

enum error_code svm_predictor_create(const struct svm_model *model, struct arena *arena,
                                     const struct svm_predictor **out)
{
    const int groups = larger_int(model->class_count, 1), count = model->support_count;
    struct svm_predictor *predictor = ARENA_ZEROED(arena, struct svm_predictor, 1);
    int *start = ARENA_ZEROED(arena, int, (size_t)groups + 2);
    const int *rows =
        model->kernel.kind == SVM_PRECOMPUTED ? model->support : counting(0, count, arena);
    TRY(arena_status(arena));
    for (int c = 0; c <= groups; c++)
        start[c + 1] = c < model->class_count ? start[c] + model->support_counts[c] : count;
    *predictor = (struct svm_predictor){.model = *model, .class_start = start};
    predictor->model.support_vectors.cols = model->features;
    *out = predictor;
    if (count == 0)
        return ERR_NONE;
    TRY(matrix_to_dense(&model->dual_coef, arena, &predictor->model.dual_coef));
    /* Very wide data with many classes takes less room as support vectors than as weights. */
    const double weights = (double)pair_count(model->class_count) * model->features;
    if (model->kernel.kind == SVM_LINEAR &&
        weights <= 16.0 * ((double)matrix_stored(&model->support_vectors) + model->features))
        return sum_weights(predictor, arena);
    TRY(samples_create(&predictor->model.support_vectors, &model->kernel, false, arena,
                       &predictor->samples));
    return basis_create(&predictor->samples, FLOAT64, count, rows, arena, &predictor->basis);
}

int decision_batch(const struct svm_predictor *predictor)
{
    enum { MOST_SUMS = 1 << 18 };
    const int classes = larger_int(predictor->model.class_count, 1);
    const int rows = predictor->samples.layout == LAYOUT_ROWS ? 384 : 128;
    return larger_int(smaller_int(rows, MOST_SUMS / (classes * classes)), 1);
}

/* Each kernel value serves every pair that its support vector is in: sums has, for each probe and
 * class, the class's share of its decision against each other class. */
static void add_block(const struct svm_predictor *predictor, struct block block, double *sums)
{
    const struct matrix *coefficients = &predictor->model.dual_coef;
    const int groups = larger_int(predictor->model.class_count, 1), others = coefficients->rows;
    for (int c = 0; c < groups; c++) {
        const int first = larger_int(predictor->class_start[c], block.first_point);
        const int count =
            smaller_int(predictor->class_start[c + 1], block.first_point + block.points) - first;
        if (count <= 0)
            continue;
        const double *values = (const double *)block.out + (first - block.first_point);
        double *to = sums + ((size_t)block.first_probe * groups + c) * others;
        if (others == 1)
            cblas_dgemv(CblasColMajor, CblasTrans, count, block.probes, 1, values,
                        (int)block.stride, coefficients->values + first, 1, 1, to, groups);
        else
            cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, others, block.probes, count, 1,
                        coefficients->values + first, coefficients->cols, values, (int)block.stride,
                        1, to, groups * others);
    }
}

static enum error_code sum_by_class(const struct svm_predictor *predictor, const struct matrix *X,
                                    int first, int count, struct arena *scratch, double *sums)
{
    const struct basis *basis = &predictor->basis;
    struct block size = basis_block_size(basis);
    struct packed probes;
    if (size.points < PREDICTION_POINTS)
        size.stride = size.points =
            smaller_int(PREDICTION_POINTS, basis_padded(basis->points.count));
    size.probes = smaller_int(size.probes, count);
    size.out = ARENA_NEW(scratch, double, size.probes *size.stride);
    const int *rows = counting(first, count, scratch);
    TRY(arena_status(scratch));
    TRY(probes_create(basis, X, count, rows, scratch, &probes));
    for (struct block block = size; block.first_point < basis->points.count;
         block.first_point += size.points) {
        block.points = smaller_int(size.points, basis->points.count - block.first_point);
        for (block.first_probe = 0; block.first_probe < count; block.first_probe += size.probes) {
            block.probes = smaller_int(size.probes, count - block.first_probe);
            basis_evaluate(basis, &probes, block);
            add_block(predictor, block, sums);
        }
    }
    return ERR_NONE;
}

enum error_code decide_rows(const struct svm_predictor *predictor, const struct matrix *X,
                            int first, int count, struct arena *scratch, double *values)
{
    const struct svm_model *model = &predictor->model;
    const size_t groups = larger_int(model->class_count, 1),
                 others = larger_int(model->class_count - 1, 1);
    const size_t pairs = model->intercept.size;
    for (int i = 0; i < count; i++)
        for (size_t m = 0; m < pairs; m++)
            values[i * pairs + m] =
                model->intercept.values[m] +
                (predictor->weights.rows ? row_dot(matrix_row(X, first + i),
                                                   matrix_row(&predictor->weights, (int)m).values)
                                         : 0);
    if (!predictor->basis.samples)
        return ERR_NONE;
    double *sums = ARENA_ZEROED(scratch, double, count *groups *others);
    TRY(arena_status(scratch));
    TRY(sum_by_class(predictor, X, first, count, scratch, sums));
    for (int row = 0; row < count; row++, sums += groups * others) {
        if (groups == 1)
            *values++ += sums[0];
        for (size_t i = 0; i < groups; i++)
            for (size_t j = i + 1; j < groups; j++)
                *values++ += sums[i * others + j - 1] + sums[j * others + i];
    }
    return ERR_NONE;
}
