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
    watch_init(&watch, TRANSFER_SECONDS);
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

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_deadline_binds_transfers_but_not_work)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
