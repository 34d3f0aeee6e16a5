/* Most changes to bytes only break the grammar. So every other mutation swaps one whole number for
 * an awkward one, which gets past the parser to the code behind it. */
#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static const char *const AWKWARD[] = {
    "0",     "-0.0",     "1",          "-1",         "2",          "3",        "0.5",
    "33",    "1e-9",     "1e9",        "1e20",       "-1e20",      "1e-39",    "3e38",
    "1e39",  "1e-160",   "1e160",      "5e-324",     "1.7e308",    "-1.7e308", "46341",
    "65536", "20000000", "2147483647", "2147483648", "4294967296", "null",     "[]",
};

static int is_numeric(uint8_t byte)
{
    return isdigit(byte) || byte == '-' || byte == '.' || byte == 'e';
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    size_t first = size && rand_r(&seed) % 2 ? rand_r(&seed) % size : size;
    while (first < size && !isdigit(data[first]))
        first++;
    size_t end = first;
    while (end < size && is_numeric(data[end]))
        end++;
    while (first > 0 && is_numeric(data[first - 1]))
        first--;
    const char *number = AWKWARD[rand_r(&seed) % (sizeof AWKWARD / sizeof *AWKWARD)];
    const size_t length = strlen(number);
    if (end == size || size - (end - first) + length > max_size)
        return LLVMFuzzerMutate(data, size, max_size);
    memmove(data + first + length, data + end, size - end);
    for (size_t k = 0; k < length; k++)
        data[first + k] = number[k];
    return size - (end - first) + length;
}
