/* Vector code that is chosen when the program starts, not when it is built. */
#pragma once

#if defined(__x86_64__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif

/* For helpers of VECTORISED functions, so that they are compiled for the same processor. */
#define INLINED static inline __attribute__((always_inline))

/* Unlike fmax() and fmin() these are single instructions. If either is NaN they return b. */
INLINED double larger(double a, double b)
{
    return a > b ? a : b;
}

INLINED double smaller(double a, double b)
{
    return a < b ? a : b;
}

INLINED double clamp(double value, double low, double high)
{
    return smaller(larger(value, low), high);
}

INLINED int larger_int(int a, int b)
{
    return a > b ? a : b;
}

INLINED int smaller_int(int a, int b)
{
    return a < b ? a : b;
}
