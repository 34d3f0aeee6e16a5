/* Tells the columns that name rows from those that describe them. */
#pragma once

#include "server/tables/categories.h"

enum suspicion { SUSPECT_NOT, SUSPECT_PERHAPS, SUSPECT_SURELY };

/* Such as "Customer ID", "userId", "Invoice No." or no name at all. */
bool column_is_named_as_identifier(const struct column *column);

enum error_code suspect_numbers(const struct reading *reading, const struct survey *survey,
                                enum suspicion *suspicion);

enum suspicion suspect_words(const struct column *column, const struct categories *categories);
