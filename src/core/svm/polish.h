/* Iterative refinement of the free variables against the verifier's expansion. */
#pragma once

#include "core/svm/verify.h"

/* A solver's own products round away what is left when large kernel values cancel, so it may find
 * the right active set and still miss the tolerance. This offers a few Newton steps from the best
 * point, if that has not passed and has few enough free variables. */
enum error_code polish(struct verifier *verifier, const struct task *task);
