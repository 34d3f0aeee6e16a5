#include "server/tables/sums.h"

#include "server/tables/quantity.h"

#include <math.h>
#include <sys/param.h>

/* A number can equal the sum of fewer terms by chance. */
enum { CANDIDATES = 6, TELLING_TERMS = 8, TAIL = CANDIDATES + 2 * TELLING_TERMS };

/* A sheet sums its cells before it rounds them for display. */
static const double ROUNDING = 1e-3;

struct candidate {
    int filled, numbers, sums;
};

static const char *previous_cell(const struct column *column, const char *cell)
{
    const char *end = memrchr(column->cells, '\0', cell - 1 - column->cells);
    return end ? end + 1 : column->cells;
}

/* In a series that doubles, each number is nearly the sum of those before it too. */
static bool is_sum(const char *cells, int row)
{
    double sum[2] = {0}, last[2] = {0};
    int terms = 0;
    struct quantity quantity;
    for (int i = 0; i < row; i++) {
        if (!number_parse(cell_next(&cells), &quantity))
            continue;
        terms += quantity.value[0] != 0 && quantity.value[1] != 0;
        for (int k = 0; k < 2; k++)
            sum[k] += last[k] = quantity.value[k];
    }
    number_parse(text_of(cells), &quantity);
    for (int k = 0; k < 2 && terms >= TELLING_TERMS; k++) {
        const double value = quantity.value[k], slack = ROUNDING * fabs(value);
        if (fabs(value - sum[k]) <= slack && fabs(value - 2 * last[k]) > slack)
            return true;
    }
    return false;
}

/* Candidates count upwards from the last row. A column is summed only for a number that outweighs
 * half of those just above it, so data costs no second pass. */
static void examine(const struct table *table, int c, int rows, struct candidate *candidates)
{
    const struct column *column = &table->columns[c];
    const char *at = column->cells + column->size;
    for (int i = table->rows; i > rows; i--)
        at = previous_cell(column, at);
    struct text tail[TAIL];
    const int count = MIN(rows, TAIL);
    for (int k = 0; k < count; k++)
        tail[k] = text_of(at = previous_cell(column, at));
    double above = 0;
    for (int k = count - 1; k >= 0; k--) {
        struct quantity quantity;
        const bool number = number_parse(tail[k], &quantity);
        const double size = number ? fmin(fabs(quantity.value[0]), fabs(quantity.value[1])) : 0;
        if (k < CANDIDATES) {
            candidates[k].filled += tail[k].size > 0;
            candidates[k].numbers += number;
            candidates[k].sums += 2 * size > above && is_sum(column->cells, rows - 1 - k);
        }
        above += size;
    }
}

int sums_find(const struct table *table, int rows)
{
    enum { NUMBERS_PER_SUM = 3 }; /* the others may be counts or averages */
    struct candidate candidates[CANDIDATES] = {0};
    for (int c = 0; c < table->width && rows > TELLING_TERMS; c++)
        examine(table, c, rows, candidates);
    int first = rows, most_filled = 0;
    for (int k = 0; k < CANDIDATES; k++) {
        const struct candidate *row = &candidates[k];
        most_filled = MAX(most_filled, row->filled);
        if (row->sums > 0 && NUMBERS_PER_SUM * row->sums >= row->numbers &&
            row->filled == most_filled)
            first = rows - 1 - k;
    }
    return first;
}
