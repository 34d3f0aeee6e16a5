/* Small vectors and dense matrices written in place. */
#pragma once

#include "core/linalg/matrix.h"

#define VECTOR(...)                                                  \
    {                                                                \
        sizeof((double[]){__VA_ARGS__}) / sizeof(double), (double[]) \
        {                                                            \
            __VA_ARGS__                                              \
        }                                                            \
    }
#define MATRIX(rows, cols, ...)                         \
    {                                                   \
        rows, cols, (double[]){__VA_ARGS__}, NULL, NULL \
    }
