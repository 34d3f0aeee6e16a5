/* Flags, cgroup limits, and the defaults that follow them. */
#include "server/process/defaults.h"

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

static void a_list_grows_by_flags_and_replaces_its_variable(void **state)
{
    (void)state;
    struct settings settings;
    setenv("CONVEXD_ALLOWED_HOST", "a", 1);
    assert_int_equal(parse("--allowed-host=b,c", "--allowed-host=d", &settings), ERR_NONE);
    assert_string_equal(settings.allowed_hosts, "b,c,d,");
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

static struct resources limits_of(const char *mount, const char *groups)
{
    char membership[200];
    (void)snprintf(membership, sizeof membership, "%s/membership", mount);
    write_file(mount, "", "membership", groups);
    return cgroup_limits(mount, membership);
}

static void the_tightest_cgroup_counts(void **state)
{
    assert_true(isinf(limits_of(*state, "0::/\n").cores));
    write_file(*state, "", "memory.max", "1000000\n");
    write_file(*state, "/a", "cpu.max", "150000 100000\n");
    write_file(*state, "/a/b", "cpu.max", "max 100000\n");
    write_file(*state, "/a/b", "memory.max", "2000000\n");
    const struct resources limits = limits_of(*state, "0::/a/b\n");
    assert_true(limits.cores == 1.5 && limits.bytes == 1000000);
}

/* The memory hierarchy is as in a container, which sees its own group at the top. */
static void version_1_cgroups_count_too(void **state)
{
    write_file(*state, "/memory", "memory.limit_in_bytes", "3000000\n");
    write_file(*state, "/cpu,cpuacct", "cpu.cfs_quota_us", "-1\n");
    write_file(*state, "/cpu,cpuacct", "cpu.cfs_period_us", "100000\n");
    write_file(*state, "/cpu,cpuacct/a", "cpu.cfs_quota_us", "125000\n");
    write_file(*state, "/cpu,cpuacct/a", "cpu.cfs_period_us", "50000\n");
    const struct resources limits =
        limits_of(*state, "9:memory:/docker/x\n4:cpu,cpuacct:/a\n1:name=systemd:/b\n0::/c\n");
    assert_true(limits.cores == 2.5 && limits.bytes == 3000000);
}

static void default_connections_fit_beside_the_budget(void **state)
{
    (void)state;
    enum { MIB = 1 << 20, CONNECTION = MIB / 8 };
    static const size_t CASES[][2] = {{64, 256}, {512, 512}, {1024, 1024}, {4096, 1792}};
    for (size_t k = 0; k < sizeof CASES / sizeof *CASES; k++) {
        struct settings settings = {.queue = 256};
        defaults_fit(&settings, (struct resources){1.5, (double)CASES[k][0] * MIB}, CONNECTION);
        assert_int_equal(settings.threads, 2);
        assert_int_equal(settings.memory_limit, CASES[k][0] * MIB / 4 * 3);
        assert_int_equal(settings.max_connections, CASES[k][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flag_overrides_its_variable),
        cmocka_unit_test(bad_values_are_refused),
        SCRATCH_TEST(the_tightest_cgroup_counts),
        SCRATCH_TEST(version_1_cgroups_count_too),
        cmocka_unit_test(a_list_grows_by_flags_and_replaces_its_variable),
        cmocka_unit_test(default_connections_fit_beside_the_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
