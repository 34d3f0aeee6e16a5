/* Random matrices for the tests of the linear algebra. */
#pragma once

#include "core/linalg/matrix.h"
#include "support/fixture.h"

/* In dense storage, with about this share of normal entries and zeros elsewhere. */
struct matrix random_matrix(struct fixture *fixture, int rows, int cols, double density);

/* M'M, in dense storage. */
struct matrix gram_of(struct fixture *fixture, const struct matrix *M);

/* The nonzeros of a dense M in sparse storage, however many they are. */
struct matrix sparse_copy(struct fixture *fixture, const struct matrix *M);
