/* Flags and cgroup limits. */
#include "server/process/flags.h"
#include "server/process/resources.h"

#include "scratch.h"

#include <math.h>
#include <sys/stat.h>

static enum error_code parse(const char *first, const char *second, struct settings *settings)
{
    char *const arguments[] = {"convexd", (char *)first, (char *)second};
    return flags_parse(second ? 3 : 2, arguments, settings, &(struct failure){0});
}

static void a_flag_overrides_its_variable(void **state)
{
    (void)state;
    struct settings settings;
    clearenv();
    setenv("CONVEXD_MEMORY_LIMIT", "2g", 1);
    setenv("CONVEXD_PORT", "81", 1);
    assert_int_equal(parse("--port=82", "--no-auth", &settings), ERR_NONE);
    assert_int_equal(settings.memory_limit, (size_t)2 << 30);
    assert_int_equal(settings.port, 82);
    assert_int_equal(settings.max_body, 512 << 20);
    assert_true(settings.no_auth);
    clearenv();
}

static void bad_values_are_refused(void **state)
{
    (void)state;
    static const char *const CASES[][2] = {
        {"--port", "65536"},
        {"--port", "-1"},
        {"--port", "1K"},
        {"--port", NULL},
        {"--threads", "0"},
        {"--max-body", "1.5G"},
        {"--max-body", "5G"},
        {"--host", "--no-auth"},
        {"--no-auth=maybe", NULL},
        {"port", "80"},
        {"--memory-limit", "16777217T"},
    };
    for (size_t k = 0; k < sizeof CASES / sizeof *CASES; k++)
        assert_int_equal(parse(CASES[k][0], CASES[k][1], &(struct settings){0}), ERR_INVALID);
}

static void write_file(const char *mount, const char *group, const char *name, const char *text)
{
    char path[200];
    (void)snprintf(path, sizeof path, "%s%s", mount, group);
    mkdir(path, S_IRWXU);
    (void)snprintf(path, sizeof path, "%s%s/%s", mount, group, name);
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void the_tightest_cgroup_counts(void **state)
{
    assert_true(isinf(cgroup_limits(*state, "/").cores));
    write_file(*state, "", "memory.max", "1000000\n");
    write_file(*state, "/a", "cpu.max", "150000 100000\n");
    write_file(*state, "/a/b", "cpu.max", "max 100000\n");
    write_file(*state, "/a/b", "memory.max", "2000000\n");
    const struct resources limits = cgroup_limits(*state, "/a/b");
    assert_true(limits.cores == 1.5 && limits.bytes == 1000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flag_overrides_its_variable),
        cmocka_unit_test(bad_values_are_refused),
        SCRATCH_TEST(the_tightest_cgroup_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
