#include "server/http/watch.h"
#include "support/fixture.h"

#include <sys/socket.h>
#include <unistd.h>

enum { TRANSFER_SECONDS = 300 };

static bool is_cut_off(int client)
{
    return recv(client, &(char){0}, 1, MSG_DONTWAIT) == 0;
}

static void the_deadline_binds_transfers_but_not_work(void **state)
{
    (void)state;
    int ends[2];
    struct watch watch;
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    watch_init(&watch, TRANSFER_SECONDS, 2);
    const double before = clock_seconds();
    struct watched *watched = watch_add(&watch, ends[0]);
    watch_sweep(&watch, before + HEADER_SECONDS - 1);
    watch_transfer(watched);
    watch_sweep(&watch, before + TRANSFER_SECONDS - 1);
    watch_work(watched);
    assert_int_equal(write(ends[1], "next request", 12), 12);
    watch_sweep(&watch, clock_seconds() + 10 * TRANSFER_SECONDS);
    assert_false(is_cut_off(ends[1]) || watched->cancelled);

    watch_transfer(watched);
    watch_sweep(&watch, clock_seconds() + TRANSFER_SECONDS + 1);
    assert_true(is_cut_off(ends[1]));
    watch_remove(&watch, watched);
    watch_destroy(&watch);
    close(ends[0]);
    close(ends[1]);
}

static void only_idle_connections_make_room(void **state)
{
    (void)state;
    enum { IDLE, UNREAD, SENDING, WORKING, COUNT };
    int ends[COUNT][2];
    struct watched *watched[COUNT];
    struct watch watch;
    watch_init(&watch, TRANSFER_SECONDS, COUNT);
    const double before = clock_seconds();
    for (int k = 0; k < COUNT; k++) {
        assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends[k]), 0);
        watched[k] = watch_add(&watch, ends[k][0]);
    }
    assert_int_equal(write(ends[UNREAD][1], "GET", 3), 3);
    watch_transfer(watched[SENDING]);
    watch_transfer(watched[WORKING]);
    watch_work(watched[WORKING]);
    watch_sweep(&watch, before);
    assert_false(is_cut_off(ends[IDLE][1]));
    watch_sweep(&watch, clock_seconds() + 2 * CROWDED_IDLE_SECONDS);
    for (int k = 0; k < COUNT; k++) {
        assert_int_equal(is_cut_off(ends[k][1]), k == IDLE);
        watch_remove(&watch, watched[k]);
        close(ends[k][0]);
        close(ends[k][1]);
    }
    watch_destroy(&watch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_deadline_binds_transfers_but_not_work),
        cmocka_unit_test(only_idle_connections_make_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
