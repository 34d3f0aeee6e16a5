/* Field tables. One table says how a struct is read from JSON, what its defaults are, how it is
 * written, and how OpenAPI describes it. fields.h has the macros that make a table's rows. */
#pragma once

#include "server/codec/reader.h"
#include "server/codec/writer.h"

struct describer;
struct field;

/* A kind of value. Define another for a field that none of fields.h can read. */
struct field_type {
    size_t size; /* of the member; 0 if it is that of field->schema */
    /* json is never null or empty, unless it is an item of a list. NULL in reply-only types. */
    enum error_code (*read)(const struct field *field, const struct json *json,
                            const struct reader *reader, void *member);
    void (*write)(const struct field *field, const void *member, struct writer *writer);
    /* Writes the keywords of a JSON Schema, without its braces. */
    void (*describe)(const struct field *field, struct describer *describer);
    /* Optional: sets the default, where that is not all zeros. */
    void (*initialise)(const struct field *field, void *member);
    /* Optional: whether the value counts as left out. */
    bool (*is_blank)(const void *member);
    /* Read before the keys are checked, as it says whether this is the right table at all. */
    bool identifies;
};

struct range {
    double low, high;
    bool above_low; /* low itself is excluded */
};

struct field {
    const char *name; /* NULL if the fields of schema stand in this place */
    const struct field_type *type;
    size_t offset;
    const char *doc;
    bool required;  /* must be sent, and is always written; others are written unless blank */
    bool json_only; /* it is no query parameter, and so is not required of a query */
    size_t given;   /* see GIVEN() */
    double initial; /* the default of a number, integer, boolean or choice; NAN for none */
    const struct range *range;
    const char *const *choices; /* ends in NULL */
    const struct schema *schema;
    const struct field_type *item; /* of a list; it sees this same field */
};

struct schema {
    const char *name; /* in OpenAPI's components; NULL to be described in place */
    const char *doc;
    size_t size;
    const struct field *fields;                    /* ends in {0} */
    bool reply_only;                               /* so its arrays have only the written form */
    void (*describe)(struct describer *describer); /* replaces the description of fields */
    void (*write_members)(struct writer *writer);  /* adds members that no record holds */
};

/* Fills a record from an object. Unknown and repeated keys are refused. */
enum error_code schema_read(const struct schema *schema, const struct json *json,
                            const struct reader *reader, void *record);

/* The same from JSON text, which has a NUL after its end and is not needed afterwards. */
enum error_code schema_parse(const struct schema *schema, struct text source, struct arena *arena,
                             struct failure *failure, void *record);

/* The same from parameters. */
enum error_code schema_parse_parameters(const struct schema *schema,
                                        const struct parameter *parameters, int count,
                                        struct arena *arena, struct failure *failure, void *record);

/* NULL if the table has no such field. */
const struct field *schema_field(const struct schema *schema, const char *name);

/* Sets every field of a record to its default. */
void schema_initialise(const struct schema *schema, void *record);

void schema_write(const struct schema *schema, const void *record, struct writer *writer);
