#include "server/process/resources.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Reads "limit" or "quota period". A missing file, the word "max" and -1 are no limit. */
static double read_limit(const char *directory, const char *name)
{
    char path[PATH_MAX + NAME_MAX];
    char line[64] = "";
    (void)snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return INFINITY;
    char *rest = line;
    const double limit = fgets(line, sizeof line, file) ? strtod(line, &rest) : 0;
    const double period = strtod(rest, NULL);
    (void)fclose(file);
    return limit > 0 ? limit / fmax(period, 1) : INFINITY;
}

/* Version 2 has the first file of each pair, and version 1 the second. */
static void tighten(struct resources *limits, const char *directory)
{
    const double period = read_limit(directory, "cpu.cfs_period_us");
    limits->cores = fmin(limits->cores, read_limit(directory, "cpu.max"));
    if (isfinite(period))
        limits->cores = fmin(limits->cores, read_limit(directory, "cpu.cfs_quota_us") / period);
    limits->bytes = fmin(limits->bytes, read_limit(directory, "memory.max"));
    limits->bytes = fmin(limits->bytes, read_limit(directory, "memory.limit_in_bytes"));
}

/* line is "number:controllers:/group". Version 1 mounts each hierarchy under its controllers'
 * names, and version 2 has none. A container may see its own group at the top, which the walk
 * reaches. */
static void tighten_by_hierarchy(struct resources *limits, const char *mount, char *line)
{
    (void)strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    const char *group = strsep(&line, "\n");
    if (!group)
        return;
    char directory[PATH_MAX];
    (void)snprintf(directory, sizeof directory, "%s/%s%s/", mount, controllers, group);
    char *const below_mount = directory + strlen(mount);
    for (char *slash = strrchr(below_mount, '/'); slash; slash = strrchr(below_mount, '/')) {
        *slash = '\0';
        tighten(limits, directory);
    }
}

struct resources cgroup_limits(const char *mount, const char *membership)
{
    struct resources limits = {INFINITY, INFINITY};
    FILE *file = fopen(membership, "re");
    if (!file)
        return limits;
    for (char line[PATH_MAX / 2]; fgets(line, sizeof line, file);)
        tighten_by_hierarchy(&limits, mount, line);
    (void)fclose(file);
    return limits;
}

struct resources resources_available(void)
{
    cpu_set_t allowed;
    const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    const double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const struct resources limits = cgroup_limits("/sys/fs/cgroup", "/proc/self/cgroup");
    return (struct resources){fmin(cores, limits.cores), fmin(bytes, limits.bytes)};
}
