#include "server/endpoints/qp_answer.h"

#include "server/endpoints/solving.h"

static const struct field multiplier_fields[] = {
    FIELD_VECTOR("y", struct multiplier_vectors, y, .required = true,
                 .doc = "The multiplier of each row of A."),
    FIELD_VECTOR("z", struct multiplier_vectors, z, .required = true,
                 .doc = "The multiplier of each row of G: nonnegative, or in the row's cone."),
    FIELD_VECTOR("z_lb", struct multiplier_vectors, z_lb, .required = true,
                 .doc = "The nonnegative multiplier of each lower bound."),
    FIELD_VECTOR("z_ub", struct multiplier_vectors, z_ub, .required = true,
                 .doc = "The nonnegative multiplier of each upper bound."),
    {0},
};

static const struct schema multiplier_schema =
    REPLY_SCHEMA(struct multiplier_vectors, multiplier_fields);

static const struct field residual_fields[] = {
    FIELD_NUMBER("primal", struct qp_residuals, primal, .required = true,
                 .doc = "The largest violation of a constraint."),
    FIELD_NUMBER("dual", struct qp_residuals, dual, .required = true,
                 .doc = "The largest absolute entry of Px + q + G'z + A'y - z_lb + z_ub."),
    FIELD_NUMBER("gap", struct qp_residuals, gap, .required = true,
                 .doc = "The absolute difference of the two objectives."),
    {0},
};

static const struct schema residual_schema =
    REPLY_SCHEMA(struct qp_residuals, residual_fields, .name = "Residuals");

static const struct field point_fields[] = {
    FIELD_VECTOR("x", struct qp_point, x, .required = true,
                 .doc = "The solution. There is none if the status is infeasible or unbounded."),
    FIELD_NUMBER("objective", struct qp_point, objective, .required = true),
    FIELD_NUMBER("dual_objective", struct qp_point, dual_objective, .required = true),
    FIELD_VECTOR("s", struct qp_point, s, .required = true,
                 .doc = "h - Gx, with null where there is no bound."),
    FIELDS_OF(struct qp_point, multipliers, .schema = &multiplier_schema),
    FIELD_OBJECT("residuals", struct qp_point, residuals, .schema = &residual_schema,
                 .required = true),
    {0},
};

static const struct schema point_schema = REPLY_SCHEMA(struct qp_point, point_fields);

static const struct field certificate_fields[] = {
    FIELDS_OF(struct qp_certificate, multipliers, .schema = &multiplier_schema,
              GIVEN(struct qp_certificate, has_multipliers)),
    FIELD_VECTOR("x", struct qp_certificate, x,
                 .doc = "A direction that stays feasible, with Px = 0 and q'x < 0."),
    {0},
};

static const struct schema certificate_schema =
    REPLY_SCHEMA(struct qp_certificate, certificate_fields, .name = "QpCertificate",
                 .doc = "If infeasible, multipliers with G'z + A'y - z_lb + z_ub = 0 and "
                        "h'z + b'y - lb'z_lb + ub'z_ub < 0. If unbounded, x.");

static const char *const CONSTRAINT_NAMES[] = {[QP_ROW_OF_G] = "G",
                                               [QP_ROW_OF_A] = "A",
                                               [QP_LOWER_BOUND] = "lb",
                                               [QP_UPPER_BOUND] = "ub",
                                               NULL};

static const struct field constraint_fields[] = {
    FIELD_CHOICE("constraint", struct qp_constraint, kind, .choices = CONSTRAINT_NAMES,
                 .required = true),
    FIELD_INTEGER("index", struct qp_constraint, index, .required = true,
                  .doc = "The row or the variable, from 0. A cone is named by its first row."),
    {0},
};

static const struct schema constraint_schema =
    REPLY_SCHEMA(struct qp_constraint, constraint_fields, .name = "Constraint");

static const struct field answer_fields[] = {
    FIELDS_OUTCOME(struct qp_answer, outcome),
    FIELDS_OF(struct qp_answer, point, .schema = &point_schema, GIVEN(struct qp_answer, has_point)),
    FIELD_OBJECT("certificate", struct qp_answer, certificate, .schema = &certificate_schema,
                 GIVEN(struct qp_answer, has_certificate)),
    FIELD_LIST("conflict", struct qp_answer, conflict, .item = &type_object,
               .schema = &constraint_schema,
               .doc = "If infeasible, a small set of constraints that cannot hold together."),
    {0},
};

const struct schema qp_answer_schema =
    REPLY_SCHEMA(struct qp_answer, answer_fields, .name = "QpResult");

static const struct field repair_fields[] = {
    FIELD_NUMBER("distance", struct qp_repair, distance, .required = true,
                 .doc = "How far P moved, in the Frobenius norm."),
    FIELD_NUMBER("relative_distance", struct qp_repair, relative_distance, .required = true,
                 .doc = "The distance over the norm of P."),
    FIELD_NUMBER("least_eigenvalue", struct qp_repair, least_eigenvalue, .required = true,
                 .doc = "Of P as it was sent."),
    {0},
};

const struct schema qp_repair_schema = REPLY_SCHEMA(
    struct qp_repair, repair_fields, .name = "Repair", .doc = "Present if repair changed P.");

static struct multiplier_vectors vectors_of(struct qp_multipliers multipliers,
                                            const struct qp_result *sizes)
{
    return (struct multiplier_vectors){.y = {sizes->equalities, multipliers.y},
                                       .z = {sizes->inequalities, multipliers.z},
                                       .z_lb = {sizes->variables, multipliers.z_lb},
                                       .z_ub = {sizes->variables, multipliers.z_ub}};
}

struct qp_answer qp_answer_of(const struct qp_result *result)
{
    struct qp_answer answer = {.outcome = result->outcome};
    if (result->outcome.status == STATUS_INFEASIBLE) {
        answer.has_certificate = answer.certificate.has_multipliers = true;
        answer.certificate.multipliers = vectors_of(result->certificate, result);
        answer.conflict = (struct list){result->conflict_size, result->conflict};
    } else if (result->outcome.status == STATUS_UNBOUNDED) {
        answer.has_certificate = true;
        answer.certificate.x = (struct vector){result->variables, result->ray};
    } else {
        answer.has_point = true;
        answer.point = (struct qp_point){.x = {result->variables, result->x},
                                         .s = {result->inequalities, result->s},
                                         .objective = result->objective,
                                         .dual_objective = result->dual_objective,
                                         .multipliers = vectors_of(result->multipliers, result),
                                         .residuals = result->residuals};
    }
    return answer;
}
