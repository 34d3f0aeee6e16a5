#include "server/codec/lift.h"

#include "core/base/simd.h"

#include <string.h>

enum { LONG_STRING = 128 };

struct lifter {
    const char *begin, *at, *end;
    const char *copied; /* the skeleton has the source up to here */
    struct number_pool pool;
    struct arena *scratch;
    struct buffer *skeleton, *scalars;
    struct lifted **tail;
    struct failure *failure;
};

static enum error_code refuse(const struct lifter *lifter, const char *fault)
{
    long line = 1;
    long column = 1;
    for (const char *at = lifter->begin; at < lifter->at; at++) {
        const bool starts_character = (*at & 0xc0) != 0x80;
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + starts_character;
    }
    failure_set(lifter->failure, FAILURE_UNREADABLE, "",
                "Unreadable JSON at line %ld, column %ld: %s.", line, column, fault);
    lifter->failure->line = line;
    lifter->failure->column = column;
    return ERR_INVALID;
}

/* Names the usual slips, and otherwise what should have come. */
static enum error_code refuse_unexpected(const struct lifter *lifter, const char *expectation)
{
    const unsigned char found = *lifter->at;
    if (lifter->at == lifter->end)
        return refuse(lifter, "the text ends too early; check that all of it was sent");
    if (found == '\0' || found >= 0xfe)
        return refuse(lifter, "this looks like UTF-16 or binary data; send UTF-8 text");
    if (found >= 0x80)
        return refuse(lifter, "only ASCII may stand outside strings; look for curly quotes, "
                              "typographic minus signs and non-breaking spaces");
    if (found == '\'')
        return refuse(lifter, "strings take double quotes, not single ones");
    if (found == '/' || found == '#')
        return refuse(lifter, "JSON has no comments; remove this one");
    return refuse(lifter, expectation);
}

/* Leaves the source from the cursor to after out of the skeleton. */
static void cut(struct lifter *lifter, const char *after)
{
    if (after == lifter->at)
        return;
    buffer_append(lifter->skeleton, lifter->copied, lifter->at - lifter->copied);
    lifter->copied = lifter->at = after;
}

/* Puts value in place of the source from the cursor to after. */
static enum error_code replace(struct lifter *lifter, const char *after, struct lifted value)
{
    struct lifted *kept = ARENA_COPY(lifter->scratch, struct lifted, &value, 1);
    if (!kept)
        return ERR_MEMORY;
    *lifter->tail = kept;
    lifter->tail = &kept->next;
    cut(lifter, after);
    buffer_append(lifter->skeleton, "0", 1);
    return ERR_NONE;
}

static enum error_code pass_string(struct lifter *lifter, bool may_lift)
{
    const struct string_scan scan = string_scan(lifter->at, lifter->end);
    if (may_lift && !scan.fault && !scan.escaped && scan.stop - lifter->at > LONG_STRING) {
        const struct text inside = {lifter->at + 1, scan.stop - lifter->at - 2};
        return replace(lifter, scan.stop, (struct lifted){.string = inside});
    }
    lifter->at = scan.stop;
    return scan.fault ? refuse(lifter, scan.fault) : ERR_NONE;
}

INLINED bool pass_word(struct lifter *lifter, const char *word)
{
    if (*lifter->at != *word || (word[1] && strncmp(lifter->at, word, strlen(word)) != 0))
        return false;
    lifter->at += strlen(word);
    return true;
}

static enum error_code pass_scalar(struct lifter *lifter)
{
    double value = 0;
    const char *after = number_scan(lifter->at, lifter->end, &value);
    if (after) {
        cut(lifter, after);
        buffer_append(lifter->skeleton, "null", strlen("null"));
    }
    if (after || pass_word(lifter, "null")) {
        buffer_append(lifter->scalars, &(double){after ? value : number_null()}, sizeof value);
        return buffer_status(lifter->scalars);
    }
    if (pass_word(lifter, "true") || pass_word(lifter, "false"))
        return ERR_NONE;
    if (*lifter->at && strchr("+-.0123456789", *lifter->at))
        return refuse(lifter, "write numbers like 0.5, -2 or 1e-3, with no plus sign, leading zero "
                              "or bare point");
    return refuse_unexpected(lifter, "expected a number, a string in double quotes, an array, an "
                                     "object, true, false or null");
}

static enum error_code pass_key(struct lifter *lifter)
{
    if (*lifter->at != '"')
        return refuse_unexpected(lifter, "expected a key in double quotes");
    TRY(pass_string(lifter, false));
    cut(lifter, skip_space(lifter->at));
    return pass_word(lifter, ":") ? ERR_NONE : refuse_unexpected(lifter, "expected a colon");
}

static enum error_code pass_value(struct lifter *lifter, int depth);

static enum error_code pass_container(struct lifter *lifter, int depth)
{
    const bool object = *lifter->at == '{';
    const char *closer = object ? "}" : "]";
    lifter->at++;
    cut(lifter, skip_space(lifter->at));
    if (pass_word(lifter, closer))
        return ERR_NONE;
    do {
        cut(lifter, skip_space(lifter->at));
        if (*lifter->at == *closer)
            return refuse(lifter, "a comma stands before the closing bracket; remove it");
        if (object)
            TRY(pass_key(lifter));
        TRY(pass_value(lifter, depth + 1));
        cut(lifter, skip_space(lifter->at));
    } while (pass_word(lifter, ","));
    if (pass_word(lifter, closer))
        return ERR_NONE;
    return refuse_unexpected(lifter, object ? "expected a comma or }" : "expected a comma or ]");
}

static enum error_code pass_value(struct lifter *lifter, int depth)
{
    cut(lifter, skip_space(lifter->at));
    if (*lifter->at == '"')
        return pass_string(lifter, true);
    if (*lifter->at != '[' && *lifter->at != '{')
        return pass_scalar(lifter);
    if (depth >= JSON_MAX_DEPTH)
        return refuse(lifter, "arrays and objects are nested more deeply than any request needs");
    if (*lifter->at == '[') {
        struct numbers numbers;
        const char *after = numbers_scan(lifter->at, lifter->end, &lifter->pool, &numbers);
        if (after)
            return replace(lifter, after, (struct lifted){.numbers = numbers});
        TRY(arena_status(lifter->pool.arena));
    }
    return pass_container(lifter, depth);
}

enum error_code lift(struct text source, struct arena *arena, struct arena *scratch,
                     struct skeleton *skeleton, struct failure *failure)
{
    struct lifter lifter = {.at = source.data,
                            .end = source.data + source.size,
                            .pool = {.arena = arena},
                            .scratch = scratch,
                            .skeleton = &skeleton->text,
                            .scalars = &skeleton->scalars,
                            .tail = &skeleton->first,
                            .failure = failure};
    pass_word(&lifter, "\xef\xbb\xbf"); /* the byte order mark of Windows editors */
    lifter.begin = lifter.copied = lifter.at;
    if (skip_space(lifter.at) == lifter.end)
        return refuse(&lifter, "the body is empty; send a JSON object");
    TRY(pass_value(&lifter, 0));
    cut(&lifter, skip_space(lifter.at));
    if (lifter.at != lifter.end)
        return refuse_unexpected(&lifter, "text follows the document; send one JSON object");
    buffer_append(lifter.skeleton, lifter.copied, lifter.at - lifter.copied);
    return buffer_status(lifter.skeleton);
}
