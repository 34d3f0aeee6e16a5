/* The search for an optimum: the interior-point loop on the presolved problem, with the verifier
 * as its judge. It knows nothing of infeasibility, so the auxiliary problems use it too. */
#pragma once

#include "core/qp/prepared.h"

/* Sees each iterate of a problem with blocks, unverified, and ends the search by returning true. */
struct qp_watcher {
    bool (*suffices)(void *context, const struct qp_answer *answer, double merit);
    void *context;
    const bool *balanced; /* optional: while it is false, mended multipliers are shown too */
};

struct qp_search {
    const struct qp_prepared *prepared;
    const struct task *task;
    struct qp_verifier *verifier;
    struct qp_recovery recovery;
    struct qp_watcher watcher; /* optional */
    struct ipm *ipm;
    enum ipm_stop stop;
    struct qp_answer best, candidate;
    double *zeroed, *origin; /* see judge_conic.c */
    double finish_merit;     /* at the last attempt to finish */
    double mend_below;       /* the merit at which ipm_mend() is next tried */
    int iterations_since_pass;
    int spent_elsewhere, next_report; /* reports count the iterations of the whole solve */
    bool singular;                    /* P is known to be nearly so */
    bool aimless;                     /* the objective is zero */
    bool expecting, far_allowed;
};

/* Answers are judged by the verifier's data, which need only have the same matrices. A cautious
 * search takes equal primal and dual steps, and so another path. */
enum error_code qp_search_create(const struct qp_prepared *prepared, struct qp_verifier *verifier,
                                 bool cautious, const struct task *task, struct qp_search *search);

/* Opens with the constraints that bind in the answer to a similar problem. */
void qp_search_expect(struct qp_search *search, const struct qp_result *similar);

/* Runs for at most *budget iterations and takes them from it. Afterwards best holds an answer. */
enum error_code qp_search_run(struct qp_search *search, int *budget);

/* The same, carrying on past signs that there is no optimum. */
enum error_code qp_search_run_to_the_end(struct qp_search *search, int *budget);

/* The last iterate, if it is far larger or smaller than the scaling foresaw; otherwise NULL. It
 * lasts until the search runs again. */
const double *qp_search_surprise(struct qp_search *search);

static inline bool qp_search_succeeded(const struct qp_search *search)
{
    return search->best.excess <= 1;
}
