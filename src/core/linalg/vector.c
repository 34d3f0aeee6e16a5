#include "core/linalg/vector.h"

#include "core/base/simd.h"

#include <math.h>
#include <string.h>

VECTORISED double vector_dot(int count, const double *a, const double *b)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

VECTORISED double vector_largest(int count, const double *v)
{
    double largest = 0;
#pragma omp simd reduction(max : largest)
    for (int i = 0; i < count; i++)
        largest = larger(fabs(v[i]), largest);
    return largest;
}

VECTORISED double vector_total(int count, const double *v)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < count; i++)
        sum += fabs(v[i]);
    return sum;
}

VECTORISED bool vector_is_finite(int count, const double *v)
{
    double zero = 0;
#pragma omp simd reduction(+ : zero)
    for (int i = 0; i < count; i++)
        zero += 0 * v[i];
    return zero == 0;
}

VECTORISED void vector_add(int count, double factor, const double *v, double *to)
{
#pragma omp simd
    for (int i = 0; i < count; i++)
        to[i] += factor * v[i];
}

VECTORISED void vector_scale(int count, double factor, double *v)
{
#pragma omp simd
    for (int i = 0; i < count; i++)
        v[i] *= factor;
}

void vector_fill(int count, double value, double *v)
{
    for (int i = 0; i < count; i++)
        v[i] = value;
}

void vector_copy(int count, const double *from, double *to)
{
    if (count > 0)
        memcpy(to, from, (size_t)count * sizeof *to);
}
