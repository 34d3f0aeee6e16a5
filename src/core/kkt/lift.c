#include "core/kkt/lift.h"

#include "core/base/parallel.h"
#include "core/cone/semidefinite.h"

enum { BATCH = 128 };

struct lifting {
    int order, count;
    const double *differences;
    bool single;
    void *out;
};

INLINED void lift_one(bool single, int order, const double *u, size_t at, void *out)
{
    const double *v = u + order;
    for (int j = 0; j < order; at += order - j, j++) {
        const double uj = M_SQRT2 * u[j], vj = M_SQRT2 * v[j];
        float *narrow = (float *)out + (single ? at - j : 0);
        double *wide = (double *)out + (single ? 0 : at - j);
#pragma omp simd
        for (int i = j + 1; i < order; i++) {
            if (single)
                narrow[i] = (float)(uj * u[i] - vj * v[i]);
            else
                wide[i] = uj * u[i] - vj * v[i];
        }
        if (single)
            narrow[j] = (float)(u[j] * u[j] - v[j] * v[j]);
        else
            wide[j] = u[j] * u[j] - v[j] * v[j];
    }
}

VECTORISED static void lift_batch(void *context, int batch, int lane)
{
    const struct lifting *job = context;
    const size_t size = semidefinite_size(job->order),
                 end = smaller_int((batch + 1) * BATCH, job->count);
    (void)lane;
    for (size_t t = (size_t)batch * BATCH; t < end; t++) {
        if (job->single)
            lift_one(true, job->order, job->differences + 2 * t * job->order, t * size, job->out);
        else
            lift_one(false, job->order, job->differences + 2 * t * job->order, t * size, job->out);
    }
}

void lift_differences(int order, int count, const double *differences,
                      const struct panel_ops *precision, const struct task *task, void *out)
{
    struct lifting job = {order, count, differences, precision == &panel_float32, out};
    parallel_for(task, (count + BATCH - 1) / BATCH, (double)count * semidefinite_size(order),
                 lift_batch, &job);
}
