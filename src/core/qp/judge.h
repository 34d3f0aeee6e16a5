/* What a search makes of the loop's points. Each context is a struct qp_search. */
#pragma once

#include "core/qp/search.h"

/* Verifies a point, and keeps it if it is the best so far, or if it passes and is preferred. */
bool qp_consider(struct qp_search *search, struct ipm_point point, bool preferred);

/* The verifier costs about a third of an iteration, so it sees only iterates that may pass. */
bool qp_may_pass(const struct qp_search *search, const struct ipm_measures *now);

/* Tells the task's listener, if there is one, in the caller's units. */
ipm_watcher qp_report;

/* For problems without blocks, and with them. */
ipm_judge qp_judge_linear, qp_judge_conic;

/* Tries the finish without an iterate, if that is promising. For problems without blocks. */
enum error_code qp_finish_at_once(struct qp_search *search, int budget);
