/* The programs that find certificates. Each has an optimum whatever the data. */
#pragma once

#include "core/qp/data.h"

/* Balanced units for the variables and then the rows of the whole problem, without presolve. */
enum error_code qp_find_units(const struct qp_data *data, struct arena *arena, double **units);

/*     minimise t   subject to   each row holding to within t * weight,  lb <= x <= ub,  t >= 0
 *
 * Its variables are x and then t. Its rows are those of G, of A and of -A, and the blocks. A row of
 * infinite weight is not held at all. */
enum error_code qp_pose_least_violation(const struct qp_data *data, const double *weight,
                                        struct arena *arena, struct qp_data *program);

/*     minimise q'd   subject to   Pd = 0,  Ad = 0,  d keeping the cones and the bounds,  |d| <=
 * units
 */
enum error_code qp_pose_steepest_ray(const struct qp_data *data, const double *units,
                                     struct arena *arena, struct qp_data *program);

/* The multipliers z of the rows whose sum G'z + A'y the bounds can balance, as the constraints of a
 * problem without an objective or bounds. */
enum error_code qp_pose_balanced_sums(const struct qp_data *data, struct arena *arena,
                                      struct qp_data *cone);

/*     minimise |w - 1|^2 / 2   subject to   the entries v w zeroing the cone's tight rows
 *
 * Each row is divided by its terms at v, so that small ones are solved for as well as large ones.
 * An inequality is tight unless it has more than that share to spare. */
enum error_code qp_pose_correction(const struct qp_data *cone, const double *v, double spare,
                                   struct arena *arena, struct qp_data *program);
