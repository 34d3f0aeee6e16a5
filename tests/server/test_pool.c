#include "server/work/pool.h"
#include "support/fixture.h"

#include <semaphore.h>

struct gate {
    sem_t entered, open;
    atomic_int started, finished;
};

struct job {
    struct work work;
    struct gate *gate;
    int rank; /* in the order of starting, from 1 */
};

static void init_gate(struct gate *gate)
{
    gate->started = gate->finished = 0;
    sem_init(&gate->entered, 0, 0);
    sem_init(&gate->open, 0, 0);
}

static void pass_gate(struct work *work)
{
    struct job *job = (struct job *)work;
    struct gate *gate = job->gate;
    job->rank = ++gate->started;
    sem_post(&gate->entered);
    sem_wait(&gate->open);
}

static void count_finished(struct work *work)
{
    ((struct job *)work)->gate->finished++;
}

static void places_are_bounded_and_admitted_work_runs_in_order(void **state)
{
    (void)state;
    enum { PLACES = 3 };
    struct core_budget cores = {1, 1};
    struct gate gate;
    init_gate(&gate);
    struct job jobs[PLACES];
    struct pool *pool = pool_create(&cores, PLACES - 1);
    for (int k = 0; k < PLACES; k++) {
        jobs[k] = (struct job){.work = {.run = pass_gate, .finish = count_finished}, .gate = &gate};
        assert_int_equal(pool_admit(pool, NO_OWNER, &jobs[k].work), ADMITTED);
    }
    assert_int_equal(pool_admit(pool, NO_OWNER, &(struct work){0}), POOL_FULL);
    pool_submit(pool, &jobs[0].work);
    sem_wait(&gate.entered);
    assert_int_equal(cores.idle, 0);

    pool_close(pool);
    assert_int_equal(pool_admit(pool, NO_OWNER, &(struct work){0}), POOL_CLOSED);
    for (int k = 1; k < PLACES; k++)
        pool_submit(pool, &jobs[k].work);
    for (int k = 0; k < PLACES; k++)
        sem_post(&gate.open);
    pool_free(pool);
    for (int k = 0; k < PLACES; k++)
        assert_int_equal(jobs[k].rank, k + 1);
    assert_int_equal(cores.idle, 1);
}

static void offer(struct pool *pool, const char *owner, struct job *job, struct gate *gate)
{
    *job = (struct job){.work = {.run = pass_gate, .finish = count_finished}, .gate = gate};
    assert_int_equal(pool_admit(pool, owner, &job->work), ADMITTED);
    pool_submit(pool, &job->work);
}

static void open_gate(struct gate *gate, int count)
{
    while (count-- > 0)
        sem_post(&gate->open);
}

static void an_owner_who_fills_the_pool_keeps_no_other_out(void **state)
{
    (void)state;
    enum { PLACES = 4 };
    struct core_budget cores = {1, 1};
    struct gate heavy, light;
    init_gate(&heavy);
    init_gate(&light);
    struct job heavy_jobs[PLACES], light_jobs[PLACES / 2];
    struct pool *pool = pool_create(&cores, PLACES - 1);
    for (int k = 0; k < PLACES; k++)
        offer(pool, "heavy", &heavy_jobs[k], &heavy);
    sem_wait(&heavy.entered);
    for (int k = 0; k < PLACES / 2; k++)
        offer(pool, "light", &light_jobs[k], &light);
    assert_int_equal(pool_admit(pool, "heavy", &(struct work){0}), POOL_FULL);
    assert_int_equal(pool_admit(pool, "light", &(struct work){0}), POOL_FULL);
    for (int k = 0; k < PLACES / 2; k++) {
        sem_wait(&light.entered);
        assert_int_equal(pool_load_of(pool).running, 2);
        open_gate(&light, 1);
    }
    open_gate(&heavy, PLACES);
    pool_free(pool);
}

static void cancelled_work_gives_up_its_place_without_running(void **state)
{
    (void)state;
    static const atomic_bool YES = true;
    struct core_budget cores = {1, 1};
    struct gate gate;
    init_gate(&gate);
    struct job running, cancelled, next;
    struct pool *pool = pool_create(&cores, 1);
    offer(pool, NO_OWNER, &running, &gate);
    sem_wait(&gate.entered);
    offer(pool, NO_OWNER, &cancelled, &gate);
    running.work.cancelled = cancelled.work.cancelled = &YES;
    pool_sweep(pool);
    assert_int_equal(cancelled.rank, 0);
    assert_int_equal(gate.finished, 1);
    offer(pool, NO_OWNER, &next, &gate);
    open_gate(&gate, 2);
    pool_free(pool);
    assert_int_equal(gate.finished, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(places_are_bounded_and_admitted_work_runs_in_order),
        cmocka_unit_test(an_owner_who_fills_the_pool_keeps_no_other_out),
        cmocka_unit_test(cancelled_work_gives_up_its_place_without_running),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
