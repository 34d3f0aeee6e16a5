/* The signals that steer the daemon. */
#pragma once

enum order { ORDER_NONE, ORDER_STOP, ORDER_RELOAD };

/* Call before any thread starts. Threads inherit the mask, so only signals_await() sees them. */
void signals_block(void);

enum order signals_await(int milliseconds);
