/* Two radix passes on the leading bits leave little for insertion to do. */
#include "core/metric/order.h"

#include <stdlib.h>
#include <string.h>

enum { RADIX_FROM = 48, DIGIT_BITS = 10, DIGITS = 1 << DIGIT_BITS, MOVES_PER_VALUE = 16 };

static uint64_t bits_of(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* The key runs evenly over the bit patterns of 1 + value, which is nearly linear below one and
 * logarithmic above, so that a few far points do not crowd the rest together. */
static void order_roughly(int count, const double *values, uint64_t *order, uint64_t *spare)
{
    uint32_t low[DIGITS + 1] = {0}, high[DIGITS + 1] = {0};
    const uint64_t base = bits_of(1);
    uint64_t spread = 1;
    for (int k = 0; k < count; k++)
        spread |= order[k] = bits_of(1 + values[k]) - base;
    const int length = 64 - __builtin_clzll(spread),
              shift = length > 2 * DIGIT_BITS ? length - 2 * DIGIT_BITS : 0;
    for (int k = 0; k < count; k++) {
        const uint64_t key = order[k] >> shift;
        low[key % DIGITS + 1]++;
        high[key / DIGITS + 1]++;
        order[k] = key << 32 | (uint32_t)k;
    }
    for (int digit = 0; digit < DIGITS; digit++) {
        low[digit + 1] += low[digit];
        high[digit + 1] += high[digit];
    }
    for (int k = 0; k < count; k++)
        spare[low[(order[k] >> 32) % DIGITS]++] = order[k];
    for (int k = 0; k < count; k++)
        order[high[(spare[k] >> 32) / DIGITS]++] = (uint32_t)spare[k];
}

static int by_value(const void *a, const void *b, void *values)
{
    const double x = ((const double *)values)[*(const uint64_t *)a],
                 y = ((const double *)values)[*(const uint64_t *)b];
    return (x > y) - (x < y);
}

void order_values(int count, const double *values, double *sorted, uint64_t *order, uint64_t *spare)
{
    if (count >= RADIX_FROM)
        order_roughly(count, values, order, spare);
    for (int k = 0; k < count && count < RADIX_FROM; k++)
        order[k] = k;
    long moves = (long)MOVES_PER_VALUE * count + (long)RADIX_FROM * RADIX_FROM;
    for (int k = 0; k < count && moves > 0; k++) {
        const uint64_t place = order[k];
        const double value = values[place];
        int slot = k;
        for (; slot > 0 && sorted[slot - 1] > value; slot--, moves--) {
            sorted[slot] = sorted[slot - 1];
            order[slot] = order[slot - 1];
        }
        sorted[slot] = value;
        order[slot] = place;
    }
    if (moves > 0)
        return;
    qsort_r(order, count, sizeof *order, by_value, (void *)values); /* a tight cluster */
    for (int k = 0; k < count; k++)
        sorted[k] = values[order[k]];
}
