#include <stdint.h>

typedef double real;
typedef uint64_t bits;
enum { MANTISSA_BITS = 52, EXPONENT_BIAS = 1023, EXP_DEGREE = 11 };
#define GEMM cblas_dgemm
#define BASIS_OPS basis_float64

#include "core/svm/basis_values.h"
