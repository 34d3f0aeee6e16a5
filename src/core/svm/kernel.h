/* Kernel values between any rows and a fixed set of rows, the basis. */
#pragma once

#include "core/svm/svm.h"

/* Refuses parameters out of range. Pointers in errors start with prefix. */
enum error_code kernel_check(const struct svm_kernel *kernel, const char *prefix,
                             struct error *error);

struct kernel_basis {
    struct svm_kernel kernel;
    struct matrix rows;    /* as given */
    struct matrix product; /* dense: the rows less the centre; sparse: their transpose */
    const double *centre;  /* NULL if the rows are not centred */
    const double *norms;   /* squared, after centring */
};

/* Dense rows are centred unless the kernel is polynomial. That leaves rbf values as they are. It
 * changes linear ones, but not the dual problem, because y'alpha = 0. */
enum error_code kernel_basis_create(const struct svm_kernel *kernel, const struct matrix *rows,
                                    struct arena *arena, struct kernel_basis *basis);

/* Sees the values of count rows of X from first on: one row of values for each. */
typedef void kernel_consumer(void *context, int first, int count, const double *values);

/* Passes over X in blocks of rows, on idle cores too, so consume may run in several threads. */
enum error_code kernel_scan(const struct kernel_basis *basis, const struct matrix *X,
                            const struct task *task, kernel_consumer *consume, void *context);
