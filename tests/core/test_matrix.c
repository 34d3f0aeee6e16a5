#include "core/linalg/components.h"
#include "core/linalg/product.h"
#include "core/linalg/select.h"
#include "support/matrices.h"

enum { ROUNDS = 60 };

static struct matrix any_matrix(struct fixture *f, int seed)
{
    fixture_reseed(f, seed);
    const int rows = 1 + random_below(f, 30), cols = 1 + random_below(f, 150);
    const struct matrix M = random_matrix(f, rows, cols, seed % 3 ? 0.05 : 0.9);
    return seed % 2 ? sparse_copy(f, &M) : M;
}

static void triplets_are_sorted_and_summed(void **state)
{
    struct fixture *f = *state;
    const struct triplets entries = {5, (int[]){2, 0, 2, 0, 2}, (int[]){1, 3, 0, 3, 1},
                                     (double[]){1, 2, 3, 4, 5}};
    struct matrix M;
    assert_int_equal(matrix_from_triplets(3, 4, entries, &f->arena, &M), ERR_NONE);
    assert_memory_equal(M.start, ((int[]){0, 1, 1, 3}), 4 * sizeof(int));
    assert_memory_equal(M.index, ((int[]){3, 0, 1}), 3 * sizeof(int));
    assert_memory_equal(M.values, ((double[]){6, 3, 6}), 3 * sizeof(double));
}

static void storage_follows_content_and_keeps_every_entry(void **state)
{
    struct fixture *f = *state;
    for (int seed = 0; seed < ROUNDS; seed++) {
        const struct matrix M = any_matrix(f, seed);
        struct matrix compact, transposed;
        assert_int_equal(matrix_compact(&M, &f->arena, &compact), ERR_NONE);
        assert_int_equal(matrix_transpose(&M, &f->arena, &transposed), ERR_NONE);
        int nonzeros = 0;
        for (int i = 0; i < M.rows; i++)
            for (int j = 0; j < M.cols; j++) {
                nonzeros += matrix_at(&M, i, j) != 0;
                assert_near(matrix_at(&compact, i, j), matrix_at(&M, i, j), 0);
                assert_near(matrix_at(&transposed, j, i), matrix_at(&M, i, j), 0);
            }
        const bool dense = nonzeros > MATRIX_DENSE_SHARE * M.rows * M.cols;
        assert_int_equal(matrix_stored(&compact), dense ? M.rows * M.cols : nonzeros);
    }
}

static void assert_product(const struct matrix *M, bool transposed, const double *x,
                           const double *got)
{
    for (int i = 0; i < (transposed ? M->cols : M->rows); i++) {
        double want = 0;
        for (int k = 0; k < (transposed ? M->rows : M->cols); k++)
            want += (transposed ? matrix_at(M, k, i) : matrix_at(M, i, k)) * x[k];
        assert_near(got[i], want, 1e-11);
    }
}

static void products_match_their_definition(void **state)
{
    struct fixture *f = *state;
    for (int seed = 0; seed < ROUNDS; seed++) {
        const struct matrix M = any_matrix(f, seed), gram = gram_of(f, &M);
        const struct matrix S = seed % 2 ? sparse_copy(f, &gram) : gram;
        const double *x = random_normals(f, M.cols), *y = random_normals(f, M.rows);
        double *Mx = random_normals(f, M.rows), *Mty = random_normals(f, M.cols);
        matrix_multiply_both(&M, x, y, Mx, Mty);
        assert_product(&M, false, x, Mx);
        assert_product(&M, true, y, Mty);
        matrix_multiply_symmetric(&S, x, Mty);
        assert_product(&S, false, x, Mty);
    }
}

static void a_selection_spans_two_matrices(void **state)
{
    struct fixture *f = *state;
    const struct matrix top = {2, 3, .values = (double[]){1, 2, 3, 4, 5, 6}};
    const struct matrix bottom = {1, 3, (double[]){7, 9}, (int[]){0, 2}, (int[]){0, 2}};
    struct matrix part;
    const struct selection selection = {&top, &bottom, 2, 2, (int[]){1, 2}, (int[]){1, 2}};
    assert_int_equal(matrix_select(selection, &f->arena, &part), ERR_NONE);
    assert_memory_equal(part.values, ((double[]){5, 6, 0, 9}), 4 * sizeof(double));
}

static void rows_tie_columns_into_components(void **state)
{
    struct fixture *f = *state;
    const struct matrix M = {3, 5,
                             .values = (double[]){0, 1, 0, 0, 1, 0, 0, 0, 1, 0, 1, 0, 0, 0, 1}};
    struct components components;
    int label[8];
    assert_int_equal(components_create(5, &f->arena, &components), ERR_NONE);
    components_join(&components, &M);
    components_label(&components, &M, label);
    assert_int_equal(components.count, 3);
    assert_memory_equal(label, ((int[]){0, 0, 1, 2, 0, 0, 2, 0}), sizeof label);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(triplets_are_sorted_and_summed),
        FIXTURE_TEST(storage_follows_content_and_keeps_every_entry),
        FIXTURE_TEST(products_match_their_definition),
        FIXTURE_TEST(a_selection_spans_two_matrices),
        FIXTURE_TEST(rows_tie_columns_into_components),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
