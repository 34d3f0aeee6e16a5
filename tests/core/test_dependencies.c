/* Where LAPACK and METIS do not do what a caller would assume. */
#include "core/linalg/dissection.h"
#include "core/linalg/eigen.h"
#include "core/linalg/qr.h"
#include "core/linalg/triplets.h"
#include "core/linalg/vector.h"
#include "support/fixture.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>

/* dgesdd never returns from the first of these matrices. */
static void decompositions_refuse_what_is_not_finite(void **state)
{
    struct fixture *f = *state;
    const double wrong[] = {INFINITY, -INFINITY, NAN};
    struct eigen *eigen = eigen_create(3, &f->arena);
    struct svd *svd = svd_create(3, 3, &f->arena);
    double M[9], U[9], Vt[9], values[3];
    for (int kind = 0; kind < 3; kind++)
        for (int at = 0; at < 9; at++) {
            vector_fill(9, 1, M);
            M[at] = wrong[kind];
            assert_false(svd_decompose(svd, M, U, values, Vt));
            const bool is_read = at % 3 >= at / 3;
            assert_int_equal(eigen_vectors(eigen, M, values), !is_read);
        }
}

static void a_workspace_beyond_32_bits_is_refused(void **state)
{
    struct fixture *f = *state;
    f->budget.limit = SIZE_MAX / 2;
    assert_null(eigen_create(33000, &f->arena));
    assert_null(svd_create(24000, 24000, &f->arena));
    assert_true(f->budget.used < 1 << 22);
}

static void a_triangle_keeps_the_products_of_the_columns(void **state)
{
    struct fixture *f = *state;
    for (int seed = 0; seed < 12; seed++) {
        fixture_reseed(f, seed);
        const size_t rows = 1 + random_below(f, 300), cols = 1 + random_below(f, 200);
        const double *M = random_normals(f, rows * cols);
        double *R = ARENA_COPY(&f->arena, double, M, rows *cols);
        assert_int_equal(qr_reduce((int)rows, (int)cols, R, &f->arena), ERR_NONE);
        for (size_t j = 0; j < cols; j++) {
            const int above = (int)(j < rows ? j + 1 : rows);
            assert_near(vector_dot(above, R + j * rows, R + j / 2 * rows),
                        vector_dot((int)rows, M + j * rows, M + j / 2 * rows), 1e-10);
            assert_true(vector_largest((int)rows - above, R + j * rows + above) == 0);
        }
    }
}

static void on_signal(int number, siginfo_t *about, void *context)
{
    (void)number, (void)about, (void)context;
}

static void dissection_leaves_signals_and_random_numbers_alone(void **state)
{
    enum { RING = 500 };
    struct fixture *f = *state;
    struct triplet_list edges;
    struct matrix ring;
    assert_int_equal(triplet_list_create((size_t)2 * RING, &f->arena, &edges), ERR_NONE);
    for (int i = 0; i < RING; i++) {
        triplet_list_add(&edges, i, (i + 1) % RING, 1);
        triplet_list_add(&edges, (i + 1) % RING, i, 1);
    }
    assert_int_equal(triplet_list_assemble(&edges, RING, RING, &f->arena, &ring), ERR_NONE);
    struct sigaction former, after;
    sigaction(SIGTERM, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO},
              &former);
    srandom(7);
    const long expected = random();
    srandom(7);

    int order[RING], place[RING];
    assert_true(dissection_order(&ring, order, place));
    sigaction(SIGTERM, &former, &after);
    assert_int_equal(after.sa_flags & (SA_SIGINFO | SA_RESETHAND), SA_SIGINFO);
    assert_int_equal(random(), expected);
    for (int k = 0; k < RING; k++)
        assert_int_equal(place[order[k]], k);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(decompositions_refuse_what_is_not_finite),
        FIXTURE_TEST(a_workspace_beyond_32_bits_is_refused),
        FIXTURE_TEST(a_triangle_keeps_the_products_of_the_columns),
        FIXTURE_TEST(dissection_leaves_signals_and_random_numbers_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
