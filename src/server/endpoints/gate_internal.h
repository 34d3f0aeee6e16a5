/* What gate.c, share.c and deadlock.c have in common. */
#pragma once

#include "server/endpoints/gate.h"

enum { SMALL_SHARE = 1 << 20 };

#define EACH_SHARE(gate)                                     \
    struct share *each = TAILQ_FIRST(&(gate)->oldest_first); \
    each;                                                    \
    each = TAILQ_NEXT(each, link)

static inline bool awaits_turn(const struct share *share)
{
    return share->waiting && share->wish.weight > 0;
}

void gate_enter(struct gate *gate, struct share *share);

/* The rest are called under the gate's lock. */

/* What a share that waits for memory has to find. */
size_t share_lack(const struct share *share);

void share_wake(struct share *share, bool granted);
void break_deadlock(struct gate *gate, double now);
