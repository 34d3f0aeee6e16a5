/* The text of one cell. It has no spaces at its ends, and a NUL follows it. */
#pragma once

#include "server/codec/text.h"

#include <string.h>

/* The first byte of a cell that came as a JSON value other than a string. */
enum cell_tag { TAG_NONE, TAG_NUMBER, TAG_BOOLEAN, TAG_NESTED };

static inline struct text text_of(const char *string)
{
    return (struct text){string, strlen(string)};
}

/* Steps through cells that lie end to end. */
static inline struct text cell_next(const char **at)
{
    const struct text cell = text_of(*at);
    *at += cell.size + 1;
    return cell;
}

static inline enum cell_tag cell_tag(struct text cell)
{
    return cell.size && (unsigned char)*cell.data <= TAG_NESTED ? *cell.data : TAG_NONE;
}

static inline struct text cell_untagged(struct text cell)
{
    return cell_tag(cell) ? (struct text){cell.data + 1, cell.size - 1} : cell;
}

/* Returns the end of the copy. Most cells are short, and two moves that overlap beat a call. */
static inline char *cell_copy(char *out, struct text cell)
{
    enum { WORD = 8, HALF = 4 };
    const size_t size = cell.size;
    if (size > (size_t)2 * WORD) {
        memcpy(out, cell.data, size);
    } else if (size >= WORD) {
        memcpy(out, cell.data, WORD);
        memcpy(out + size - WORD, cell.data + size - WORD, WORD);
    } else if (size >= HALF) {
        memcpy(out, cell.data, HALF);
        memcpy(out + size - HALF, cell.data + size - HALF, HALF);
    } else if (size > 0) {
        out[0] = cell.data[0];
        out[size / 2] = cell.data[size / 2];
        out[size - 1] = cell.data[size - 1];
    }
    return out + size;
}

/* The bytes of the space, control character or invisible mark that starts at `at`, or 0. */
size_t space_at(const char *at, const char *end);

struct text text_trim_slowly(struct text text);

/* Removes all of those from both ends, so that no text is taken for a tag. */
static inline struct text text_trim(struct text text)
{
    const bool plain =
        text.size && (signed char)text.data[0] > ' ' && (signed char)text.data[text.size - 1] > ' ';
    return plain ? text : text_trim_slowly(text);
}

/* Such as "N/A" or "null", which say in any column that there is no value. */
bool cell_is_void(struct text cell);

/* Those, and such as "NA" or "-", which say it only among numbers, dates or booleans. */
bool cell_is_placeholder(struct text cell);

enum { NO_TRUTH = -1 };

/* 1 for true or yes, and 0 for false or no. With `loosely`, also for what a form may send. */
int cell_truth(struct text cell, bool loosely);

enum summary { NO_SUMMARY, SUMMARY_TOTAL, SUMMARY_STATISTIC };

/* Whether it may open a row of sums, or of averages and the like. */
enum summary cell_summary(struct text cell);
