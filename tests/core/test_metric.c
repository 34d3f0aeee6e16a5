#include "support/fixture.h"

#include "core/metric/order.h"
#include "core/metric/whiten.h"

#include <math.h>
#include <string.h>

static const struct metric_options DEFAULTS = {METRIC_DEFAULT_TOLERANCE,
                                               METRIC_DEFAULT_MAX_ITERATIONS};

/* A problem whose arrays a test may change. Point i is in group i % groups. */
struct sample {
    struct metric_problem problem;
    double *X;
    int *group;
};

static struct sample random_sample(struct fixture *fixture, int count, int features, int groups)
{
    double *X = random_normals(fixture, (size_t)count * features);
    const double *centres = random_normals(fixture, (size_t)groups * features);
    int *group = ARENA_NEW(&fixture->arena, int, count);
    for (int i = 0; i < count; i++) {
        group[i] = i % groups;
        for (int a = 0; a < features; a++)
            X[i * features + a] += 2 * centres[group[i] * features + a];
    }
    const struct matrix points = {.rows = count, .cols = features, .values = X};
    return (struct sample){{points, group, groups, 1, 0}, X, group};
}

static double distance(const struct matrix *X, const double *A, int i, int j)
{
    double sum = 0;
    for (int a = 0; a < X->cols; a++)
        for (int b = 0; b < X->cols; b++)
            sum += (matrix_at(X, i, a) - matrix_at(X, j, a)) * A[a * X->cols + b] *
                   (matrix_at(X, i, b) - matrix_at(X, j, b));
    return sum;
}

static double euclidean(const struct matrix *X, int i, int j)
{
    double sum = 0;
    for (int a = 0; a < X->cols; a++)
        sum += pow(matrix_at(X, i, a) - matrix_at(X, j, a), 2);
    return sum;
}

static bool is_target(const struct metric_problem *problem, int i, int j)
{
    if (problem->group[j] != problem->group[i] || !problem->neighbors)
        return problem->group[j] == problem->group[i];
    int nearer = 0;
    for (int k = 0; k < problem->X.rows; k++) {
        const double lead = euclidean(&problem->X, i, j) - euclidean(&problem->X, i, k);
        nearer +=
            k != i && problem->group[k] == problem->group[i] && (lead > 0 || (lead == 0 && k < j));
    }
    return j != i && nearer < problem->neighbors;
}

static double brute_force(const struct metric_problem *problem, const double *A)
{
    const struct matrix *X = &problem->X;
    double sum = 0;
    for (int i = 0; i < X->rows; i++)
        for (int j = 0; j < X->rows; j++) {
            if (!is_target(problem, i, j))
                continue;
            const double near = distance(X, A, i, j);
            sum += near;
            for (int k = 0; k < X->rows; k++)
                if (problem->group[k] != problem->group[i])
                    sum += problem->push * fmax(0, 1 + near - distance(X, A, i, k));
        }
    return sum;
}

/* Learns, and checks all that an optimal answer promises. */
static struct metric_result certified(struct fixture *fixture, const struct metric_problem *problem)
{
    struct metric_result result;
    assert_int_equal(metric_learn(problem, &DEFAULTS, &fixture->task, &result), ERR_NONE);
    assert_int_equal(result.outcome.status, STATUS_OPTIMAL);
    const double size = fmax(1, result.objective);
    assert_near(result.objective, brute_force(problem, result.model.A.values), 1e-8 * size);
    assert_near(result.lower_bound, result.objective, DEFAULTS.tolerance * size);
    assert_true(result.lower_bound <= result.objective);
    assert_int_equal(metric_model_check(&result.model, &fixture->task), ERR_NONE);
    for (int a = 0; a < problem->X.cols; a++)
        assert_true(matrix_at(&result.model.L, a, a) >= 0);
    return result;
}

/* (L + E)'(L + E) for a small random E. */
static double *nearby_metric(struct fixture *fixture, const struct matrix *L)
{
    const int d = L->cols;
    double *F = random_normals(fixture, (size_t)d * d);
    double *A = ARENA_ZEROED(&fixture->arena, double, (size_t)d *d);
    for (int at = 0; at < d * d; at++)
        F[at] = L->values[at] + 1e-3 * F[at];
    for (int at = 0; at < d * d; at++)
        for (int r = 0; r < d; r++)
            A[at] += F[r * d + at / d] * F[r * d + at % d];
    return A;
}

static void no_nearby_metric_beats_the_bound(void **state)
{
    struct fixture *fixture = *state;
    for (int seed = 0; seed < 60; seed++) {
        fixture_reseed(fixture, seed);
        struct sample sample =
            random_sample(fixture, 5 + random_below(fixture, seed < 40 ? 14 : 50),
                          1 + random_below(fixture, 5), 2 + seed % 3);
        sample.problem.push = pow(10, random_below(fixture, 5) - 2);
        sample.problem.neighbors = seed % 2 ? 1 + random_below(fixture, 5) : 0;
        const struct metric_result result = certified(fixture, &sample.problem);
        for (int rival = 0; rival < 5; rival++)
            assert_true(brute_force(&sample.problem, nearby_metric(fixture, &result.model.L)) >=
                        result.lower_bound - 1e-9);
    }
}

/* With points 0, 1 against 3 the objective is 2a + 2(1 - 9a)+ + 2(1 - 4a)+ + (1 - 8a)+ + (1 - 3a)+,
 * which is least at a = 1/3. */
static void solves_a_problem_known_in_closed_form(void **state)
{
    const struct metric_problem problem = {
        {.rows = 3, .cols = 1, .values = (double[]){0, 3, 1}}, (int[]){0, 1, 0}, 2, 1, 0};
    const struct metric_result result = certified(*state, &problem);
    assert_near(result.model.A.values[0], 1.0 / 3, 1e-6);
    assert_near(result.objective, 2.0 / 3, 1e-6);
    assert_near(result.triplets, 6, 0);
}

static void units_and_offsets_do_not_matter(void **state)
{
    const struct sample sample = random_sample(*state, 18, 3, 2);
    const double plain = certified(*state, &sample.problem).objective;
    for (size_t i = 0; i < 18; i++) {
        sample.X[3 * i] *= 1e-6;
        sample.X[3 * i + 1] = 1e6 * sample.X[3 * i + 1] + 1e12;
    }
    assert_near(certified(*state, &sample.problem).objective, plain, 2e-6 * fmax(1, plain));
}

static void directions_without_variance_get_no_weight(void **state)
{
    const struct sample sample = random_sample(*state, 16, 4, 2);
    for (size_t i = 0; i < 16; i++) {
        sample.X[4 * i] = 7;
        sample.X[4 * i + 3] = 10 * sample.X[4 * i + 1] - sample.X[4 * i + 2];
    }
    const struct metric_result result = certified(*state, &sample.problem);
    const struct matrix *A = &result.model.A;
    assert_true(result.model.rank > 0);
    for (int a = 0; a < 4; a++) {
        assert_near(matrix_at(A, a, 0), 0, 0);
        assert_near(10 * matrix_at(A, a, 1) - matrix_at(A, a, 2) - matrix_at(A, a, 3), 0, 1e-11);
    }
    assert_non_null(strstr(result.outcome.warnings.first->text, "2 of 4"));
}

static void a_feature_may_give_one_group_away(void **state)
{
    const struct sample sample = random_sample(*state, 21, 2, 3);
    for (size_t i = 0; i < 21; i++) {
        sample.X[2 * i] = random_normal(*state) + sample.group[i];
        sample.X[2 * i + 1] = sample.group[i] == 1;
    }
    assert_true(certified(*state, &sample.problem).objective > 1);
}

static void more_features_than_points_cost_nothing(void **state)
{
    const struct sample sample = random_sample(*state, 9, 20, 3);
    const struct metric_result result = certified(*state, &sample.problem);
    assert_near(result.objective, 0, 1e-9);
    assert_int_equal(result.model.rank, 2);
}

/* Whole numbers give ties between neighbours, and points that several groups share. */
static void ties_and_shared_points_are_counted_exactly(void **state)
{
    for (int seed = 0; seed < 12; seed++) {
        fixture_reseed(*state, seed);
        struct sample sample = random_sample(*state, 40, 2, 3);
        for (int at = 0; at < 80; at++)
            sample.X[at] = round(sample.X[at] / 2);
        sample.problem.neighbors = seed % 4;
        certified(*state, &sample.problem);
    }
}

static void a_group_may_have_one_point(void **state)
{
    struct sample sample = random_sample(*state, 12, 2, 2);
    sample.group[11] = sample.problem.group_count++;
    assert_near(certified(*state, &sample.problem).triplets, 36 * 6 + 25 * 7 + 11, 0);
    sample.problem.neighbors = 5;
    assert_near(certified(*state, &sample.problem).triplets, 6 * 5 * 6 + 5 * 4 * 7, 0);
}

static void identical_groups_give_the_zero_metric(void **state)
{
    const struct sample sample = random_sample(*state, 8, 2, 2);
    for (size_t i = 0; i < 8; i += 2)
        memcpy(sample.X + 2 * (i + 1), sample.X + 2 * i, 2 * sizeof *sample.X);
    for (int round = 0; round < 2; round++) {
        const struct metric_result result = certified(*state, &sample.problem);
        assert_int_equal(result.model.rank, 0);
        assert_near(result.objective, result.triplets, 0);
        assert_non_null(strstr(result.outcome.warnings.last->text, "A = 0"));
        memset(sample.X, 0, 16 * sizeof *sample.X); /* and then with all points the same */
    }
}

static void stopping_early_keeps_both_numbers_true(void **state)
{
    struct fixture *fixture = *state;
    const struct sample sample = random_sample(fixture, 24, 2, 4);
    const double optimum = certified(fixture, &sample.problem).objective;
    const struct metric_options hurried = {DEFAULTS.tolerance, 4};
    const enum solve_status expected[] = {STATUS_ITERATION_LIMIT, STATUS_TIME_LIMIT};
    struct metric_result result;
    for (int round = 0; round < 2; round++) {
        assert_int_equal(metric_learn(&sample.problem, &hurried, &fixture->task, &result),
                         ERR_NONE);
        assert_int_equal(result.outcome.status, expected[round]);
        assert_near(result.objective, brute_force(&sample.problem, result.model.A.values), 1e-6);
        assert_true(result.lower_bound < optimum && optimum < result.objective);
        fixture->task.deadline = 0;
    }
    const atomic_bool cancelled = true;
    fixture->task.cancelled = &cancelled;
    assert_int_equal(metric_learn(&sample.problem, &hurried, &fixture->task, &result),
                     ERR_CANCELLED);
}

static void assert_refused(struct fixture *fixture, struct sample sample, const char *words)
{
    struct metric_result result;
    assert_int_equal(metric_learn(&sample.problem, &DEFAULTS, &fixture->task, &result),
                     ERR_INVALID);
    assert_non_null(strstr(fixture->error.message, words));
}

static void refuses_what_it_cannot_solve(void **state)
{
    assert_refused(*state, random_sample(*state, 5, 2, 1), "one group");
    assert_refused(*state, random_sample(*state, METRIC_MOST_POINTS + 1, 1, 2), "sample");
    assert_refused(*state, random_sample(*state, 210, 205, 2), "205 directions");
    assert_refused(*state, random_sample(*state, 4, 1001, 2), "1001 features");
    const struct sample huge = random_sample(*state, 4, 2, 2);
    huge.X[1] = 1e300;
    assert_refused(*state, huge, "Feature 1");
}

static void a_lack_of_memory_is_an_error_at_any_point(void **state)
{
    struct fixture *fixture = *state;
    enum error_code code = ERR_MEMORY;
    for (size_t room = 0; code == ERR_MEMORY; room += 8 << 10) {
        fixture->budget.limit = SIZE_MAX;
        fixture_reseed(fixture, 1);
        const struct sample sample = random_sample(fixture, 12, 3, 2);
        struct metric_result result;
        fixture->budget.limit = fixture->budget.used + room;
        code = metric_learn(&sample.problem, &DEFAULTS, &fixture->task, &result);
    }
    assert_int_equal(code, ERR_NONE);
}

static void transformed_points_have_the_learned_distances(void **state)
{
    struct fixture *fixture = *state;
    const struct sample sample = random_sample(fixture, 15, 3, 3);
    const struct metric_model model = certified(fixture, &sample.problem).model;
    const struct matrix X = random_sample(fixture, 300, 3, 1).problem.X;
    const double identity[] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    struct matrix mapped;
    assert_int_equal(metric_transform(&model, &X, 0, &fixture->task, &mapped), ERR_NONE);
    for (int i = 0; i < X.rows; i++)
        assert_near(distance(&mapped, identity, i, 0), distance(&X, model.A.values, i, 0), 1e-10);
}

static void many_points_are_whitened_in_blocks_that_heed_the_deadline(void **state)
{
    enum { COUNT = 5000, FEATURES = 4, RANK = 3 };
    struct fixture *f = *state;
    const struct sample sample = random_sample(f, COUNT, FEATURES, 3);
    for (size_t i = 0; i < COUNT; i++)
        sample.X[i * FEATURES + 3] = sample.X[i * FEATURES] - 2 * sample.X[i * FEATURES + 1];
    struct points points;
    struct whitening whitening;
    assert_int_equal(points_create(&sample.problem, &f->task, &points), ERR_NONE);
    assert_int_equal(whiten(&points, &f->task, &whitening), ERR_NONE);
    assert_int_equal(whiten_turn(&points, &f->task, &whitening), ERR_NONE);
    assert_int_equal(whitening.rank, RANK);
    assert_false(whitening.simplified);
    for (int entry = 0; entry < RANK * RANK; entry++) {
        double sum = 0;
        for (int i = 0; i < COUNT; i++)
            sum += whitening.Y[i * RANK + entry / RANK] * whitening.Y[i * RANK + entry % RANK];
        assert_near(sum / COUNT, entry / RANK == entry % RANK, 1e-12);
    }
    f->task.deadline = -INFINITY;
    assert_int_equal(whiten(&points, &f->task, &whitening), ERR_DEADLINE);
}

static void a_tight_cluster_beside_an_outlier_is_sorted(void **state)
{
    enum { COUNT = 1000 };
    double values[COUNT], sorted[COUNT];
    uint64_t order[COUNT], spare[COUNT];
    for (int k = 0; k < COUNT; k++)
        values[k] = k ? 5 + 1e-5 * random_uniform(*state) : 1e9;
    order_values(COUNT, values, sorted, order, spare);
    for (int k = 0; k < COUNT; k++)
        assert_true(sorted[k] == values[order[k]] && (k == 0 || sorted[k - 1] < sorted[k]));
}

static void many_features_are_learned_in_float32(void **state)
{
    struct fixture *f = *state;
    const struct sample sample = random_sample(f, 48, 25, 3);
    for (int k = 0; k < 48 * 25; k++)
        sample.X[k] += 4 * random_normal(f);
    assert_true(certified(f, &sample.problem).model.rank > 0);
}

static void a_transform_that_overflows_names_its_row(void **state)
{
    struct fixture *f = *state;
    const struct metric_model model = {.L = {1, 1, .values = (double[]){1e10}}, .rank = 1};
    const struct matrix X = {2, 1, .values = (double[]){1, 1e300}};
    struct matrix mapped;
    assert_int_equal(metric_transform(&model, &X, 0, &f->task, &mapped), ERR_INVALID);
    assert_non_null(strstr(f->error.message, "Row 1 "));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(no_nearby_metric_beats_the_bound),
        FIXTURE_TEST(solves_a_problem_known_in_closed_form),
        FIXTURE_TEST(units_and_offsets_do_not_matter),
        FIXTURE_TEST(directions_without_variance_get_no_weight),
        FIXTURE_TEST(a_feature_may_give_one_group_away),
        FIXTURE_TEST(more_features_than_points_cost_nothing),
        FIXTURE_TEST(ties_and_shared_points_are_counted_exactly),
        FIXTURE_TEST(a_group_may_have_one_point),
        FIXTURE_TEST(identical_groups_give_the_zero_metric),
        FIXTURE_TEST(stopping_early_keeps_both_numbers_true),
        FIXTURE_TEST(refuses_what_it_cannot_solve),
        FIXTURE_TEST(a_lack_of_memory_is_an_error_at_any_point),
        FIXTURE_TEST(transformed_points_have_the_learned_distances),
        FIXTURE_TEST(many_points_are_whitened_in_blocks_that_heed_the_deadline),
        FIXTURE_TEST(a_tight_cluster_beside_an_outlier_is_sorted),
        FIXTURE_TEST(many_features_are_learned_in_float32),
        FIXTURE_TEST(a_transform_that_overflows_names_its_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
