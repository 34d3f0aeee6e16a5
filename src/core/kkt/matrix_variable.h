/* The back end for a dense quadratic in one semidefinite matrix: x is that matrix, packed, and
 * C = -I is the one block. */
#pragma once

#include "core/kkt/kkt.h"
#include "core/linalg/matrix.h"

/* Only the upper triangle of P is read. It must outlive the back end. */
enum error_code kkt_matrix_variable_create(int order, const struct matrix *P,
                                           const struct task *task, struct kkt *kkt);
