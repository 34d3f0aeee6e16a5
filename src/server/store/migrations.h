/* The database's schema, and its version. */
#pragma once

#include "server/store/database.h"

/* Brings the schema up to date in one transaction. A newer one is refused untouched. */
enum error_code migrations_apply(struct database *database, struct failure *failure);

/* Fails unless the database answers. */
enum error_code migrations_probe(struct database *database, struct failure *failure);
