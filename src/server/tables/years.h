/* Years of two digits, which can be read, but perhaps not as their writer meant them. */
#pragma once

#include "server/tables/survey.h"

/* Refuses those that may come first, or lie a century earlier. trained is NULL in training. */
enum error_code doubt_years(const struct reading *reading, const struct survey *survey,
                            const struct recipe_column *trained);
