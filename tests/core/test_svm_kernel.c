/* Every layout and precision of kernel values, against the definition. */
#include "core/svm/expansion.h"
#include "core/svm/gram.h"
#include "support/matrices.h"

#include <math.h>

static double by_definition(const struct svm_kernel *kernel, const struct matrix *X, int i, int j)
{
    double product = 0, distance = 0;
    for (int a = 0; a < X->cols; a++) {
        product += matrix_at(X, i, a) * matrix_at(X, j, a);
        distance += pow(matrix_at(X, i, a) - matrix_at(X, j, a), 2);
    }
    const double inner = kernel->gamma * product + kernel->coef0;
    const double values[] = {exp(-kernel->gamma * distance), product, pow(inner, kernel->degree),
                             tanh(inner)};
    return values[kernel->kind];
}

static void assert_expansion(struct fixture *f, const struct samples *samples,
                             const struct matrix *X, enum precision precision, double tolerance)
{
    enum { TERMS = 37 };
    const int count = X->rows / 2;
    int *rows = ARENA_NEW(&f->arena, int, count + TERMS);
    for (int k = 0; k < count + TERMS; k++)
        rows[k] = random_below(f, X->rows);
    const struct expansion expansion = {TERMS, rows + count, random_normals(f, TERMS)};
    double *sums = ARENA_ZEROED(&f->arena, double, count);
    struct basis basis;
    assert_int_equal(basis_create(samples, precision, count, rows, &f->arena, &basis), ERR_NONE);
    assert_int_equal(expansion_add(&basis, expansion, &f->task, sums), ERR_NONE);
    for (int p = 0; p < count; p++) {
        double want = 0, size = 1;
        for (int k = 0; k < TERMS; k++) {
            const double term = expansion.coefficients[k] *
                                by_definition(&samples->kernel, X, rows[p], expansion.rows[k]);
            want += term;
            size += fabs(term);
        }
        assert_near(sums[p], want, tolerance * size);
    }
}

static void every_layout_gives_every_kernel(void **state)
{
    struct fixture *f = *state;
    const struct {
        int features;
        double density;
    } shapes[] = {{3, 1}, {70, 1}, {60, 0.1}, {400, 0.005}};
    unsigned layouts = 0;
    for (int seed = 0; seed < 16; seed++) {
        fixture_reseed(f, seed);
        const struct matrix X = random_matrix(f, 2 + random_below(f, 400),
                                              shapes[seed / 4].features, shapes[seed / 4].density);
        const struct svm_kernel kernel = {seed % 4, 1 / (X.cols * shapes[seed / 4].density), 0.5,
                                          1 + seed / 4};
        struct samples samples;
        assert_int_equal(samples_create(&X, &kernel, false, &f->arena, &samples), ERR_NONE);
        layouts |= 1U << samples.layout;
        assert_expansion(f, &samples, &X, FLOAT64, 1e-12);
        assert_expansion(f, &samples, &X, FLOAT32, 1e-5);
    }
    assert_int_equal(layouts, (1U << LAYOUT_GIVEN) - 1);
}

static void the_cache_is_made_only_if_it_pays_and_fits(void **state)
{
    struct fixture *f = *state;
    const struct matrix X = random_matrix(f, 600, 200, 1);
    const struct svm_kernel kernel = {SVM_RBF, 0.005, 0, 0};
    struct samples samples;
    assert_int_equal(samples_create(&X, &kernel, false, &f->arena, &samples), ERR_NONE);
    assert_int_equal(gram_share(&samples, 1e3, &f->task), ERR_NONE);
    assert_null(samples.shared);
    f->budget.limit = f->budget.used + (1 << 20);
    assert_int_equal(gram_share(&samples, 1e9, &f->task), ERR_NONE);
    assert_null(samples.shared);
    f->budget.limit = 1 << 30;
    assert_int_equal(gram_share(&samples, 1e9, &f->task), ERR_NONE);
    assert_non_null(samples.shared);
    samples.kernel.gamma = 0.01;
    assert_expansion(f, &samples, &X, FLOAT32, 1e-5);
}

/* Two bursts a year apart: centring cannot save |x|^2 + |z|^2 - 2 x'z within either. */
static void neighbours_far_from_the_centre_keep_their_distances(void **state)
{
    struct fixture *f = *state;
    for (int features = 2; features <= 50; features += 48) {
        const struct matrix X = random_matrix(f, 100, features, 1);
        for (int i = 0; i < X.rows; i++)
            ((double *)X.values)[(size_t)i * features] = 1.7e12 + i % 2 * 3e10 + random_below(f, 4);
        const struct svm_kernel kernel = {SVM_RBF, 0.05, 0, 0};
        struct samples samples;
        assert_int_equal(samples_create(&X, &kernel, false, &f->arena, &samples), ERR_NONE);
        assert_false(samples_suit_float32(&samples));
        assert_expansion(f, &samples, &X, FLOAT64, 1e-10);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_layout_gives_every_kernel),
        FIXTURE_TEST(the_cache_is_made_only_if_it_pays_and_fits),
        FIXTURE_TEST(neighbours_far_from_the_centre_keep_their_distances),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
