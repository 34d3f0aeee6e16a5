/* Kernel values between some rows of the samples, the basis, and any other rows, the probes. */
#pragma once

#include "core/svm/samples.h"

enum precision { FLOAT32, FLOAT64 };

/* Stretches of a basis start at multiples of this, and rows of values are padded to one. */
enum { BASIS_STEP = 64 };

static inline int basis_padded(int count)
{
    return (count + BASIS_STEP - 1) / BASIS_STEP * BASIS_STEP;
}

static inline size_t precision_size(enum precision precision)
{
    return precision == FLOAT32 ? sizeof(float) : sizeof(double);
}

/* Rows of a matrix, centred and laid out for the samples' way of computing. */
struct packed {
    const struct matrix *X;
    int count;
    const int *rows;
    void *values, *norms;
    int *start, *index;
};

struct basis {
    const struct samples *samples;
    enum precision precision;
    struct packed points;
    bool measures_only; /* leave out the kernel's function */
};

/* Some probes against some points of a basis. The values go to a row of out for each probe. */
struct block {
    int first_probe, probes;
    int first_point, points;
    void *out;
    size_t stride; /* at least basis_padded(points) */
};

/* The lists of rows must outlive what is made of them. */
enum error_code basis_create(const struct samples *samples, enum precision precision, int count,
                             const int *rows, struct arena *arena, struct basis *basis);

/* X has the samples' columns, in either storage. Unless it is the samples' own, float64 only. */
enum error_code probes_create(const struct basis *basis, const struct matrix *X, int count,
                              const int *rows, struct arena *arena, struct packed *probes);

/* The size of block that suits the caches. Postings allow only the whole basis at once. */
struct block basis_block_size(const struct basis *basis);

void basis_evaluate(const struct basis *basis, const struct packed *probes, struct block block);

/* sums[p] += the sum over the block's probes of coefficient times value. */
void basis_accumulate(const struct basis *basis, struct block block, const double *coefficients,
                      double *sums);
