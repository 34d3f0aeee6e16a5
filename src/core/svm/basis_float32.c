#include <stdint.h>

typedef float real;
typedef uint32_t bits;
enum { MANTISSA_BITS = 23, EXPONENT_BIAS = 127, EXP_DEGREE = 6 };
#define GEMM cblas_sgemm
#define BASIS_OPS basis_float32

#include "core/svm/basis_values.h"
