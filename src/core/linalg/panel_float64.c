typedef double real;
#define GEMM cblas_dgemm
#define PANEL_OPS panel_float64

#include "core/linalg/panel_kernels.h"
