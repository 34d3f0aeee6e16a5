#include "server/store/migrations.h"
#include "server/store/models.h"

#include "scratch.h"

static struct failure failure;

static struct database *open_store(const char *directory)
{
    struct database *database = NULL;
    assert_int_equal(sqlite_open(directory, &database, &failure), ERR_NONE);
    assert_int_equal(migrations_apply(database, &failure), ERR_NONE);
    return database;
}

static enum error_code run_sql(struct database *database, const char *sql)
{
    return database->run(database, &(struct query){.sql = sql}, &failure);
}

static enum error_code insert(struct database *database, const struct model_entry *entry,
                              const char *text)
{
    const struct new_model model = {*entry, {.data = (char *)text, .size = strlen(text)}};
    return models_insert(database, &model, 0, &failure);
}

static void assert_holds(struct database *database, const char *id, const char *text)
{
    struct memory_budget budget = {.limit = SIZE_MAX};
    struct buffer document = buffer_create(&budget);
    struct model_entry entry;
    assert_int_equal(
        models_fetch(database, (struct owned_id){NO_OWNER, id}, &entry, &document, &failure),
        ERR_NONE);
    assert_string_equal(document.data, text);
    assert_int_equal(entry.bytes, strlen(text));
    buffer_free(&document);
}

static void a_model_lasts_until_it_is_deleted(void **state)
{
    const struct model_entry entry = model_entry_create(NO_OWNER, "qp");
    struct database *database = open_store(*state);
    assert_int_equal(insert(database, &entry, "it's $1"), ERR_NONE);
    database->close(database);

    database = open_store(*state);
    assert_holds(database, entry.id, "it's $1");
    assert_int_equal(models_delete(database, (struct owned_id){NO_OWNER, entry.id}, &failure),
                     ERR_NONE);
    assert_int_equal(models_delete(database, (struct owned_id){NO_OWNER, entry.id}, &failure),
                     ERR_INVALID);
    assert_int_equal(failure.kind, FAILURE_NOT_FOUND);
    database->close(database);
}

static void a_full_disk_leaves_stored_models_whole(void **state)
{
    static char large[100000];
    const struct model_entry first = model_entry_create(NO_OWNER, "qp");
    const struct model_entry second = model_entry_create(NO_OWNER, "qp");
    struct database *database = open_store(*state);
    assert_int_equal(insert(database, &first, "{}"), ERR_NONE);
    assert_int_equal(run_sql(database, "PRAGMA max_page_count = 10"), ERR_NONE);
    assert_int_equal(insert(database, &second, memset(large, 'x', sizeof large - 1)), ERR_INVALID);
    assert_int_equal(failure.kind, FAILURE_STORAGE_FULL);
    assert_holds(database, first.id, "{}");
    database->close(database);
}

static void a_value_past_the_limit_is_refused_unread(void **state)
{
    const struct new_model model = {model_entry_create(NO_OWNER, "qp"),
                                    {.data = "", .size = SQL_MAX_VALUE_BYTES + 1}};
    struct database *database = open_store(*state);
    assert_int_equal(models_insert(database, &model, 0, &failure), ERR_INVALID);
    assert_int_equal(failure.kind, FAILURE_TOO_LARGE);
    database->close(database);
}

static void a_newer_schema_is_refused(void **state)
{
    struct database *database = open_store(*state);
    assert_int_equal(run_sql(database, "INSERT INTO migrations VALUES (9999)"), ERR_NONE);
    assert_int_equal(migrations_apply(database, &failure), ERR_INVALID);
    assert_non_null(strstr(failure.error.message, "version 9999"));
    database->close(database);
}

static enum error_code drop_and_stumble(struct database *database, void *context,
                                        struct failure *unused)
{
    (void)context, (void)unused;
    TRY(run_sql(database, "DROP TABLE migrations"));
    return run_sql(database, "not SQL");
}

static void a_failed_transaction_changes_nothing(void **state)
{
    struct database *database = open_store(*state);
    assert_int_equal(database->transact(database, drop_and_stumble, NULL, &failure), ERR_INVALID);
    assert_int_equal(migrations_probe(database, &failure), ERR_NONE);
    database->close(database);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_model_lasts_until_it_is_deleted),
        SCRATCH_TEST(a_full_disk_leaves_stored_models_whole),
        SCRATCH_TEST(a_value_past_the_limit_is_refused_unread),
        SCRATCH_TEST(a_newer_schema_is_refused),
        SCRATCH_TEST(a_failed_transaction_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
