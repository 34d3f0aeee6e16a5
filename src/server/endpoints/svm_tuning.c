#include "server/endpoints/svm_tuning.h"

#include "server/codec/describe.h"

static const struct field grid_fields[] = {
    FIELD_VECTOR("C", struct svm_grid, C,
                 .doc = "The values to try. Left out: the request's C, or else a default list."),
    FIELD_VECTOR("gamma", struct svm_grid, gamma,
                 .doc = "The values to try. Left out: the request's gamma if it is a number, or "
                        "else a default list."),
    FIELD_INTEGER("folds", struct svm_grid, folds, .initial = SVM_DEFAULT_FOLDS,
                  .range = AT_LEAST(2), .doc = "Of the cross-validation."),
    {0},
};

static const struct schema grid_schema = {
    .name = "SvmGrid", .size = sizeof(struct svm_grid), .fields = grid_fields};

static enum error_code read_tune(const struct field *field, const struct json *json,
                                 const struct reader *reader, void *member)
{
    struct tune *tune = member;
    if (json_kind(json) == JSON_OBJECT) {
        tune->wanted = true;
        return schema_read(&grid_schema, json, reader, &tune->grid);
    }
    schema_initialise(&grid_schema, &tune->grid);
    if (type_bool.read(field, json, reader, &tune->wanted) != ERR_NONE)
        return reader_expected(reader, json, "true, false or an object with C, gamma and folds");
    return ERR_NONE;
}

static void describe_tune(const struct field *field, struct describer *describer)
{
    (void)field;
    write_open(write_key(describer->writer, "anyOf"), '[');
    write_raw(describer->writer, "{\"type\":\"boolean\"}");
    describe_schema_value(&grid_schema, describer);
    write_close(describer->writer, ']');
}

const struct field_type type_tune = {
    .size = sizeof(struct tune), .read = read_tune, .describe = describe_tune};

static const struct field score_fields[] = {
    FIELD_NUMBER("C", struct svm_score, C, .doc = "Left out where it has no effect."),
    FIELD_NUMBER("gamma", struct svm_score, gamma, .doc = "Left out where it has no effect."),
    FIELD_NUMBER(
        "score", struct svm_score, score, .required = true,
        .doc = "Weighted accuracy, or R^2, over all held-out rows; null if time ran out first."),
    {0},
};

static const struct schema score_schema =
    REPLY_SCHEMA(struct svm_score, score_fields, .name = "SvmScore");

static const struct field report_fields[] = {
    FIELD_INTEGER("folds", struct tuning_report, found.folds, .required = true),
    FIELD_LIST("scores", struct tuning_report, scores, .item = &type_object,
               .schema = &score_schema, .required = true, .doc = "One for each point of the grid."),
    FIELD_OBJECT("best", struct tuning_report, found.best, .schema = &score_schema,
                 .required = true, .doc = "What the model was then trained with, on all rows."),
    FIELD_NUMBER("baseline", struct tuning_report, found.baseline, .required = true,
                 .doc = "The score of always guessing the weightiest class, or the mean."),
    {0},
};

const struct schema tuning_report_schema =
    REPLY_SCHEMA(struct tuning_report, report_fields, .name = "SvmTuning");

static struct svm_score without_idle_parameters(const struct svm_problem *problem,
                                                struct svm_score score)
{
    score.C = svm_problem_has_C(problem) ? score.C : NAN;
    score.gamma = svm_kernel_has_gamma(problem->kernel.kind) ? score.gamma : NAN;
    return score;
}

enum error_code tuning_report_create(const struct svm_problem *problem,
                                     const struct svm_tuning *tuning, struct arena *arena,
                                     struct tuning_report *report)
{
    struct svm_score *scores = ARENA_NEW(arena, struct svm_score, tuning->count);
    TRY(arena_status(arena));
    for (int k = 0; k < tuning->count; k++)
        scores[k] = without_idle_parameters(problem, tuning->scores[k]);
    *report = (struct tuning_report){*tuning, {tuning->count, scores}};
    report->found.best = without_idle_parameters(problem, tuning->best);
    return ERR_NONE;
}
