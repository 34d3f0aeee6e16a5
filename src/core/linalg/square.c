#include "core/linalg/square.h"

#include "core/base/parallel.h"
#include "core/base/simd.h"

#include <cblas.h>

/* Up to this many multiplications, BLAS does not earn back its packing and its locks. */
enum { TINY = 200, SLICE = 256 };

struct product {
    int order, depth, slices;
    const double *left, *right;
    double *out;
};

static void multiply_slice(void *context, int slice, int lane)
{
    const struct product *p = context;
    const int first = p->order * slice / p->slices, end = p->order * (slice + 1) / p->slices;
    (void)lane;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, p->order, end - first, p->depth, 1,
                p->left, p->order, p->right + first, p->order, 0, p->out + (size_t)first * p->order,
                p->order);
}

void square_product(int order, int depth, const double *left, const double *right,
                    const struct task *task, double *out)
{
    const double work = (double)order * order * depth;
    if (work > TINY) {
        const int slices = task && order > SLICE / 2 ? (order / (2 * SLICE) + 1) * 2 : 1;
        struct product product = {order, depth, slices, left, right, out};
        if (slices > 1)
            parallel_for(task, slices, work / 8, multiply_slice, &product);
        else
            multiply_slice(&product, 0, 0);
        return;
    }
    for (int j = 0; j < order; j++)
        for (int i = 0; i < order; i++) {
            double sum = 0;
            for (int c = 0; c < depth; c++)
                sum += left[c * order + i] * right[c * order + j];
            out[j * order + i] = sum;
        }
}

double square_trace(int order, const double *M)
{
    double trace = 0;
    for (size_t a = 0; a < (size_t)order; a++)
        trace += M[a * (order + 1)];
    return trace;
}
