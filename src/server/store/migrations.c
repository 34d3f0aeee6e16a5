#include "server/store/migrations.h"

/* A database at version n has had the first n applied. Append; never change a released one. */
static const char *const MIGRATIONS[] = {
    /* document is last, so that listing models does not read it. */
    "CREATE TABLE models (id TEXT PRIMARY KEY, kind TEXT NOT NULL, created BIGINT NOT NULL,"
    " bytes BIGINT NOT NULL, document TEXT NOT NULL)",
    "CREATE INDEX models_by_age ON models (created, id)",
};

enum { LATEST = sizeof MIGRATIONS / sizeof *MIGRATIONS };

static enum error_code keep_integer(void *context, const struct sql_value *columns)
{
    *(int64_t *)context = columns[0].integer;
    return ERR_NONE;
}

static enum error_code read_version(struct database *database, int64_t *version,
                                    struct failure *failure)
{
    const struct query query = {"SELECT COALESCE(MAX(version), 0) FROM migrations",
                                .on_row = keep_integer, .context = version};
    return database->run(database, &query, failure);
}

static enum error_code apply_missing(struct database *database, struct failure *failure)
{
    const struct query create = {
        .sql = "CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)"};
    int64_t version = 0;
    TRY(database->run(database, &create, failure));
    TRY(read_version(database, &version, failure));
    if (version < 0 || version > LATEST)
        return failure_set(
            failure, FAILURE_UNAVAILABLE, "",
            "The store has schema version %lld, but this release knows up to %d. Run the "
            "newer convexd that wrote it.",
            (long long)version, LATEST);
    for (; version < LATEST; version++) {
        const struct query record = {"INSERT INTO migrations (version) VALUES ($1)",
                                     SQL_PARAMETERS(sql_integer(version + 1))};
        TRY(database->run(database, &(struct query){.sql = MIGRATIONS[version]}, failure));
        TRY(database->run(database, &record, failure));
    }
    return ERR_NONE;
}

enum error_code migrations_apply(struct database *database, struct failure *failure)
{
    return database->transact(database, apply_missing, failure);
}

enum error_code migrations_probe(struct database *database, struct failure *failure)
{
    return read_version(database, &(int64_t){0}, failure);
}
