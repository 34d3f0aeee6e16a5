/* With w = 1 / (D + rho), eliminating x leaves a system of the block's size,
 *
 *     (I + B diag(w) B') W y = B diag(w) r_x - W^-T r_y,    B = W^-T C.
 *
 * W^-T maps u u' to (Fu)(Fu)', so B is the C of differences multiplied by F. */
#include "core/kkt/schur.h"

#include "core/base/simd.h"
#include "core/linalg/dense_ldl.h"
#include "core/linalg/vector.h"

#include <cblas.h>
#include <math.h>
#include <string.h>

enum { PANEL = 256 }; /* rows of one rank-k update */

struct schur {
    struct triplet_list list;
    const struct task *task;
    struct semidefinite *cone;
    int size;       /* of the block */
    double *weight; /* w */
    double *scaled; /* the differences times F */
    double *lifted; /* each of those as a packed u u' */
    double *system; /* its lower triangle */
    double *ones;   /* no pivot of I + B diag(w) B' is smaller */
    struct dense_ldl *ldl;
    double *by_pair, *pair_rows, *square, *packed, *panel, *partner; /* workspace */
};

/* by_pair = the coefficients of each pair's u u' in the sum of x_t G_t. */
VECTORISED static void gather_by_pair(const struct triplet_list *list, const double *x,
                                      double *by_pair)
{
    memset(by_pair, 0, list->pairs * sizeof *by_pair);
    for (int r = 0; r < list->runs; r++) {
        double sum = 0;
        for (int t = list->start[r]; t < list->start[r + 1]; t++) {
            by_pair[list->far[t]] += x[t];
            sum += x[t];
        }
        by_pair[list->near[r]] -= sum;
    }
}

/* out = the sum of x_t G_t, for triplets of these differences. */
static void combine(struct schur *schur, const double *differences, const double *x, double *out)
{
    const int order = schur->list.order;
    gather_by_pair(&schur->list, x, schur->by_pair);
    for (size_t p = 0; p < (size_t)schur->list.pairs; p++)
        for (int a = 0; a < order; a++)
            schur->pair_rows[p * order + a] = schur->by_pair[p] * differences[p * order + a];
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, order, order, schur->list.pairs, 1,
                schur->pair_rows, order, differences, order, 0, schur->square, order);
    semidefinite_pack(order, schur->square, out);
}

/* by_pair = u' Y u for each of these differences. */
static void measure_pairs(struct schur *schur, const double *differences, const double *y)
{
    const int order = schur->list.order;
    semidefinite_unpack(order, y, schur->square);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, order, schur->list.pairs, order, 1,
                schur->square, order, differences, order, 0, schur->pair_rows, order);
    for (size_t p = 0; p < (size_t)schur->list.pairs; p++) {
        double sum = 0;
        for (int a = 0; a < order; a++)
            sum += schur->pair_rows[p * order + a] * differences[p * order + a];
        schur->by_pair[p] = sum;
    }
}

static void multiply(void *self, const double *x, const double *y, struct kkt_products out)
{
    struct schur *schur = self;
    const struct triplet_list *list = &schur->list;
    memset(out.Px, 0, triplet_count(list) * sizeof *out.Px);
    combine(schur, list->differences, x, out.Cx);
    measure_pairs(schur, list->differences, y);
    for (int r = 0; r < list->runs; r++) {
        const double near = schur->by_pair[list->near[r]];
        for (int t = list->start[r]; t < list->start[r + 1]; t++)
            out.Cty[t] = schur->by_pair[list->far[t]] - near;
    }
}

static void scale_and_lift(struct schur *schur)
{
    const int order = schur->list.order;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, order, schur->list.pairs, order, 1,
                semidefinite_primal_factor(schur->cone), order, schur->list.differences, order, 0,
                schur->scaled, order);
    double *entry = schur->lifted;
    for (size_t p = 0; p < (size_t)schur->list.pairs; p++) {
        const double *u = schur->scaled + p * order;
        for (int j = 0; j < order; j++) {
            *entry++ = u[j] * u[j];
            for (int i = j + 1; i < order; i++)
                *entry++ = M_SQRT2 * u[j] * u[i];
        }
    }
}

/* With f and n the lifted far and near pairs, a run adds
 *
 *     sum w_t (f_t - n)(f_t - n)' = sum w_t f_t f_t' + n g' + g n',   g = sum w_t (n / 2 - f_t).
 *
 * This is g. */
VECTORISED static void run_partner(const struct schur *schur, int run, double *restrict g)
{
    const struct triplet_list *list = &schur->list;
    const size_t size = schur->size;
    double total = 0;
    memset(g, 0, size * sizeof *g);
    for (int t = list->start[run]; t < list->start[run + 1]; t++) {
        const double *far = schur->lifted + list->far[t] * size;
        const double weight = schur->weight[t];
        for (size_t a = 0; a < size; a++)
            g[a] -= weight * far[a];
        total += weight;
    }
    const double *near = schur->lifted + list->near[run] * size;
    for (size_t a = 0; a < size; a++)
        g[a] += total / 2 * near[a];
}

static enum error_code add_near_terms(struct schur *schur)
{
    const size_t size = schur->size;
    for (int first = 0; first < schur->list.runs; first += PANEL) {
        TRY(task_poll(schur->task));
        const int count = smaller_int(PANEL, schur->list.runs - first);
        for (int r = 0; r < count; r++) {
            memcpy(schur->panel + r * size, schur->lifted + schur->list.near[first + r] * size,
                   size * sizeof *schur->panel);
            run_partner(schur, first + r, schur->partner + r * size);
        }
        cblas_dsyr2k(CblasColMajor, CblasLower, CblasNoTrans, schur->size, count, 1, schur->panel,
                     schur->size, schur->partner, schur->size, 1, schur->system, schur->size);
    }
    return ERR_NONE;
}

static enum error_code add_far_terms(struct schur *schur)
{
    const struct triplet_list *list = &schur->list;
    const size_t size = schur->size;
    memset(schur->by_pair, 0, list->pairs * sizeof *schur->by_pair);
    for (int t = 0; t < triplet_count(list); t++)
        schur->by_pair[list->far[t]] += schur->weight[t];
    for (int p = 0; p < list->pairs;) {
        TRY(task_poll(schur->task));
        int count = 0;
        for (; p < list->pairs && count < PANEL; p++) {
            const double root = sqrt(schur->by_pair[p]);
            for (size_t a = 0; a < size; a++)
                schur->panel[count * size + a] = root * schur->lifted[p * size + a];
            count += root > 0;
        }
        cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, schur->size, count, 1, schur->panel,
                    schur->size, 1, schur->system, schur->size);
    }
    return ERR_NONE;
}

static void load_column(const void *context, int j, void *to, double *scratch)
{
    const struct schur *schur = context;
    vector_copy(schur->size - j, schur->system + (size_t)j * schur->size + j, scratch);
    scratch[0] += 1;
    panel_float64.store(schur->size - j, scratch, NULL, to);
}

static enum error_code factor(void *self, const struct kkt_weights *weights)
{
    struct schur *schur = self;
    const size_t size = schur->size;
    schur->cone = weights->cone->blocks[0].semidefinite;
    for (int t = 0; t < triplet_count(&schur->list); t++)
        schur->weight[t] = 1 / (weights->diagonal[t] + weights->rho);
    scale_and_lift(schur);
    memset(schur->system, 0, size * size * sizeof *schur->system);
    TRY(add_far_terms(schur));
    TRY(add_near_terms(schur));
    const struct dense_system system = {.order = schur->size,
                                        .precision = &panel_float64,
                                        .least = schur->ones,
                                        .load_column = load_column,
                                        .context = schur};
    int repaired = 0;
    return dense_ldl_factor(schur->ldl, &system, &repaired);
}

static void solve(void *self, double *v)
{
    struct schur *schur = self;
    const struct triplet_list *list = &schur->list;
    const int size = schur->size;
    double *y = v + triplet_count(list);
    for (int t = 0; t < triplet_count(list); t++)
        v[t] *= schur->weight[t];
    combine(schur, schur->scaled, v, schur->packed);
    semidefinite_scale_primal(schur->cone, y, y);
    for (int a = 0; a < size; a++)
        y[a] = schur->packed[a] - y[a];
    dense_ldl_solve(schur->ldl, y);
    measure_pairs(schur, schur->scaled, y);
    for (int r = 0; r < list->runs; r++) {
        const double near = schur->by_pair[list->near[r]];
        for (int t = list->start[r]; t < list->start[r + 1]; t++)
            v[t] -= schur->weight[t] * (schur->by_pair[list->far[t]] - near);
    }
    semidefinite_unscale_dual(schur->cone, y, y);
}

static double solves_per_factor(const struct triplet_list *list)
{
    const double size = semidefinite_size(list->order);
    const double triplets = triplet_count(list);
    const double factoring = size * (triplets + size * (list->pairs + list->runs + size / 3) / 4);
    return 1 + factoring / (8 * triplets + 2 * size * (list->pairs + size));
}

enum error_code kkt_schur_create(const struct triplet_list *list, const struct task *task,
                                 struct kkt *kkt)
{
    static const struct kkt_ops ops = {.multiply = multiply, .factor = factor, .solve = solve};
    struct arena *arena = task->arena;
    const size_t size = semidefinite_size(list->order);
    const size_t pairs = list->pairs;
    const struct schur schur = {
        .list = *list,
        .task = task,
        .size = (int)size,
        .weight = ARENA_NEW(arena, double, triplet_count(list)),
        .scaled = ARENA_NEW(arena, double, pairs * list->order),
        .lifted = ARENA_NEW(arena, double, pairs *size),
        .system = ARENA_NEW(arena, double, size *size),
        .ones = ARENA_NEW(arena, double, size),
        .by_pair = ARENA_NEW(arena, double, pairs),
        .pair_rows = ARENA_NEW(arena, double, pairs * list->order),
        .square = ARENA_NEW(arena, double, (size_t)list->order * list->order),
        .packed = ARENA_NEW(arena, double, size),
        .panel = ARENA_NEW(arena, double, PANEL *size),
        .partner = ARENA_NEW(arena, double, PANEL *size),
    };
    struct schur *self = ARENA_COPY(arena, struct schur, &schur, 1);
    TRY(arena_status(arena));
    vector_fill(self->size, 1, self->ones);
    *kkt = (struct kkt){
        .ops = &ops,
        .self = self,
        .variables = triplet_count(list),
        .rows = (int)size,
        .solves_per_factor = solves_per_factor(list),
    };
    return dense_ldl_create(self->size, &panel_float64, task, &self->ldl);
}
