#include "server/process/signals.h"

#include <signal.h>
#include <stddef.h>

static sigset_t steering_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    return signals;
}

void signals_block(void)
{
    const sigset_t signals = steering_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN); /* a file size limit is then a store error, not a crash */
}

enum order signals_await(int milliseconds)
{
    const sigset_t signals = steering_signals();
    const struct timespec patience = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
    const int number = sigtimedwait(&signals, NULL, &patience);
    if (number < 0)
        return ORDER_NONE;
    return number == SIGHUP ? ORDER_RELOAD : ORDER_STOP;
}
