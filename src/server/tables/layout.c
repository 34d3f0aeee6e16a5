#include "server/tables/layout.h"

#include "server/tables/quantity.h"

#include <sys/param.h>

enum { SAMPLED_ROWS = 100, SAMPLED_BYTES = 1 << 20 };

struct sampled_row {
    struct cursor start;
    int cells, filled;
    int values;   /* numbers and dates */
    int expected; /* names */
    bool starts_empty;
};

/* The first rows that are not empty, as one delimiter splits them. */
struct sample {
    enum delimiter delimiter;
    int count;
    struct sampled_row rows[SAMPLED_ROWS];
    int width;    /* the commonest above one, or one */
    int evenness; /* the rows of that width, plus their longest run */
    int most_filled, most_expected, values;
};

static enum error_code note_row(const struct records *records, const struct dictionary *expected,
                                struct sample *sample)
{
    struct sampled_row row = {records->start, records->count, records->filled,
                              .starts_empty = records->cells[0].size == 0};
    for (int k = 0; k < records->count; k++) {
        struct quantity quantity;
        int name = NOT_FOUND;
        TRY(dictionary_find_word(expected, records->cells[k], &name));
        row.expected += name != NOT_FOUND;
        row.values +=
            number_parse(records->cells[k], &quantity) || date_parse(records->cells[k], &quantity);
    }
    sample->rows[sample->count++] = row;
    sample->most_filled = MAX(sample->most_filled, row.filled);
    sample->most_expected = MAX(sample->most_expected, row.expected);
    sample->values += row.values;
    return ERR_NONE;
}

static void measure_evenness(struct sample *sample)
{
    sample->width = 1;
    for (int i = 0; i < sample->count; i++) {
        const int width = sample->rows[i].cells;
        int total = 0, run = 0, longest = 0;
        for (int j = i; j < sample->count && width > 1; j++) {
            run = sample->rows[j].cells == width ? run + 1 : 0;
            total += run > 0;
            longest = MAX(longest, run);
        }
        /* One row among many that splits is only text that has the character. */
        if (total + longest > sample->evenness && (total > 1 || sample->count <= 2)) {
            sample->evenness = total + longest;
            sample->width = width;
        }
    }
}

static enum error_code take_sample(struct cursor file, const struct dictionary *expected,
                                   struct arena *arena, struct sample *sample)
{
    struct arena scratch = arena_child(arena);
    struct failure unwanted; /* a fault ends the sample; reading the file will name it */
    struct records records;
    enum error_code code = records_open(&records, file, sample->delimiter, &scratch, &unwanted);
    while (code == ERR_NONE && sample->count < SAMPLED_ROWS) {
        code = records_next(&records);
        if (code != ERR_NONE || records.count == 0)
            break;
        if (records.filled > 0)
            code = note_row(&records, expected, sample);
    }
    records_close(&records);
    arena_free(&scratch);
    measure_evenness(sample);
    return code == ERR_MEMORY ? code : ERR_NONE;
}

/* A later candidate wins a tie, since a comma is the likeliest to stand inside a cell. */
static enum error_code choose_delimiter(struct cursor file, const struct dictionary *expected,
                                        struct arena *arena, struct sample *best)
{
    static const enum delimiter OTHERS[] = {BY_PIPE, BY_SEMICOLON, BY_TAB};
    const size_t looked_at = MIN(file.end - file.at, SAMPLED_BYTES);
    best->delimiter = BY_COMMA;
    TRY(take_sample(file, expected, arena, best));
    for (size_t k = 0; k < sizeof OTHERS / sizeof *OTHERS; k++) {
        if (!memchr(file.at, DELIMITER_CHARACTERS[OTHERS[k]], looked_at))
            continue;
        struct sample other = {.delimiter = OTHERS[k]};
        TRY(take_sample(file, expected, arena, &other));
        if (other.most_expected != best->most_expected
                ? other.most_expected > best->most_expected
                : other.evenness > 0 && other.evenness >= best->evenness)
            *best = other;
    }
    return ERR_NONE;
}

/* A title fills few cells. An index column without a name leaves the header's first one empty. */
static bool is_wide(const struct sample *sample, const struct sampled_row *row)
{
    return 2 * (row->filled + row->starts_empty) > sample->most_filled;
}

/* Whether the next row is the better header, which makes this one a caption. */
static bool is_caption(const struct sample *sample, const struct sampled_row *row)
{
    const struct sampled_row *next = row + 1;
    return next < sample->rows + sample->count && next->values == 0 && next->filled > row->filled &&
           next->cells == sample->width && next->expected >= row->expected &&
           (sample->values > 0 || row->cells < next->filled);
}

static const struct sampled_row *row_with_most_names(const struct sample *sample)
{
    const struct sampled_row *best = NULL;
    for (const struct sampled_row *row = sample->rows; row < sample->rows + sample->count; row++)
        if (is_wide(sample, row) && row->expected > (best ? best->expected : 0))
            best = row;
    return best;
}

static enum error_code find_header(const struct sample *sample, struct failure *failure,
                                   struct cursor *start)
{
    const struct sampled_row *header = row_with_most_names(sample);
    for (int i = 0; !header && i < sample->count; i++) {
        const struct sampled_row *row = &sample->rows[i];
        if (is_wide(sample, row) && row->values == 0)
            header = row;
        else if (row->filled == sample->most_filled)
            return failure_set(failure, FAILURE_WRONG, "/header",
                               "Line %d should name the columns, but has numbers or dates in it. "
                               "Set header=%d if those are names, another line if the header is "
                               "there, or header=0 to have them named column1, column2 and so on.",
                               row->start.line, row->start.line);
    }
    while (header && is_caption(sample, header))
        header++;
    if (header)
        *start = header->start;
    return ERR_NONE;
}

/* Excel reads and writes a first line such as sep=; */
static struct setting take_declared_delimiter(struct cursor *file)
{
    const size_t prefix = strlen("sep=");
    if (strncmp(file->at, "sep=", prefix) != 0)
        return (struct setting){0};
    for (unsigned delimiter = BY_COMMA; delimiter <= BY_SPACE; delimiter++)
        if (file->at[prefix] == DELIMITER_CHARACTERS[delimiter]) {
            cursor_take_line(file);
            return (struct setting){delimiter, true};
        }
    return (struct setting){0};
}

/* R puts all text in quotes, so its bare NA is no region. */
static bool has_only_bare_na(struct cursor file, enum delimiter delimiter)
{
    if (*file.at != '"' || !strstr(file.at, "NA"))
        return false;
    const char ends[] = {DELIMITER_CHARACTERS[delimiter], '\r', '\n', '\0'};
    bool quoted = false;
    cursor_take_line(&file);
    for (const char *at = file.at; at < file.end; at++) {
        if (*at == '"') {
            const bool is_na = strncmp(at, "\"NA\"", 4) == 0;
            at = strchr(at + 1, '"');
            if (is_na || !at)
                return false;
            quoted = true;
            continue;
        }
        const struct text cell = {at, strcspn(at, ends)};
        if ((is_letter(*at) || (signed char)*at < 0) && !cell_is_placeholder(cell) &&
            !text_equals(cell, "TRUE") && !text_equals(cell, "FALSE"))
            return false;
        at += cell.size;
    }
    return quoted;
}

enum error_code layout_find(struct cursor file, const struct dialect *dialect,
                            const struct dictionary *expected, struct arena *arena,
                            struct failure *failure, struct layout *layout)
{
    const struct setting declared = take_declared_delimiter(&file);
    const struct setting delimiter = dialect->delimiter.known ? dialect->delimiter : declared;
    while (file.line < dialect->header && file.at < file.end)
        cursor_take_line(&file);
    if (file.at == file.end && dialect->header > 0)
        return failure_set(failure, FAILURE_WRONG, "/header",
                           "header is %d, but the file has %d lines. Count them from 1.",
                           dialect->header, file.line - 1);
    struct sample sample = {.delimiter = delimiter.value};
    TRY(delimiter.known ? take_sample(file, expected, arena, &sample)
                        : choose_delimiter(file, expected, arena, &sample));
    *layout =
        (struct layout){sample.delimiter, .start = sample.count ? sample.rows[0].start : file};
    if (!dialect->has_header)
        TRY(find_header(&sample, failure, &layout->start));
    layout->na_is_empty = has_only_bare_na(layout->start, layout->delimiter);
    return ERR_NONE;
}
