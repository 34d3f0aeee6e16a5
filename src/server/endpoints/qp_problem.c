#include "server/endpoints/qp_problem.h"

static const struct field vectors_fields[] = {
    FIELD_VECTOR("q", struct sent_vectors, q,
                 .doc = "The linear cost of each variable. Required, unless model_id is sent."),
    FIELD_UPPER_BOUNDS("h", struct sent_vectors, h, .doc = "The right-hand side of Gx <= h."),
    FIELD_VECTOR("b", struct sent_vectors, b, .doc = "The right-hand side of Ax = b."),
    FIELD_LOWER_BOUNDS("lb", struct sent_vectors, lb,
                       .doc = "Lower bounds on x. A number holds for every variable."),
    FIELD_UPPER_BOUNDS("ub", struct sent_vectors, ub,
                       .doc = "Upper bounds on x. A number holds for every variable."),
    {0},
};

const struct schema qp_vectors_schema = {.name = "QpCase",
                                         .doc = "Vectors that replace those of the problem.",
                                         .size = sizeof(struct sent_vectors),
                                         .fields = vectors_fields};

static const struct field problem_fields[] = {
    FIELD_FLAT_OR_MATRIX("P", struct sent_problem, P,
                         .doc = "The symmetric, positive semidefinite matrix of x'Px/2."),
    FIELD_FLAT_OR_MATRIX("G", struct sent_problem, G, .doc = "One inequality in each row."),
    FIELD_FLAT_OR_MATRIX("A", struct sent_problem, A, .doc = "One equality in each row."),
    FIELDS_OF(struct sent_problem, vectors, .schema = &qp_vectors_schema),
    FIELD_CHOICE("triangle", struct sent_problem, triangle, .choices = CHOICES("lower", "upper"),
                 GIVEN(struct sent_problem, has_triangle), .doc = "Read only this triangle of P."),
    FIELD_BOOL("repair", struct sent_problem, repair,
               .doc = "Move a P that is not convex to the nearest one that is, instead of "
                      "refusing it."),
    {0},
};

const struct schema qp_problem_schema = {.size = sizeof(struct sent_problem),
                                         .fields = problem_fields};

static const struct field dims_fields[] = {
    FIELD_INTEGER("l", struct sent_dims, l, .range = AT_LEAST(0),
                  .doc = "The number of linear inequalities, which come first."),
    FIELD_INDICES("q", struct sent_dims, q,
                  .doc = "The number of rows of each second-order cone, whose first row is at "
                         "least the norm of its others."),
    FIELD_INDICES("s", struct sent_dims, s,
                  .doc = "The order k of each semidefinite block, which has k*k rows, column by "
                         "column. Its lower triangle is read."),
    {0},
};

static const struct schema dims_schema = {
    .name = "Dims",
    .doc = "The cones in which h - Gx lies. Without dims, every row is linear.",
    .size = sizeof(struct sent_dims),
    .fields = dims_fields};

const struct schema qp_dims_schema = {
    .size = sizeof(struct sent_problem),
    .fields = (const struct field[]){FIELD_OBJECT("dims", struct sent_problem, dims,
                                                  .schema = &dims_schema,
                                                  GIVEN(struct sent_problem, has_dims)),
                                     {0}}};

static enum error_code spread(struct bounds sent, int variables, struct arena *arena,
                              struct vector *out)
{
    *out = sent.vector;
    if (!sent.bare_number)
        return ERR_NONE;
    double *values = ARENA_NEW(arena, double, variables);
    TRY(arena_status(arena));
    for (int j = 0; j < variables; j++)
        values[j] = sent.vector.values[0];
    *out = (struct vector){variables, values};
    return ERR_NONE;
}

enum error_code qp_vectors_settle(const struct sent_vectors *sent, int variables,
                                  struct arena *arena, struct qp_vectors *vectors)
{
    *vectors = (struct qp_vectors){.q = sent->q, .h = sent->h.vector, .b = sent->b};
    TRY(spread(sent->lb, variables, arena, &vectors->lb));
    return spread(sent->ub, variables, arena, &vectors->ub);
}

static struct matrix orient(struct flat_or_matrix sent, int variables, struct vector right_side)
{
    if (sent.flat && variables == 1 && sent.matrix.cols == right_side.size)
        return (struct matrix){.rows = right_side.size, .cols = 1, .values = sent.matrix.values};
    return sent.matrix;
}

enum error_code qp_problem_settle(const struct sent_problem *sent, struct arena *arena,
                                  struct qp_problem *problem)
{
    const int variables = sent->vectors.q.size;
    *problem = (struct qp_problem){.P = sent->P.matrix,
                                   .G = orient(sent->G, variables, sent->vectors.h.vector),
                                   .A = orient(sent->A, variables, sent->vectors.b),
                                   .repair = sent->repair};
    if (sent->has_triangle)
        problem->triangle = sent->triangle == SENT_LOWER ? QP_LOWER_TRIANGLE : QP_UPPER_TRIANGLE;
    const struct sent_dims *sizes = &sent->dims;
    const struct qp_dims dims = {sizes->l, sizes->q.size, sizes->s.size, sizes->q.values,
                                 sizes->s.values};
    problem->dims = sent->has_dims ? ARENA_COPY(arena, struct qp_dims, &dims, 1) : NULL;
    TRY(arena_status(arena));
    return qp_vectors_settle(&sent->vectors, variables, arena, &problem->vectors);
}

static enum error_code compact(const struct matrix *M, struct arena *arena,
                               struct flat_or_matrix *out)
{
    *out = (struct flat_or_matrix){0};
    return M->rows ? matrix_compact(M, arena, &out->matrix) : ERR_NONE;
}

enum error_code qp_problem_store(struct call *call, const struct model_kind *kind,
                                 const struct sent_problem *sent, const char **id)
{
    struct arena *arena = call->task.arena;
    struct qp_problem problem;
    TRY(qp_problem_settle(sent, arena, &problem));
    struct sent_problem record = *sent;
    record.vectors.lb = (struct bounds){.vector = problem.vectors.lb};
    record.vectors.ub = (struct bounds){.vector = problem.vectors.ub};
    TRY(compact(&problem.P, arena, &record.P));
    TRY(compact(&problem.G, arena, &record.G));
    TRY(compact(&problem.A, arena, &record.A));
    return model_store(call, kind, &record, id);
}

static enum error_code prepare(void *record, const struct task *task, const void **model)
{
    struct prepared_qp *prepared = ARENA_NEW(task->arena, struct prepared_qp, 1);
    TRY(arena_status(task->arena));
    *model = prepared;
    TRY(qp_problem_settle(record, task->arena, &prepared->problem));
    return qp_prepare(&prepared->problem, task, &prepared->plan);
}

static const struct field record_fields[] = {
    FIELDS_MODEL_HEADER("qp", 1),
    {.type = &type_object, .schema = &qp_problem_schema},
    {0},
};

const struct model_kind qp_model_kind = {
    .name = "qp",
    .schema = &(const struct schema){.name = "QpModel",
                                     .doc = "A stored quadratic program.",
                                     .size = sizeof(struct sent_problem),
                                     .fields = record_fields},
    .prepare = prepare};

static const struct field cone_record_fields[] = {
    FIELDS_MODEL_HEADER("cone", 1),
    {.type = &type_object, .schema = &qp_problem_schema},
    {.type = &type_object, .schema = &qp_dims_schema},
    {0},
};

const struct model_kind cone_model_kind = {
    .name = "cone",
    .schema = &(const struct schema){.name = "ConeModel",
                                     .doc = "A stored cone program.",
                                     .size = sizeof(struct sent_problem),
                                     .fields = cone_record_fields},
    .prepare = prepare};
