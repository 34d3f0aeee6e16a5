/* The back end for sparse matrices: LDL' of the whole of K. The ordering decides which rows are
 * eliminated into the variables' block, and it leaves dense rows and columns for last. */
#pragma once

#include "core/kkt/kkt.h"
#include "core/linalg/matrix.h"

/* The symbolic analysis, which any number of back ends may share. */
struct kkt_sparse_plan;

/* P holds both triangles. Either matrix may be in dense storage; both must outlive the plan. */
enum error_code kkt_sparse_analyse(const struct matrix *P, const struct matrix *C,
                                   const struct task *task, const struct kkt_sparse_plan **plan);

/* The variables and rows, numbered in that order, as the factorisation eliminates them. */
const int *kkt_sparse_order(const struct kkt_sparse_plan *plan);

enum error_code kkt_sparse_create(const struct kkt_sparse_plan *plan, const struct task *task,
                                  struct kkt *kkt);

/* For matrices that change between factorisations. Each entry that was analysed is the place of the
 * true one in values, and values[0] is zero. The back end cannot multiply. */
enum error_code kkt_sparse_create_varying(const struct kkt_sparse_plan *plan, const double *values,
                                          const struct task *task, struct kkt *kkt);
