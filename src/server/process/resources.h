/* The cores and memory that this process may use. */
#pragma once

struct resources {
    double cores, bytes;
};

/* The tightest limits of a process's cgroups, of either version, and of their ancestors; or
 * INFINITY. membership is a file like /proc/self/cgroup. */
struct resources cgroup_limits(const char *mount, const char *membership);

/* What the machine, the affinity mask and the process's cgroup allow together. */
struct resources resources_available(void);
