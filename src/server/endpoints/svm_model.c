#include "server/endpoints/svm_model.h"

static const char *const KERNEL_NAMES[] = {
    [SVM_RBF] = "rbf", [SVM_LINEAR] = "linear", [SVM_POLY] = "poly", NULL};

static const struct field kernel_fields[] = {
    FIELD_CHOICE("kernel", struct svm_kernel, kind, .choices = KERNEL_NAMES,
                 .doc = "exp(-gamma |x - z|^2), x'z, or (gamma x'z + coef0)^degree."),
    FIELD_INTEGER("degree", struct svm_kernel, degree, .initial = 3, .range = AT_LEAST(0),
                  .doc = "Of the poly kernel."),
    FIELD_NUMBER("coef0", struct svm_kernel, coef0, .doc = "Of the poly kernel."),
    {0},
};

const struct schema svm_kernel_schema = {.size = sizeof(struct svm_kernel),
                                         .fields = kernel_fields};

static const struct field record_fields[] = {
    FIELDS_MODEL_HEADER("svm", 1),
    FIELD_CONSTANT("type", "classification"),
    FIELDS_OF(struct svm_record, kernel, .schema = &svm_kernel_schema),
    FIELD_NUMBER("gamma", struct svm_record, kernel.gamma, .required = true, .range = POSITIVE,
                 .doc = "The number that training used."),
    FIELD_LABELS("classes", struct svm_record, classes, .required = true,
                 .doc = "Sorted. A positive decision value means the second."),
    FIELD_INTEGER("n_features", struct svm_record, features, .required = true, .range = AT_LEAST(1),
                  .doc = "The width of a row."),
    FIELD_INDICES("n_support", struct svm_record, support_counts, .required = true,
                  .doc = "The number of support vectors in each class."),
    FIELD_INDICES("support", struct svm_record, support,
                  .doc = "The training row of each support vector."),
    FIELD_MATRIX("support_vectors", struct svm_record, support_vectors,
                 .doc = "Class by class, and sparse if X was."),
    FIELD_MATRIX("dual_coef", struct svm_record, dual_coef,
                 .doc = "One row, with y alpha for each support vector."),
    FIELD_VECTOR("intercept", struct svm_record, intercept, .required = true,
                 .doc = "One for each pair of classes."),
    {0},
};

const struct schema svm_record_schema = {.name = "SvmModel",
                                         .doc = "Order, layout and signs are scikit-learn's.",
                                         .size = sizeof(struct svm_record),
                                         .fields = record_fields};

struct svm_record svm_record_of(const struct svm_model *model, struct labels classes)
{
    return (struct svm_record){
        .kernel = model->kernel,
        .classes = classes,
        .features = model->support_vectors.cols,
        .support_counts = {model->class_count, model->support_counts},
        .support = {model->support_vectors.rows, model->support},
        .support_vectors = model->support_vectors,
        .dual_coef = model->dual_coef,
        .intercept = model->intercept,
    };
}

/* The sizes that a struct svm_model takes for granted. */
static enum error_code check_record(const struct svm_record *record, const struct task *task)
{
    const struct matrix *vectors = &record->support_vectors;
    struct labels distinct;
    const int *places = NULL;
    TRY(labels_classify(&record->classes, task->arena, &distinct, &places));
    if (distinct.count != record->classes.count)
        return error_invalid(task->error, "/model/classes",
                             "classes holds a label twice. Send the model as it was returned.");
    if (record->support_counts.size != record->classes.count)
        return error_invalid(task->error, "/model/n_support",
                             "n_support has %d entries, but needs one for each of %d classes.",
                             record->support_counts.size, record->classes.count);
    if (record->support.size && record->support.size != vectors->rows)
        return error_invalid(
            task->error, "/model/support",
            "support has %d entries, but needs one for each of %d support vectors.",
            record->support.size, vectors->rows);
    if (vectors->rows && vectors->cols != record->features)
        return error_invalid(task->error, "/model/support_vectors",
                             "support_vectors has %d columns, but n_features is %d.", vectors->cols,
                             record->features);
    return ERR_NONE;
}

static enum error_code prepare(void *input, const struct task *task, const void **prepared)
{
    const struct svm_record *record = input;
    TRY(check_record(record, task));
    struct svm_model model = {
        .kernel = record->kernel,
        .class_count = record->classes.count,
        .support_counts = record->support_counts.values,
        .support = record->support.values,
        .support_vectors = record->support_vectors,
        .dual_coef = record->dual_coef,
        .intercept = record->intercept,
    };
    /* Training that is stopped at once leaves no support vectors, and empty arrays have no shape.
     */
    model.support_vectors.cols = record->features;
    if (model.dual_coef.rows == 0)
        model.dual_coef = (struct matrix){.rows = model.class_count - 1};
    TRY(svm_model_check(&model, task->error));
    if (record->dual_coef.start && record->dual_coef.rows)
        TRY(matrix_to_dense(&record->dual_coef, task->arena, &model.dual_coef));
    struct svm_classifier *classifier = ARENA_NEW(task->arena, struct svm_classifier, 1);
    TRY(arena_status(task->arena));
    classifier->classes = record->classes;
    *prepared = classifier;
    return svm_predictor_create(&model, task->arena, &classifier->predictor);
}

const struct model_kind svm_model_kind = {"svm", &svm_record_schema, prepare};
