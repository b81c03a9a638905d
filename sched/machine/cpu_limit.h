#ifndef BRAID_MACHINE_CPU_LIMIT_H
#define BRAID_MACHINE_CPU_LIMIT_H

/* Returns the tightest CPU quota, rounded up to whole CPUs, of the cgroups that the file
 * `membership` names (as /proc/self/cgroup does) and their ancestors, wherever the file
 * `mount_table` (as /proc/self/mountinfo) says that they are. Reads versions 1 and 2. Returns 0 if
 * there is no quota. */
unsigned braid__cgroup_cpu_quota(const char *membership, const char *mount_table);

#endif
