/* From P as it was sent to the symmetric matrix that it stands for. */
#pragma once

#include "core/qp/qp.h"

/* Mirrors the triangle named, or averages away an asymmetry of rounding; refuses anything else. */
enum error_code qp_symmetrise(struct matrix *P, enum qp_triangle triangle, const struct task *task);
