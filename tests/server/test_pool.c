#include "server/work/pool.h"
#include "support/fixture.h"

#include <semaphore.h>

struct gate {
    sem_t entered, open;
    atomic_int finished;
};

struct job {
    struct work work;
    struct gate *gate;
    int rank; /* in the order of finishing, from 1 */
};

static void pass_gate(struct work *work)
{
    struct gate *gate = ((struct job *)work)->gate;
    sem_post(&gate->entered);
    sem_wait(&gate->open);
}

static void take_rank(struct work *work)
{
    struct job *job = (struct job *)work;
    job->rank = ++job->gate->finished;
}

static void places_are_bounded_and_admitted_work_runs_in_order(void **state)
{
    (void)state;
    enum { PLACES = 3 };
    struct core_budget cores = {1, 1};
    struct gate gate = {0};
    struct job jobs[PLACES];
    sem_init(&gate.entered, 0, 0);
    sem_init(&gate.open, 0, 0);
    struct pool *pool = pool_create(&cores, PLACES - 1);
    for (int k = 0; k < PLACES; k++) {
        jobs[k] = (struct job){.work = {.run = pass_gate, .finish = take_rank}, .gate = &gate};
        assert_int_equal(pool_admit(pool), ADMITTED);
    }
    assert_int_equal(pool_admit(pool), POOL_FULL);
    pool_submit(pool, &jobs[0].work);
    sem_wait(&gate.entered);
    assert_int_equal(cores.idle, 0);

    pool_close(pool);
    assert_int_equal(pool_admit(pool), POOL_CLOSED);
    for (int k = 1; k < PLACES; k++)
        pool_submit(pool, &jobs[k].work);
    for (int k = 0; k < PLACES; k++)
        sem_post(&gate.open);
    pool_free(pool);
    for (int k = 0; k < PLACES; k++)
        assert_int_equal(jobs[k].rank, k + 1);
    assert_int_equal(cores.idle, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(places_are_bounded_and_admitted_work_runs_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
