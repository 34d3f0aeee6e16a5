/* The nearest positive semidefinite matrix in the Frobenius norm (Higham, 1988). */
#pragma once

#include "core/qp/qp.h"

/* Replaces the symmetric P by its projection. Variables that P does not couple stay uncoupled. */
enum error_code qp_project(struct matrix *P, const struct task *task, struct qp_repair *repair);
