/* A check that arithmetic works on this processor, with the kernels that OpenBLAS chose for it. */
#pragma once

#include "server/base/failure.h"

/* Call after tune_blas(). */
enum error_code self_test(struct failure *failure);
