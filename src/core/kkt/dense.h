/* The back end for dense matrices: LDL' of the condensed system. */
#pragma once

#include "core/kkt/kkt.h"
#include "core/linalg/matrix.h"

/* P holds both triangles. Either matrix may be in sparse storage; both must outlive the back end.
 */
enum error_code kkt_dense_create(const struct matrix *P, const struct matrix *C,
                                 const struct task *task, struct kkt *kkt);
