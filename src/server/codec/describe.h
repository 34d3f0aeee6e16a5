/* JSON Schema from field tables. Each function writes keywords, without the braces round them. */
#pragma once

#include "server/codec/schema.h"

struct describer {
    struct writer *writer;
    struct buffer named; /* the const struct schema * that were referred to */
    bool reply_only;     /* of the schema whose fields are being described */
};

void describe_field(const struct field *field, struct describer *describer);

/* A reference to the schema if it has a name, and otherwise its keywords. */
void describe_schema(const struct schema *schema, struct describer *describer);

/* The same as a value, with braces. */
void describe_schema_value(const struct schema *schema, struct describer *describer);

/* For a type's describe, and for its parts. */
void describe_string(const struct field *field, struct describer *describer);
void describe_object(const struct field *field, struct describer *describer); /* by field->schema */
void describe_range(const struct range *range, struct writer *writer); /* range may be NULL */
bool describes_default(const struct field *field, const struct describer *describer);

/* The schema of a type, as a value. */
void describe_type_value(const struct field_type *type, struct describer *describer);

void describe_either(const struct field_type *first, const struct field_type *second,
                     struct describer *describer);

/* An object that defines every schema referred to so far, and those that they refer to. */
void describe_named_schemas(struct describer *describer);
