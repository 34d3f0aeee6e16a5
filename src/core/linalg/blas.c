#include "core/linalg/blas.h"

#include <cblas.h>

bool blas_setup(void)
{
    openblas_set_num_threads(1);
    return openblas_get_parallel() != OPENBLAS_SEQUENTIAL;
}

const char *blas_kernel_name(void)
{
    return openblas_get_corename();
}
