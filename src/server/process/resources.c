#include "server/process/resources.h"

#include <limits.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Reads "limit" or "quota period". A missing file, or the word "max", is no limit. */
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

struct resources cgroup_limits(const char *mount, const char *group)
{
    struct resources limits = {INFINITY, INFINITY};
    char directory[PATH_MAX];
    (void)snprintf(directory, sizeof directory, "%s%s/", mount, group);
    char *const below_mount = directory + strlen(mount);
    for (char *slash = strrchr(below_mount, '/'); slash; slash = strrchr(below_mount, '/')) {
        *slash = '\0';
        limits.cores = fmin(limits.cores, read_limit(directory, "cpu.max"));
        limits.bytes = fmin(limits.bytes, read_limit(directory, "memory.max"));
    }
    return limits;
}

static struct resources own_cgroup_limits(void)
{
    static const char UNIFIED[] = "0::";
    char line[PATH_MAX / 2] = "";
    const char *group = NULL;
    FILE *file = fopen("/proc/self/cgroup", "re");
    while (file && !group && fgets(line, sizeof line, file))
        if (strncmp(line, UNIFIED, strlen(UNIFIED)) == 0)
            group = line + strlen(UNIFIED);
    if (file)
        (void)fclose(file);
    line[strcspn(line, "\n")] = '\0';
    return cgroup_limits("/sys/fs/cgroup", group ? group : "");
}

struct resources resources_available(void)
{
    cpu_set_t allowed;
    const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    const double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const struct resources limits = own_cgroup_limits();
    return (struct resources){fmin(cores, limits.cores), fmin(bytes, limits.bytes)};
}
