/* The fields and the clock that every solving endpoint shares. */
#pragma once

#include "core/base/outcome.h"
#include "server/endpoints/endpoint.h"
#include "server/endpoints/job_view.h"

#define FIELD_TIME_LIMIT(record, member)                                                          \
    FIELD_NUMBER("time_limit", record, member, .initial = NAN, .range = POSITIVE,                 \
                 .doc = "Seconds of solving, after which the best point so far is returned. The " \
                        "default is the daemon's --time-limit, 300 unless it is set, and its "    \
                        "--max-time-limit caps it.")

/* status, iterations and warnings, from a struct outcome. */
#define FIELDS_OUTCOME(record, member) FIELDS_OF(record, member, .schema = &outcome_schema)

#define FIELD_WARNINGS(record, member)                                                     \
    FIELD_OF(type_warnings, struct warnings, "warnings", record, member, .required = true, \
             .doc = "What the caller should know about this answer.")

#define FIELD_TIMING(record, member) \
    FIELD_OBJECT("timing", record, member, .schema = &timing_schema, .required = true)

/* What a solver has reported. It starts as zeros. */
struct history {
    struct list steps;
    struct task watched; /* as it was, since a job's listener still has to hear */
};

#define FIELD_WANTS_HISTORY(record, member) \
    FIELD_BOOL("history", record, member, .doc = "Also return each iteration's objective and gap.")

/* member is the steps of a struct history. */
#define FIELD_HISTORY(record, member)                                                        \
    FIELD_LIST("history", record, member, .item = &type_object, .schema = &progress_schema,  \
               .doc = "On request, the first 1,000 interior-point iterates. A problem that " \
                      "is solved without any has none.")

extern const char *const STATUS_NAMES[]; /* ends in NULL */
extern const struct schema outcome_schema, timing_schema;
extern const struct field_type type_warnings;

/* Starts the clock and sets the task's deadline. time_limit is NAN for the daemon's default, or
 * INFINITY for work that cannot stop early. */
void solve_begin(struct call *call, double time_limit);

/* After solve_begin(): the task for an analysis that may refuse the problem, and that ends without
 * an error at its deadline. A rehearsal gives it a moment, instead of cancelling it at once. */
struct task solve_analysis_task(const struct call *call);

/* Makes *task one that also keeps its reports in history. */
enum error_code solve_record(struct task *task, struct history *history);

/* Stops the clock, and returns the reply's timing. */
struct timing solve_end(struct call *call);
