typedef float real;
#define GEMM cblas_sgemm
#define PANEL_OPS panel_float32

#include "core/linalg/panel_kernels.h"
