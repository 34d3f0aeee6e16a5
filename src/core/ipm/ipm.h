/* The primal-dual predictor-corrector method, for
 *
 *     minimise x'Px/2 + q'x   subject to   lower <= (x, Cx) <= upper,   offset - Cx in the cone
 *
 * The first limits hold for the variables and the linear rows of C, the second for the rows after
 * them. Only the back end knows P and C. The data should be scaled to sizes near one.
 *
 * The loop grants no status: its judge does, from the caller's own data. */
#pragma once

#include "core/base/outcome.h"
#include "core/kkt/kkt.h"

struct ipm_problem {
    struct kkt kkt;
    const double *q;
    /* One for each variable, then each linear row; infinite where there is no limit. Equal limits
     * make a row an equality. A variable's limits must differ, and a row must have one. */
    const double *lower, *upper;
    struct cone_shape blocks;
    const double *offset; /* one for each row of a block */
    bool equal_steps;     /* take the same step in the primal and the dual */
};

/* y has a multiplier for each variable and then each row: positive at an upper limit, negative at a
 * lower one, in the cone on a block. At an optimum, Px + q + [I C'] y = 0. */
struct ipm_point {
    double *x, *y;
    double *s; /* the slacks of the blocks */
};

/* How far an iterate is from optimal, in the scaled problem. */
struct ipm_measures {
    int iteration;
    double objective;
    double gap;          /* s'z */
    double primal, dual; /* the largest residuals */
    double merit;        /* the largest of the three, each relative to the size of its terms */
    int undecided;       /* limits whose guessed state, held or not, the last step changed */
};

/* A scaled variable this large is more likely running off than nearing an optimum. */
#define IPM_RUNAWAY 1e7

struct ipm;

/* Sees every iterate, and sets *done to end the loop. It may call ipm_finish(), and it
 * reports the task's progress, which only it can put in the caller's units. */
typedef enum error_code ipm_judge(void *context, struct ipm *ipm, const struct ipm_measures *now,
                                  bool *done);

enum ipm_stop {
    IPM_JUDGED,
    IPM_AT_ROUNDING, /* it converged as far as doubles allow, and the judge wanted more */
    IPM_STALLED,
    IPM_DIVERGING,
    IPM_OUT_OF_TIME,
    IPM_OUT_OF_ITERATIONS,
};

/* The problem's arrays and the task must outlive the solver. */
enum error_code ipm_create(const struct ipm_problem *problem, const struct task *task,
                           struct ipm **out);

/* Iterates until the count of iterations reaches max_iterations, or *stop says why not. After
 * IPM_DIVERGING, a sign that there may be no optimum, another call carries on regardless. */
enum error_code ipm_run(struct ipm *ipm, int max_iterations, ipm_judge *judge, void *context,
                        enum ipm_stop *stop);

/* The same for a problem that is known to have an optimum, where divergence is a false alarm. */
enum error_code ipm_run_to_the_end(struct ipm *ipm, int max_iterations, ipm_judge *judge,
                                   void *context, enum ipm_stop *stop);

int ipm_iterations(const struct ipm *ipm);

/* The iterate being judged, and the one with the least merit so far (zero if there was none). */
struct ipm_point ipm_current(const struct ipm *ipm);
struct ipm_point ipm_best(const struct ipm *ipm);

/* Before the first run: the finish's first guess for an activity, -1 for its lower limit and 1 for
 * its upper, which must be finite. Without one, the guess is that it is at neither. */
void ipm_expect(struct ipm *ipm, int activity, int side);

/* Sees the point of each round that the finish makes before there is an iterate. */
typedef void ipm_watcher(void *context, struct ipm_point point, int iteration);

void ipm_watch_opening(struct ipm *ipm, ipm_watcher *watcher, void *context);

/* Guesses from the current iterate which limits hold with equality, or takes what is expected. Then
 * it solves for the guess and corrects it, for at most so many rounds, each of which counts as an
 * iteration. *settled says that the guess confirmed itself; either way *point has its variables
 * exactly on the limits guessed, zero multipliers elsewhere, and is yet to be verified. For
 * problems without blocks. The iterate does not change. */
enum error_code ipm_finish(struct ipm *ipm, int rounds, struct ipm_point *point, bool *settled);

/* Curvature below the finish's regularisation leaves a tiny residual, but a large error in x. If
 * the last finish fell short of rounding, this carries on from its point with next to none. */
enum error_code ipm_finish_undamped(struct ipm *ipm, int rounds, bool *improved);

/* Moves the variables of the finish's point that are within its noise of a limit onto that limit,
 * which the rounding in a large system keeps them from. False if there are none. */
bool ipm_snap(struct ipm *ipm);

/* For a judge that wants multipliers with no dual residual, whatever their gap. Shows look a series
 * of them, each of which counts as an iteration, until it sets *done or they stop improving. Then
 * the iterate is as before. For problems with blocks and without P. */
enum error_code ipm_mend(struct ipm *ipm, ipm_judge *look, void *context);

/* The status of an answer that the verifier did not accept. */
enum solve_status ipm_unverified_status(enum ipm_stop stop);
