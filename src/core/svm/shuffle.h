/* Repeatable random orders. */
#pragma once

#include <stdint.h>

/* Fisher and Yates's shuffle, on the high bits of Knuth's 64-bit congruential generator. */
static inline void shuffle(int count, int *items, uint64_t *state)
{
    for (int k = count - 1; k > 0; k--) {
        *state = *state * 6364136223846793005U + 1442695040888963407U;
        const int other = (int)((*state >> 32) * (uint64_t)(k + 1) >> 32), item = items[k];
        items[k] = items[other];
        items[other] = item;
    }
}
