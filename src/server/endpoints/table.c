/* POST /table */
#include "core/linalg/select.h"
#include "server/endpoints/solving.h"
#include "server/endpoints/svm_model.h"
#include "server/tables/preview.h"

#include <sys/param.h>

struct arguments {
    struct labelled data;
    enum svm_type type;
    int limit;
    bool sample;
    struct reading reading;
    struct fit fit;
};

static const struct field argument_fields[] = {
    FIELD_SAMPLES(struct arguments, data.sent, .required = true, .doc = "One row in each object."),
    FIELDS_TABLE_OPTIONS(struct arguments),
    FIELD_OF(type_weights, struct weights, "sample_weight", struct arguments, data.weights,
             .doc = "As in training."),
    FIELD_CHOICE("type", struct arguments, type, .choices = SVM_TYPE_NAMES,
                 .doc = "As in training: whether the target holds labels or quantities."),
    FIELD_INTEGER("limit", struct arguments, limit, .initial = 1000, .range = AT_LEAST(0),
                  .doc = "The most rows to return. The report covers all."),
    FIELD_BOOL("sample", struct arguments, sample,
               .doc = "Return evenly spaced rows instead of the first."),
    {0},
};

struct reply {
    struct table_report table;
    struct preview X;
    struct labels y;
    struct indices rows;
    struct preparation preparation;
    struct warnings warnings;
    struct timing timing;
};

static const struct field reply_fields[] = {
    FIELD_OBJECT("table", struct reply, table, .schema = &table_report_schema, .required = true),
    FIELD_OF(type_preview, struct preview, "X", struct reply, X, .required = true,
             .doc = "The rows in use, with clean values; for a LIBSVM file a sparse matrix."),
    FIELD_LABELS("y", struct reply, y, .doc = "The labels of a LIBSVM file."),
    FIELD_INDICES("rows", struct reply, rows, .required = true,
                  .doc = "The number of each row of X among those sent, from 0."),
    FIELDS_OF(struct reply, preparation, .schema = &preparation_schema),
    FIELD_WARNINGS(struct reply, warnings),
    FIELD_TIMING(struct reply, timing),
    {0},
};

static enum error_code validate(void *input, struct call *call)
{
    struct arguments *arguments = input;
    if (call->form == FORM_JSON && !arguments->data.sent.table)
        return error_invalid(call->task.error, "/X",
                             "X is a matrix, which is used as it is. Send an array of objects, or "
                             "the body as text/csv or text/x-libsvm.");
    arguments->reading.scratch = call->task.arena; /* the reply is written from it */
    return labelled_read(&arguments->data, svm_target_use(arguments->type), call,
                         &arguments->reading, &arguments->fit);
}

static enum error_code run(const void *input, struct call *call, void *output)
{
    const struct arguments *arguments = input;
    const struct labelled *data = &arguments->data;
    struct arena *arena = call->task.arena;
    struct reply *reply = output;
    solve_begin(call, INFINITY);
    const int used = data->report.rows_used, count = MIN(used, arguments->limit);
    int *rows = ARENA_NEW(arena, int, count), *numbers = ARENA_NEW(arena, int, count);
    reply->X =
        (struct preview){data->is_table ? &arguments->fit : NULL,
                         {count, rows},
                         .cursors = ARENA_NEW(arena, const char *, data->report.columns.count)};
    TRY(arena_status(arena));
    for (int k = 0; k < count; k++) {
        rows[k] = arguments->sample ? (int)((int64_t)k * used / count) : k;
        numbers[k] = data->row_numbers ? data->row_numbers[rows[k]] : rows[k];
    }
    if (!data->is_table) {
        TRY(matrix_pick_rows(&data->X, count, rows, arena, &reply->X.matrix));
        TRY(labels_pick(&data->y, data->y.count ? count : 0, rows, arena, &reply->y));
    }
    reply->rows = (struct indices){count, numbers};
    reply->table = data->report;
    reply->preparation = data->preparation;
    labelled_warn(data, arena, &reply->warnings);
    reply->timing = solve_end(call);
    return ERR_NONE;
}

static const struct schema argument_schema = {
    .name = "TableRequest", .size = sizeof(struct arguments), .fields = argument_fields};
static const struct schema reply_schema =
    REPLY_SCHEMA(struct reply, reply_fields, .name = "TableReply");

const struct endpoint table_endpoint = {.name = "readTable",
                                        .summary = "Show how a table would be read",
                                        .lane = LANE_QUICK,
                                        .body = &argument_schema,
                                        .reply = &reply_schema,
                                        .takes_files = true,
                                        .validate = validate,
                                        .run = run};
