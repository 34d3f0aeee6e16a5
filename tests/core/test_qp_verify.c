/* Answers that the verifier must refuse, and that no solver is likely to offer it. */
#include "core/qp/verify.h"
#include "support/fixture.h"
#include "support/literals.h"

/* Minimise t subject to t >= |(0, 0)|. Any z = (1, a, 0) balances, with no gap. */
static void multipliers_must_lie_in_their_cone(void **state)
{
    struct fixture *f = *state;
    const struct qp_problem problem = {
        .G = MATRIX(3, 1, -1, 0, 0),
        .vectors = {.q = VECTOR(1), .h = VECTOR(0, 0, 0)},
        .dims = &(struct qp_dims){.second_order_count = 1, .second_order = (int[]){3}}};
    const struct qp_options options = {.tolerance = QP_DEFAULT_TOLERANCE};
    const double ones[] = {1, 1, 1};
    struct qp_data data;
    struct qp_verifier verifier;
    struct qp_answer answer;
    assert_int_equal(qp_data_create(&problem, &f->task, &data), ERR_NONE);
    assert_int_equal(qp_verifier_create(&data, &options, &f->task, &verifier), ERR_NONE);
    assert_int_equal(qp_answer_create(&data, &f->arena, &answer), ERR_NONE);
    answer.x[0] = 0;
    answer.multipliers.z[0] = 1;
    answer.multipliers.z[1] = 0.999;
    assert_true(qp_verify_optimum(&verifier, (struct qp_units){ones, ones}, &answer));
    answer.multipliers.z[1] = 1.001;
    assert_false(qp_verify_optimum(&verifier, (struct qp_units){ones, ones}, &answer));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(multipliers_must_lie_in_their_cone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
