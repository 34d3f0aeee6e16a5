/* The triangle of a QR factorisation, by Householder's method. */
#pragma once

#include "core/base/arena.h"

/* Replaces M, which is stored by columns and not empty, by the upper trapezoid R with R'R = M'M.
 * Temporaries are taken from the arena and given back. */
enum error_code qr_reduce(int rows, int cols, double *M, struct arena *arena);
