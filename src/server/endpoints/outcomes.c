#include "server/endpoints/outcomes.h"

#include "server/endpoints/metrics.h"
#include "server/endpoints/solving.h"

struct survey {
    uint64_t counts[SOLVE_STATUSES];
    struct outcome *first_out_of_time;
};

static void survey_record(const struct schema *schema, char *record, struct survey *survey)
{
    if (schema == &outcome_schema) {
        struct outcome *outcome = (struct outcome *)record;
        if (survey->counts[outcome->status]++ == 0 && outcome->status == STATUS_TIME_LIMIT)
            survey->first_out_of_time = outcome;
        return;
    }
    for (const struct field *field = schema->fields; field->type; field++) {
        char *member = record + field->offset;
        if (field->type == &type_object && !field->given)
            survey_record(field->schema, member, survey);
        if (field->type != &type_list || field->item != &type_object || field->given)
            continue;
        const struct list *list = (struct list *)member;
        for (int k = 0; k < list->count; k++)
            survey_record(field->schema, (char *)list->items + k * field->schema->size, survey);
    }
}

void outcomes_warn(const struct call *call, const struct schema *schema, void *reply)
{
    struct survey survey = {0};
    if (call->time_limit_lowered && schema)
        survey_record(schema, reply, &survey);
    if (survey.first_out_of_time)
        warnings_add(
            &survey.first_out_of_time->warnings, call->task.arena,
            "options.time_limit was lowered to %.0f s. For more, the operator has to raise "
            "--max-time-limit.",
            call->service->max_time_limit);
}

const char *outcomes_count(const struct call *call, const struct endpoint *endpoint, void *reply)
{
    struct survey survey = {0};
    const char *name = NULL;
    if (endpoint->lane == LANE_SOLVE)
        survey_record(endpoint->reply, reply, &survey);
    for (int status = 0; status < SOLVE_STATUSES; status++) {
        if (survey.counts[status] == 0)
            continue;
        metrics_count_solves(call->service->metrics, route_of(endpoint), status,
                             survey.counts[status]);
        name = name ? "mixed" : STATUS_NAMES[status];
    }
    return name;
}
