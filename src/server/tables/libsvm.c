#include "server/tables/libsvm.h"

#include "core/base/simd.h"
#include "server/codec/decimal.h"
#include "server/codec/sparse.h"
#include "server/tables/quantity.h"
#include "server/tables/reading.h"

#include <limits.h>
#include <sys/param.h>

struct scanner {
    const char *at, *end, *line_start;
    int line;
    bool one_line;
    struct failure *failure;
    int lowest_allowed;
    int lowest, highest; /* of the indices so far */
    int rows, stored, labelled;
    int *start, *index;
    double *values;
    union label *labels;
};

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static inline bool ends_row(char c)
{
    return c == '\n' || c == '\r' || c == '#' || c == '\0';
}

static enum error_code refuse(const struct scanner *scanner, const char *fault)
{
    const long column = scanner->at - scanner->line_start + 1;
    const struct text word = {scanner->at, strcspn(scanner->at, " \t\r\n")};
    failure_set(scanner->failure, FAILURE_UNREADABLE, "",
                "Unreadable LIBSVM data at line %d, column %ld: \"%.*s\" %s.%s", scanner->line,
                column, text_excerpt(word), word.data, fault,
                scanner->one_line ? " The body is a single line: " LINE_BREAK_ADVICE : "");
    scanner->failure->line = scanner->line;
    scanner->failure->column = column;
    return ERR_INVALID;
}

/* The end of the finite number that is the rest of a word, or NULL. */
static inline const char *scan_value(const char *at, const char *end, double *value)
{
    at += *at == '+';
    const char *after = number_scan(at, end, value);
    if (!after) /* such as .5 */
        after = decimal_parse(at, end, value);
    return after && (is_blank(*after) || ends_row(*after)) && isfinite(*value) ? after : NULL;
}

static enum error_code scan_entry(struct scanner *scanner, int *previous)
{
    const char *at = scanner->at;
    int index = 0;
    for (; is_digit(*at) && index < SPARSE_MAX_DIMENSION; at++)
        index = 10 * index + (*at - '0');
    if (index >= SPARSE_MAX_DIMENSION)
        return refuse(scanner,
                      "has an index past the limit of 20 million; number the features anew");
    double value = 0;
    if (at == scanner->at || *at != ':' || !(at = scan_value(at + 1, scanner->end, &value)))
        return refuse(scanner, "should be an index and a finite number, as in 3:0.5");
    if (index < scanner->lowest_allowed)
        return refuse(scanner, "has the index 0, but features count from 1 here; set "
                               "zero_based=true if this file counts from 0");
    if (index <= *previous)
        return refuse(scanner, "does not rise above the index before it; sort them, once each");
    scanner->lowest = MIN(scanner->lowest, index);
    scanner->index[scanner->stored] = *previous = index;
    scanner->values[scanner->stored++] = value;
    scanner->at = at;
    return ERR_NONE;
}

static void skip_blanks(struct scanner *scanner)
{
    while (is_blank(*scanner->at))
        scanner->at++;
}

static enum error_code scan_row(struct scanner *scanner)
{
    if (scanner->at[strspn(scanner->at, "0123456789")] != ':') {
        double label = 0;
        const char *after = scan_value(scanner->at, scanner->end, &label);
        if (!after)
            return refuse(scanner, "should be a label, which is one number");
        scanner->labels[scanner->labelled++].number = label;
        scanner->at = after;
        skip_blanks(scanner);
    }
    if (strncmp(scanner->at, "qid:", strlen("qid:")) == 0)
        scanner->at += strcspn(scanner->at, " \t\r\n");
    int previous = -1;
    for (skip_blanks(scanner); !ends_row(*scanner->at); skip_blanks(scanner))
        TRY(scan_entry(scanner, &previous));
    scanner->highest = MAX(scanner->highest, previous);
    scanner->start[++scanner->rows] = scanner->stored;
    return ERR_NONE;
}

static enum error_code scan_lines(struct scanner *scanner)
{
    for (; scanner->at < scanner->end; scanner->line++) {
        scanner->line_start = scanner->at;
        skip_blanks(scanner);
        if (!ends_row(*scanner->at))
            TRY(scan_row(scanner));
        if (scanner->labelled > 0 && scanner->labelled < scanner->rows) {
            scanner->at = scanner->line_start;
            return refuse(scanner, "starts a row unlike those above; give all a label, or none");
        }
        if (*scanner->at == '#')
            scanner->at += strcspn(scanner->at, "\r\n");
        scanner->at += *scanner->at == '\r';
        scanner->at += *scanner->at == '\n';
    }
    return ERR_NONE;
}

VECTORISED static void count_marks(struct text text, size_t *colons, size_t *breaks)
{
    enum { BLOCK = 224 }; /* a whole number of vectors whose count fits a byte */
    for (size_t at = 0; at < text.size; at += BLOCK) {
        const size_t size = MIN(text.size - at, BLOCK);
        unsigned char found_colons = 0, found_breaks = 0;
        for (size_t k = 0; k < size; k++) {
            found_colons += text.data[at + k] == ':';
            found_breaks += (text.data[at + k] == '\n') | (text.data[at + k] == '\r');
        }
        *colons += found_colons;
        *breaks += found_breaks;
    }
}

enum error_code libsvm_read(struct text source, struct setting zero_based, struct arena *arena,
                            struct failure *failure, struct libsvm_file *file)
{
    size_t colons = 0, breaks = 0;
    count_marks(source, &colons, &breaks);
    if (colons >= INT_MAX || breaks >= INT_MAX - 2)
        return failure_set(failure, FAILURE_TOO_LARGE, "", "The file is too large. Send a part.");
    struct scanner scanner = {.at = source.data,
                              .end = source.data + source.size,
                              .line = 1,
                              .one_line = breaks == 0,
                              .failure = failure,
                              .lowest_allowed = zero_based.known && !zero_based.value,
                              .lowest = INT_MAX,
                              .start = ARENA_NEW(arena, int, breaks + 2),
                              .index = ARENA_NEW(arena, int, colons),
                              .values = ARENA_NEW(arena, double, colons),
                              .labels = ARENA_NEW(arena, union label, breaks + 1)};
    TRY(arena_status(arena));
    scanner.start[0] = 0;
    TRY(scan_lines(&scanner));
    if (scanner.rows == 0)
        return failure_set(failure, FAILURE_WRONG, "/X",
                           "The file has no rows. Send lines such as: 1 3:0.5 7:2");
    const bool from_zero = zero_based.known ? zero_based.value : scanner.lowest == 0;
    for (int k = 0; !from_zero && k < scanner.stored; k++)
        scanner.index[k]--;
    *file = (struct libsvm_file){
        {scanner.rows, scanner.highest + from_zero, scanner.values, scanner.start, scanner.index},
        {LABELS_NUMBERS, scanner.labelled, scanner.labels},
        from_zero};
    return ERR_NONE;
}

int libsvm_fit_width(struct libsvm_file *file, int width)
{
    struct matrix *X = &file->X;
    const bool wider = X->cols > width;
    X->cols = width;
    if (!wider)
        return 0;
    int *start = (int *)X->start, *index = (int *)X->index; /* libsvm_read() made them */
    double *values = (double *)X->values;
    const int stored = start[X->rows];
    int kept = 0;
    for (int i = 0, k = 0; i < X->rows; start[++i] = kept)
        for (; k < start[i + 1]; k++)
            if (index[k] < width) {
                index[kept] = index[k];
                values[kept++] = values[k];
            }
    return stored - kept;
}
