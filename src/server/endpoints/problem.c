#include "server/endpoints/problem.h"

#include "server/codec/fields.h"

struct problem {
    const char *title, *detail, *pointer;
    int status;
    bool has_position;
    double line, column;
};

static const struct field problem_fields[] = {
    FIELD_STRING("title", struct problem, title, .required = true),
    FIELD_INTEGER("status", struct problem, status, .required = true, .doc = "The HTTP status."),
    FIELD_STRING("detail", struct problem, detail, .required = true,
                 .doc = "The cause and the cure."),
    FIELD_STRING("pointer", struct problem, pointer, .required = true,
                 .doc =
                     "A JSON pointer to the culprit, such as /G/3; empty for the whole request."),
    FIELD_NUMBER("line", struct problem, line, GIVEN(struct problem, has_position),
                 .doc = "Where an unreadable body goes wrong, from 1."),
    FIELD_NUMBER("column", struct problem, column, GIVEN(struct problem, has_position),
                 .doc = "In characters, from 1."),
    {0},
};

const struct schema problem_schema = REPLY_SCHEMA(struct problem, problem_fields, .name = "Problem",
                                                  .doc = "Why the request was refused (RFC 9457).");

static const char *title_of(enum failure_kind kind)
{
    switch (kind) {
    case FAILURE_UNREADABLE:
        return "Bad Request";
    case FAILURE_NO_KEY:
        return "Unauthorized";
    case FAILURE_FORBIDDEN:
        return "Forbidden";
    case FAILURE_NOT_FOUND:
        return "Not Found";
    case FAILURE_METHOD:
        return "Method Not Allowed";
    case FAILURE_TOO_LARGE:
        return "Content Too Large";
    case FAILURE_MEDIA_TYPE:
        return "Unsupported Media Type";
    case FAILURE_WRONG:
        return "Unprocessable Content";
    case FAILURE_BUSY:
        return "Too Many Requests";
    case FAILURE_UNAVAILABLE:
        return "Service Unavailable";
    case FAILURE_STORAGE_FULL:
        return "Insufficient Storage";
    case FAILURE_INTERNAL:
        break;
    }
    return "Internal Server Error";
}

void problem_write(const struct failure *failure, struct writer *writer)
{
    const struct problem problem = {.title = title_of(failure->kind),
                                    .detail = failure->error.message,
                                    .pointer = failure->error.pointer,
                                    .status = (int)failure->kind,
                                    .has_position = failure->line > 0,
                                    .line = (double)failure->line,
                                    .column = (double)failure->column};
    schema_write(&problem_schema, &problem, writer);
}
