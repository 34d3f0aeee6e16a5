#include "server/endpoints/svm_model.h"

const char *const SVM_TYPE_NAMES[] = {[SVM_CLASSIFICATION] = "classification",
                                      [SVM_REGRESSION] = "regression",
                                      [SVM_ONE_CLASS] = "one_class",
                                      NULL};

static const char *const KERNEL_NAMES[] = {
    [SVM_RBF] = "rbf",         [SVM_LINEAR] = "linear",           [SVM_POLY] = "poly",
    [SVM_SIGMOID] = "sigmoid", [SVM_PRECOMPUTED] = "precomputed", NULL};

static const struct field kernel_fields[] = {
    FIELD_CHOICE("kernel", struct svm_kernel, kind, .choices = KERNEL_NAMES,
                 .doc = "exp(-gamma |x - z|^2), x'z, (gamma x'z + coef0)^degree, "
                        "tanh(gamma x'z + coef0), or the values in X."),
    FIELD_INTEGER("degree", struct svm_kernel, degree, .initial = SVM_DEFAULT_DEGREE,
                  .range = AT_LEAST(0), .doc = "Of the poly kernel."),
    FIELD_NUMBER("coef0", struct svm_kernel, coef0, .doc = "Of the poly and sigmoid kernels."),
    {0},
};

const struct schema svm_kernel_schema = {.size = sizeof(struct svm_kernel),
                                         .fields = kernel_fields};

/* Version 1 held two-class classifiers, in a subset of these fields, and 2 had no recipe. */
static const struct field record_fields[] = {
    FIELDS_MODEL_HEADER("svm", 3),
    FIELD_CHOICE("type", struct svm_record, model.type, .choices = SVM_TYPE_NAMES,
                 .required = true),
    FIELDS_OF(struct svm_record, model.kernel, .schema = &svm_kernel_schema),
    FIELD_NUMBER("gamma", struct svm_record, model.kernel.gamma, .required = true,
                 .range = POSITIVE, .doc = "The number that training used."),
    FIELD_LABELS("classes", struct svm_record, classes,
                 .doc = "Of a classifier: the labels that had any weight, sorted."),
    FIELD_INTEGER("n_features", struct svm_record, model.features, .required = true,
                  .range = AT_LEAST(1), .doc = "The width of a row."),
    FIELD_INDICES("n_support", struct svm_record, support_counts,
                  .doc = "Of a classifier: the number of support vectors in each class."),
    FIELD_INDICES("support", struct svm_record, support,
                  .doc = "The training row of each support vector."),
    FIELD_MATRIX("support_vectors", struct svm_record, model.support_vectors,
                 .doc = "Class by class, after scaling, and sparse if X was. A precomputed kernel "
                        "has none."),
    FIELD_MATRIX("dual_coef", struct svm_record, model.dual_coef,
                 .doc = "A column for each support vector, and a row for each other class, or one "
                        "row."),
    FIELD_VECTOR("intercept", struct svm_record, model.intercept, .required = true,
                 .doc = "One for each pair of classes, or one."),
    FIELD_VECTOR("probability_a", struct svm_record, model.probability_a,
                 .doc = "For each pair of classes, the first has the probability "
                        "1 / (1 + exp(a f + b)), with f positive for it."),
    FIELD_VECTOR("probability_b", struct svm_record, model.probability_b,
                 .doc = "See probability_a."),
    FIELD_VECTOR("offset", struct svm_record, model.offset,
                 .doc = "With scale: each feature x becomes (x - offset) / spread."),
    FIELD_VECTOR("spread", struct svm_record, model.spread, .doc = "See offset."),
    FIELDS_OF(struct svm_record, preparation, .schema = &preparation_schema),
    {0},
};

const struct schema svm_record_schema = {.name = "SvmModel",
                                         .doc = "Order, layout and signs are scikit-learn's.",
                                         .size = sizeof(struct svm_record),
                                         .fields = record_fields};

struct svm_record svm_record_of(const struct svm_model *model, struct labels classes)
{
    return (struct svm_record){
        .model = *model,
        .classes = classes,
        .support_counts = {model->class_count, model->support_counts},
        .support = {model->support_count, model->support},
    };
}

static enum error_code check_classes(const struct svm_record *record, const struct task *task)
{
    const int count = record->classes.count;
    if (record->model.type == SVM_CLASSIFICATION ? count < 2 : count > 0)
        return error_invalid(task->error, "/model/classes",
                             "The model has %d classes, but a classifier has two or more and other "
                             "types none. Send the model as it was returned.",
                             count);
    if (count == 0)
        return ERR_NONE;
    struct labels distinct;
    const int *places = NULL;
    TRY(labels_classify(&record->classes, task->arena, &distinct, &places));
    if (distinct.count != count)
        return error_invalid(task->error, "/model/classes",
                             "classes holds a label twice. Send the model as it was returned.");
    return ERR_NONE;
}

/* The lengths that a struct svm_model takes for granted. */
static enum error_code check_lengths(const struct svm_record *record, struct error *error)
{
    const struct svm_model *model = &record->model;
    if (record->support_counts.size != record->classes.count)
        return error_invalid(error, "/model/n_support",
                             "n_support has %d entries, but needs one for each of %d classes.",
                             record->support_counts.size, record->classes.count);
    const bool precomputed = model->kernel.kind == SVM_PRECOMPUTED;
    const int count = precomputed ? model->dual_coef.cols : model->support_vectors.rows;
    if ((precomputed || record->support.size) && record->support.size != count)
        return error_invalid(
            error, "/model/support",
            "support has %d entries, but needs one for each of %d support vectors.",
            record->support.size, count);
    return ERR_NONE;
}

/* Fills in what the record says only by the lengths of its arrays. */
static struct svm_model model_of(const struct svm_record *record)
{
    struct svm_model model = record->model;
    model.class_count = record->classes.count;
    model.support_counts = record->support_counts.values;
    model.support = record->support.size ? record->support.values : NULL;
    model.support_count =
        model.kernel.kind == SVM_PRECOMPUTED ? record->support.size : model.support_vectors.rows;
    /* Without support vectors these arrays are empty, and so have lost their shapes. */
    if (model.support_vectors.rows == 0)
        model.support_vectors.cols = model.features;
    if (model.dual_coef.rows == 0)
        model.dual_coef = (struct matrix){.rows = model.class_count ? model.class_count - 1 : 1};
    return model;
}

static enum error_code prepare(void *input, const struct task *task, const void **prepared)
{
    struct svm_record *record = input;
    TRY(check_classes(record, task));
    TRY(check_lengths(record, task->error));
    struct svm_model *model = ARENA_NEW(task->arena, struct svm_model, 1);
    struct svm_machine *machine = ARENA_NEW(task->arena, struct svm_machine, 1);
    TRY(arena_status(task->arena));
    *model = model_of(record);
    if (model->dual_coef.start)
        TRY(matrix_to_dense(&record->model.dual_coef, task->arena, &model->dual_coef));
    TRY(svm_model_check(model, task->error));
    TRY(preparation_check(&record->preparation, model->features, task->arena, task->error));
    *machine = (struct svm_machine){.type = model->type,
                                    .classes = record->classes,
                                    .preparation = &record->preparation,
                                    .features = model->features};
    *prepared = machine;
    return svm_predictor_create(model, task->arena, &machine->predictor);
}

const struct model_kind svm_model_kind = {"svm", &svm_record_schema, prepare};
