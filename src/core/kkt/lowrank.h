/* The back end for P = Z Z' with few columns in Z, and a few rows E: the Sherman-Morrison-Woodbury
 * formula leaves a system of the order of Z's columns (Ferris and Munson, 2002). Time and memory
 * are linear in the variables. */
#pragma once

#include "core/kkt/kkt.h"
#include "core/linalg/matrix.h"

/* ZE is [Z E'], in either storage; if dense, with PANEL_OVERREAD entries of room after it. Both
 * matrices must outlive the back end. */
enum error_code kkt_lowrank_create(const struct matrix *ZE, const struct matrix *E,
                                   const struct task *task, struct kkt *kkt);
