/* The state of OpenBLAS, which belongs to the whole process. */
#pragma once

#include <stdbool.h>

/* Call once, before any solver. Pins OpenBLAS to one thread, because the core spreads its own work.
 * False for the serial build of OpenBLAS, which gives wrong results to concurrent callers. */
bool blas_setup(void);

/* The name of the kernel that OpenBLAS chose for this processor. */
const char *blas_kernel_name(void);
