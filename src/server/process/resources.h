/* The cores and memory that this process may use. */
#pragma once

struct resources {
    double cores, bytes;
};

/* The tightest limits of a version 2 cgroup and its ancestors, or INFINITY. group is a path such
 * as "/system.slice/convexd.service" under the mount point. */
struct resources cgroup_limits(const char *mount, const char *group);

/* What the machine, the affinity mask and the process's cgroup allow together. */
struct resources resources_available(void);
