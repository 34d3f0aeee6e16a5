/* What the store promises on either driver: SQLite, or the PostgreSQL database that
 * CONVEXD_TEST_DATABASE names, whose tables it drops. */
#include "server/store/claims.h"
#include "server/store/leases.h"
#include "server/store/migrations.h"

#include "scratch.h"

#include <semaphore.h>

#define assert_ok(call) assert_int_equal(call, ERR_NONE)
#define TEXT(literal) ((struct buffer){.data = (char *)(literal), .size = sizeof(literal) - 1})

enum { LONG = 3600 };

static struct database *database;
static struct failure failure;
static struct store_policy policy;

static enum error_code run_sql(const char *sql)
{
    return database->run(database, &(struct query){.sql = sql}, &failure);
}

static int64_t count_of(const char *sql)
{
    int64_t count = -1;
    const struct query query = {sql, .on_row = sql_keep_integer, .context = &count};
    assert_ok(database->run(database, &query, &failure));
    return count;
}

static int open_store(void **state)
{
    const char *url = getenv("CONVEXD_TEST_DATABASE");
    assert_int_equal(scratch_setup(state), 0);
    assert_ok(url ? postgres_open(url, &database, &failure)
                  : sqlite_open(*state, &database, &failure));
    if (url)
        assert_ok(run_sql("DROP TABLE IF EXISTS migrations, models, jobs, job_documents, runners"));
    policy = (struct store_policy){.retention_seconds = LONG, .max_queued = 10};
    assert_ok(migrations_apply(database, &failure));
    assert_ok(leases_renew(database, "a", LONG, &failure));
    return leases_renew(database, "b", LONG, &failure);
}

static int close_store(void **state)
{
    database->close(database);
    return scratch_teardown(state);
}

static struct job queue_for(const char *owner, const char *key)
{
    struct job job;
    const struct new_job new_job = {owner, "/qp", &TEXT("it's $1 {now} \xc3\xa9"),
                                    key,   "",    "text/csv"};
    assert_ok(jobs_insert(database, &new_job, &policy, &job, &failure));
    return job;
}

static struct job queue(const char *key)
{
    return queue_for(NO_OWNER, key);
}

static struct job take(const char *runner, bool idle)
{
    struct job job;
    assert_ok(claims_take(database, runner, idle ? VACANCY_ALONE : VACANCY_BESIDE_OTHERS, &job,
                          &failure));
    return job;
}

static enum job_state state_of(struct job job)
{
    struct job now;
    assert_ok(jobs_fetch(database, (struct owned_id){job.owner, job.id}, &now, &failure));
    return now.state;
}

static enum error_code succeed(struct job job)
{
    const struct new_model model = {model_entry_create(NO_OWNER, "qp"), TEXT("model")};
    struct job_ending ending = {&job, JOB_SUCCEEDED, &TEXT("result"), &model, &policy, false};
    return claims_finish(database, &ending, &failure);
}

/* Lets the lease of "a" lapse, and has "b" notice. */
static void crash(void)
{
    struct recovery recovery = {"b", false, &TEXT("poison"), &policy};
    assert_ok(leases_renew(database, "a", -1, &failure));
    assert_ok(leases_recover(database, &recovery, &failure));
    assert_ok(leases_renew(database, "a", LONG, &failure));
}

static void jobs_are_claimed_once_in_order_with_their_request(void **state)
{
    (void)state;
    const struct job first = queue("");
    const struct job second = queue("");
    assert_string_equal(take("unknown", true).id, "");
    const struct job claim = take("a", true);
    assert_string_equal(claim.id, first.id);
    assert_string_equal(take("b", true).id, second.id);
    assert_string_equal(take("a", true).id, "");
    struct buffer request = buffer_create(&(struct memory_budget){.limit = SIZE_MAX});
    struct buffer envelope = buffer_create(request.budget);
    assert_ok(claims_read_request(database, &claim, &request, &envelope, &failure));
    assert_string_equal(buffer_terminate(&envelope), "text/csv");
    buffer_free(&envelope);
    assert_string_equal(buffer_terminate(&request), "it's $1 {now} \xc3\xa9");
    buffer_free(&request);
}

static void owners_take_turns_and_have_a_queue_each(void **state)
{
    (void)state;
    policy.max_queued = 3;
    const struct job heavy[] = {queue_for("h", ""), queue_for("h", ""), queue_for("h", "")};
    const struct job light[] = {queue_for("l", ""), queue_for("l", "")};
    struct job first = take("a", true), guest;
    assert_ok(claims_take(database, "a", VACANCY_FOR_GUEST, &guest, &failure));
    assert_string_not_equal(first.owner, guest.owner);
    assert_true(state_of(heavy[0]) == JOB_RUNNING && state_of(light[0]) == JOB_RUNNING);
    struct job none;
    assert_ok(claims_take(database, "a", VACANCY_FOR_GUEST, &none, &failure));
    assert_string_equal(none.id, "");
    assert_ok(succeed(first));
    assert_ok(succeed(guest));
    const struct job newcomer = queue_for("n", "");
    assert_string_equal(take("a", true).id, newcomer.id);
    assert_string_equal(take("a", false).owner, first.owner);
}

static void a_key_names_one_job(void **state)
{
    (void)state;
    policy.max_queued = 1;
    const struct job job = queue("key");
    assert_string_equal(queue("key").id, job.id);
    assert_int_equal(count_of("SELECT COUNT(*) FROM job_documents"), 1);
}

static void a_lost_claim_can_change_nothing(void **state)
{
    (void)state;
    queue("");
    const struct job stale = take("a", true);
    crash();
    const struct job fresh = take("a", true);
    assert_ok(succeed(stale));
    assert_ok(claims_hand_back(database, &stale, &failure));
    assert_int_equal(state_of(fresh), JOB_RUNNING);
    assert_ok(succeed(fresh));
    assert_ok(succeed(fresh));
    assert_int_equal(state_of(fresh), JOB_SUCCEEDED);
    assert_int_equal(count_of("SELECT COUNT(*) FROM models"), 1);
}

static void a_cancelled_job_takes_no_result(void **state)
{
    (void)state;
    struct job job = queue("");
    const struct job claim = take("a", true);
    assert_ok(
        jobs_cancel(database, (struct owned_id){NO_OWNER, claim.id}, &policy, &job, &failure));
    assert_ok(succeed(claim));
    assert_int_equal(state_of(job), JOB_CANCELLED);
    assert_int_equal(count_of("SELECT COUNT(*) FROM models"), 0);
}

static void a_refused_model_takes_the_result_with_it(void **state)
{
    (void)state;
    policy.model_quota = 1;
    queue("");
    const struct job claim = take("a", true);
    assert_int_equal(succeed(claim), ERR_INVALID);
    assert_int_equal(failure.kind, FAILURE_STORAGE_FULL);
    assert_int_equal(state_of(claim), JOB_RUNNING);
}

static void only_crashes_alone_count(void **state)
{
    (void)state;
    const struct job poisonous = queue("");
    const struct job neighbour = queue("");
    take("a", true);
    take("a", false);
    crash();
    for (int k = 0; k < MAX_CRASHES_ALONE; k++) {
        assert_string_equal(take("a", false).id, "");
        assert_string_equal(take("a", true).id, poisonous.id);
        crash();
    }
    assert_int_equal(state_of(poisonous), JOB_FAILED);
    assert_int_equal(state_of(neighbour), JOB_QUEUED);
    assert_int_equal(count_of("SELECT COUNT(*) FROM job_documents WHERE document = 'poison'"), 1);
}

static void a_live_runner_keeps_its_job_until_it_resigns(void **state)
{
    (void)state;
    queue("");
    const struct job claim = take("b", true);
    struct recovery recovery = {"a", false, &TEXT("poison"), &policy};
    assert_ok(leases_recover(database, &recovery, &failure));
    assert_int_equal(state_of(claim), JOB_RUNNING);
    assert_ok(leases_resign(database, "b", &failure));
    assert_string_equal(take("a", false).id, claim.id);
}

static void expiry_takes_only_jobs_past_their_time(void **state)
{
    (void)state;
    for (int k = 0; k < 3; k++)
        queue("");
    assert_ok(succeed(take("a", true)));
    policy.retention_seconds = -1;
    assert_ok(succeed(take("a", true)));
    assert_ok(jobs_expire(database, &failure));
    assert_int_equal(count_of("SELECT COUNT(*) FROM jobs"), 2);
    assert_int_equal(count_of("SELECT COUNT(*) FROM job_documents"), 2);
    assert_int_equal(count_of("SELECT COUNT(*) FROM models"), 2);
}

static void post_on_deletion(void *heard, enum notice notice, const char *id)
{
    if (notice == NOTICE_MODEL_DELETED && strlen(id) == ID_SIZE - 1)
        sem_post(heard);
}

static void a_deletion_is_announced(void **state)
{
    (void)state;
    static sem_t heard;
    const struct new_model model = {model_entry_create(NO_OWNER, "qp"), TEXT("model")};
    sem_init(&heard, 0, 0);
    database->subscribe(database, (struct subscriber){post_on_deletion, &heard});
    assert_ok(models_insert(database, &model, 0, &failure));
    assert_ok(models_delete(database, (struct owned_id){NO_OWNER, model.entry.id}, &failure));
    assert_int_equal(sem_wait(&heard), 0);
}

#define STORE_TEST(test) cmocka_unit_test_setup_teardown(test, open_store, close_store)

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(jobs_are_claimed_once_in_order_with_their_request),
        STORE_TEST(owners_take_turns_and_have_a_queue_each),
        STORE_TEST(a_key_names_one_job),
        STORE_TEST(a_lost_claim_can_change_nothing),
        STORE_TEST(a_cancelled_job_takes_no_result),
        STORE_TEST(a_refused_model_takes_the_result_with_it),
        STORE_TEST(only_crashes_alone_count),
        STORE_TEST(a_live_runner_keeps_its_job_until_it_resigns),
        STORE_TEST(expiry_takes_only_jobs_past_their_time),
        STORE_TEST(a_deletion_is_announced),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
