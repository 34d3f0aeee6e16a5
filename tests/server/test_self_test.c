/* The self-test, over a dgemm that can be made to err. */
#include "server/process/self_test.h"
#include "server/process/tuning.h"
#include "support/fixture.h"

#include <cblas.h>
#include <dlfcn.h>
#include <string.h>

static double fault;

void cblas_dgemm(enum CBLAS_ORDER Order, enum CBLAS_TRANSPOSE TransA, enum CBLAS_TRANSPOSE TransB,
                 blasint M, blasint N, blasint K, double alpha, const double *A, blasint lda,
                 const double *B, blasint ldb, double beta, double *C, blasint ldc)
{
    __typeof__(cblas_dgemm) *real = dlsym(RTLD_NEXT, "cblas_dgemm");
    real(Order, TransA, TransB, M, N, K, alpha, A, lda, B, ldb, beta, C, ldc);
    C[M - 1] += fault;
}

static void a_kernel_that_errs_is_found_out(void **state)
{
    (void)state;
    struct failure failure;
    assert_true(tune_blas());
    assert_int_equal(self_test(&failure), ERR_NONE);
    fault = 1e-9;
    assert_int_equal(self_test(&failure), ERR_INVALID);
    assert_non_null(strstr(failure.error.message, "OPENBLAS_CORETYPE"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_kernel_that_errs_is_found_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
