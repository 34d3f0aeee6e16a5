/* POST /metric/learn */
#include "core/linalg/product.h"
#include "server/endpoints/metric_model.h"
#include "server/endpoints/solving.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

struct options {
    struct metric_options solver;
    double time_limit;
};

static const struct field option_fields[] = {
    FIELD_NUMBER("tolerance", struct options, solver.tolerance, .initial = METRIC_DEFAULT_TOLERANCE,
                 .range = ABOVE_UP_TO(0, 1),
                 .doc = "On (objective - lower_bound) / max(1, objective)."),
    FIELD_INTEGER("max_iterations", struct options, solver.max_iterations,
                  .initial = METRIC_DEFAULT_MAX_ITERATIONS, .range = AT_LEAST(1)),
    FIELD_TIME_LIMIT(struct options, time_limit),
    {0},
};

static const struct schema option_schema = {.size = sizeof(struct options),
                                            .fields = option_fields};

struct arguments {
    struct list groups;
    struct labelled data;
    struct metric_problem problem; /* its points come from either of those */
    struct scaling scaling;
    struct options options;
    struct delivery delivery;
};

static const struct field argument_fields[] = {
    FIELD_LIST("groups", struct arguments, groups, .item = &type_matrix, .json_only = true,
               .doc = "A list of matrices, one for each group, with one point in each row."),
    FIELD_SAMPLES(struct arguments, data.sent,
                  .doc = "Instead of groups: all the points, one in each row or object."),
    FIELD_LABELS("y", struct arguments, data.y, .json_only = true,
                 .doc = "The group of each row of X. A table may have target instead."),
    FIELDS_TABLE_OPTIONS(struct arguments),
    FIELD_NUMBER("push", struct arguments, problem.push, .initial = 1, .range = POSITIVE,
                 .doc = "The weight of keeping other groups away."),
    FIELD_INTEGER("neighbors", struct arguments, problem.neighbors, .initial = NAN,
                  .range = BETWEEN(1, METRIC_MOST_NEIGHBORS),
                  .doc = "Pull each point towards this many of the nearest in its group (LMNN). "
                         "The default is the whole group."),
    FIELD_OBJECT("options", struct arguments, options, .schema = &option_schema),
    FIELDS_OF(struct arguments, delivery, .schema = &delivery_schema),
    {0},
};

struct reply {
    struct metric_result result;
    const char *model_id;
    bool has_model;
    struct metric_record model;
    struct table_report table;
    struct timing timing;
};

static const struct field reply_fields[] = {
    FIELDS_OUTCOME(struct reply, result.outcome),
    FIELD_NUMBER("objective", struct reply, result.objective, .required = true,
                 .doc = "Of the returned A, over every triplet."),
    FIELD_NUMBER("lower_bound", struct reply, result.lower_bound, .required = true,
                 .doc = "From a dual feasible point."),
    FIELD_NUMBER("triplets", struct reply, result.triplets, .required = true),
    FIELD_NUMBER("accuracy_before", struct reply, result.accuracy_before,
                 .doc = "The share of points whose nearest other point is in their group, by "
                        "Euclidean distance."),
    FIELD_NUMBER("accuracy_after", struct reply, result.accuracy_after,
                 .doc = "The same under the learned metric."),
    FIELD_TABLE_REPORT(struct reply, table),
    FIELD_NEW_MODEL_ID(struct reply),
    FIELD_OBJECT("model", struct reply, model, .schema = &metric_record_schema,
                 GIVEN(struct reply, has_model)),
    FIELD_TIMING(struct reply, timing),
    {0},
};

static enum error_code count_points(const struct list *list, struct error *error, int *count)
{
    const struct matrix *groups = list->items;
    char pointer[sizeof error->pointer];
    for (int g = 0; g < list->count; g++) {
        (void)snprintf(pointer, sizeof pointer, "/groups/%d", g);
        if (groups[g].rows == 0)
            return error_invalid(error, pointer, "groups[%d] has no points. Leave it out.", g);
        if (groups[g].cols != groups[0].cols)
            return error_invalid(error, pointer,
                                 "groups[%d] has %d features, but groups[0] has %d. Give every "
                                 "point the same features.",
                                 g, groups[g].cols, groups[0].cols);
        if (groups[g].cols > METRIC_MOST_FEATURES)
            return error_invalid(error, "/groups",
                                 "groups has %d features, and the limit is %d. Select fewer.",
                                 groups[g].cols, METRIC_MOST_FEATURES);
        if (groups[g].rows > INT_MAX - *count)
            return error_invalid(error, pointer, "groups holds too many points. Send a sample.");
        *count += groups[g].rows;
    }
    return ERR_NONE;
}

static enum error_code stack_groups(const struct list *list, const struct task *task,
                                    struct metric_problem *problem)
{
    const struct matrix *groups = list->items;
    const size_t features = groups[0].cols;
    int count = 0;
    TRY(count_points(list, task->error, &count));
    double *values = ARENA_ZEROED(task->arena, double, features *count);
    int *group = ARENA_NEW(task->arena, int, count);
    TRY(arena_status(task->arena));
    for (int g = 0, next = 0; g < list->count; g++)
        for (int i = 0; i < groups[g].rows; i++, next++) {
            row_add(matrix_row(&groups[g], i), 1, values + next * features);
            group[next] = g;
        }
    problem->X = (struct matrix){.rows = count, .cols = groups[0].cols, .values = values};
    problem->group = group;
    problem->group_count = list->count;
    return ERR_NONE;
}

static enum error_code pose_points(struct arguments *arguments, struct call *call)
{
    struct labelled *data = &arguments->data;
    const bool labelled = labelled_was_sent(data, call) || data->y.count;
    if (labelled == (arguments->groups.count > 0))
        return error_invalid(call->task.error, "/groups",
                             "Send the points in exactly one way: as groups, or as X with y.");
    TRY(labelled_prepare(data, TARGET_LABELS, call));
    if (!labelled)
        return stack_groups(&arguments->groups, &call->task, &arguments->problem);
    TRY(labelled_classify(data, &call->task));
    arguments->problem.X = data->X;
    arguments->problem.group = data->places;
    arguments->problem.group_count = data->classes.count;
    return ERR_NONE;
}

static enum error_code standardise(struct matrix *X, struct arena *arena, struct scaling *scaling)
{
    int *rows = ARENA_NEW(arena, int, X->rows);
    TRY(arena_status(arena));
    for (int i = 0; i < X->rows; i++)
        rows[i] = i;
    TRY(scaling_fit(X, X->rows, rows, arena, scaling));
    return scaling_apply(*scaling, X, arena, X);
}

static enum error_code validate(void *input, struct call *call)
{
    struct arguments *arguments = input;
    TRY(labelled_blame(&arguments->data, pose_points(arguments, call), call->task.error));
    if (!arguments->data.choices.scale || arguments->data.is_table) /* a recipe does its own */
        return ERR_NONE;
    return standardise(&arguments->problem.X, call->task.arena, &arguments->scaling);
}

/* The core names X or y, which a request with groups does not have. */
static void point_at_groups(struct error *error)
{
    if (strcmp(error->pointer, "/X") == 0 || strcmp(error->pointer, "/y") == 0)
        (void)snprintf(error->pointer, sizeof error->pointer, "/groups");
}

static enum error_code run(const void *input, struct call *call, void *output)
{
    const struct arguments *arguments = input;
    struct reply *reply = output;
    solve_begin(call, arguments->options.time_limit);
    const enum error_code code =
        metric_learn(&arguments->problem, &arguments->options.solver, &call->task, &reply->result);
    if (code == ERR_INVALID && arguments->groups.count)
        point_at_groups(call->task.error);
    TRY(labelled_blame(&arguments->data, code, call->task.error));
    reply->timing = solve_end(call);
    reply->table = arguments->data.report;
    labelled_warn(&arguments->data, call->task.arena, &reply->result.outcome.warnings);
    reply->model = (struct metric_record){reply->result.model, arguments->scaling,
                                          arguments->data.preparation};
    reply->has_model = arguments->delivery.return_model;
    if (!arguments->delivery.store)
        return ERR_NONE;
    return model_store(call, &metric_model_kind, &reply->model, &reply->model_id);
}

static const struct schema argument_schema = {
    .name = "MetricLearnRequest", .size = sizeof(struct arguments), .fields = argument_fields};
static const struct schema reply_schema =
    REPLY_SCHEMA(struct reply, reply_fields, .name = "MetricLearnReply");

const struct endpoint metric_learn_endpoint = {
    .name = "learnMetric",
    .summary = "Learn a distance that keeps groups tight and apart",
    .lane = LANE_SOLVE,
    .body = &argument_schema,
    .reply = &reply_schema,
    .takes_files = true,
    .validate = validate,
    .run = run};
