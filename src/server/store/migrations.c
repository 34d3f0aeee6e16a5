#include "server/store/migrations.h"

/* A database at version n has had the first n applied. Append; never change a released one. */
static const char *const MIGRATIONS[] = {
    /* document is last, so that listing models does not read it. */
    "CREATE TABLE models (id TEXT PRIMARY KEY, kind TEXT NOT NULL, created BIGINT NOT NULL,"
    " bytes BIGINT NOT NULL, document TEXT NOT NULL)",
    "CREATE INDEX models_by_age ON models (created, id)",
    /* A job is small and changes often. alone and crashes are explained in leases.h. */
    "CREATE TABLE jobs (id TEXT PRIMARY KEY, owner TEXT NOT NULL DEFAULT '', route TEXT NOT NULL,"
    " idempotency_key TEXT, fingerprint TEXT NOT NULL, state TEXT NOT NULL,"
    " created BIGINT NOT NULL, started BIGINT NOT NULL DEFAULT 0,"
    " finished BIGINT NOT NULL DEFAULT 0, expires BIGINT, runner TEXT NOT NULL DEFAULT '',"
    " attempt BIGINT NOT NULL DEFAULT 0, alone BIGINT NOT NULL DEFAULT 0,"
    " crashes BIGINT NOT NULL DEFAULT 0, progress TEXT NOT NULL DEFAULT '',"
    " UNIQUE (owner, idempotency_key))",
    "CREATE INDEX jobs_by_age ON jobs (owner, created, id)",
    "CREATE INDEX jobs_by_state ON jobs (state, created, id)",
    "CREATE INDEX jobs_by_expiry ON jobs (expires)",
    /* Its document is large, so it lives apart: first the request, then the result or the error. */
    "CREATE TABLE job_documents (job TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,"
    " document TEXT NOT NULL)",
    "CREATE TABLE runners (id TEXT PRIMARY KEY, lease BIGINT NOT NULL)",
    /* owner lands behind document, so the index holds all that a listing reads. */
    "ALTER TABLE models ADD COLUMN owner TEXT NOT NULL DEFAULT ''",
    "CREATE INDEX models_by_owner ON models (owner, created, id, kind, bytes)",
    "DROP INDEX models_by_age",
    /* These two find the owner whose turn it is. */
    "CREATE INDEX jobs_by_turn ON jobs (state, owner, created, id)",
    "CREATE INDEX jobs_by_start ON jobs (owner, started)",
    /* For a request whose body is a file; see struct new_job. */
    "ALTER TABLE job_documents ADD COLUMN envelope TEXT NOT NULL DEFAULT ''",
};

enum { LATEST = sizeof MIGRATIONS / sizeof *MIGRATIONS };

static enum error_code read_version(struct database *database, int64_t *version,
                                    struct failure *failure)
{
    const struct query query = {"SELECT COALESCE(MAX(version), 0) FROM migrations",
                                .on_row = sql_keep_integer, .context = version};
    return database->run(database, &query, failure);
}

static enum error_code apply_missing(struct database *database, void *unused,
                                     struct failure *failure)
{
    (void)unused;
    const struct query create = {
        .sql = "CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)"};
    int64_t version = 0;
    TRY(database->lock(database, LOCK_SCHEMA, failure));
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
    return database->transact(database, apply_missing, NULL, failure);
}

enum error_code migrations_probe(struct database *database, struct failure *failure)
{
    return read_version(database, &(int64_t){0}, failure);
}
