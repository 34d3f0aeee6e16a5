#include "core/cone/semidefinite.h"

#include "core/base/simd.h"

#include <math.h>

VECTORISED void semidefinite_pack(int order, const double *restrict M, double *restrict v)
{
    for (int j = 0; j < order; j++) {
        const double *column = M + (size_t)j * order;
        *v++ = column[j];
        for (int i = j + 1; i < order; i++)
            *v++ = M_SQRT2 * column[i];
    }
}

void semidefinite_unpack(int order, const double *restrict v, double *restrict M)
{
    const size_t k = order;
    for (size_t j = 0; j < k; j++) {
        M[j * k + j] = *v++;
        for (size_t i = j + 1; i < k; i++)
            M[j * k + i] = M[i * k + j] = M_SQRT1_2 * *v++;
    }
}

void semidefinite_add_identity(int order, double amount, double *v)
{
    for (int length = order; length > 0; v += length--)
        *v += amount;
}

void semidefinite_outer(int order, const double *d, double *v)
{
    for (int j = 0; j < order; j++)
        for (int i = j; i < order; i++)
            *v++ = d[i] * d[j];
}
