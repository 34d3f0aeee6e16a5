#include "server/store/driver.h"

/* The text to write for the phrase or character at *at, which is then passed. */
static struct sql_value next_piece(const struct dialect *dialect, const char **at)
{
    const char *const phrases[][2] = {{"{now}", dialect->now},
                                      {"{skip locked}", dialect->skip_locked}};
    for (size_t k = 0; **at == '{' && k < sizeof phrases / sizeof *phrases; k++) {
        if (strncmp(*at, phrases[k][0], strlen(phrases[k][0])) == 0) {
            *at += strlen(phrases[k][0]);
            return sql_text(phrases[k][1]);
        }
    }
    return (struct sql_value){.text = (*at)++, .size = 1};
}

enum error_code driver_translate(const struct dialect *dialect, const struct query *query,
                                 char sql[SQL_MAX_LENGTH], struct failure *failure)
{
    for (int k = 0; k < query->parameter_count; k++)
        if (query->parameters[k].size > SQL_MAX_VALUE_BYTES)
            return driver_fail_too_large(failure);
    size_t length = 0;
    for (const char *at = query->sql; *at;) {
        const struct sql_value piece = next_piece(dialect, &at);
        if (length + piece.size >= SQL_MAX_LENGTH || query->parameter_count > SQL_MAX_PARAMETERS)
            return failure_set(failure, FAILURE_INTERNAL, "",
                               "A statement is too long for the store. Please report it.");
        memcpy(sql + length, piece.text, piece.size);
        length += piece.size;
    }
    sql[length] = '\0';
    return ERR_NONE;
}

enum error_code driver_fail_full(struct failure *failure)
{
    return failure_set(failure, FAILURE_STORAGE_FULL, "",
                       "The disk is full, so nothing was stored. Delete models or jobs, or free "
                       "some space.");
}

enum error_code driver_fail_too_large(struct failure *failure)
{
    return failure_set(failure, FAILURE_TOO_LARGE, "",
                       "The store takes no model, request or result of more than %d bytes. Send "
                       "the request with \"store\": false and without Prefer: respond-async.",
                       SQL_MAX_VALUE_BYTES);
}
