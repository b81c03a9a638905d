/* How many CPUs the process may really use. */
#include "machine/cpu_limit.h"

#include "braid/scheduler.h"
#include "support/text.h"

#include <sched.h>

static unsigned tighter(unsigned a, unsigned b) { return a == 0 || (b != 0 && b < a) ? b : a; }

/* Reads up to two positive numbers from a file; "max", -1 and a missing file leave zeros. */
static void read_numbers(const char *directory, const char *name, long long numbers[2]) {
  char *path = braid__format("%s/%s", directory, name);
  Text text = {0};
  numbers[0] = numbers[1] = 0;
  if (braid__text_add_file(&text, path) == 0) {
    char *cursor = braid__text_string(&text);
    for (int i = 0; i < 2; i++) {
      long long number = strtoll(cursor, &cursor, 10);
      numbers[i] = BRAID_MAX(number, 0);
    }
  }
  free(text.data);
  free(path);
}

static unsigned quota_of(const char *directory, bool unified) {
  long long quota[2], period[2];
  read_numbers(directory, unified ? "cpu.max" : "cpu.cfs_quota_us", quota);
  if (unified)
    period[0] = quota[1];
  else
    read_numbers(directory, "cpu.cfs_period_us", period);
  if (quota[0] == 0 || period[0] == 0)
    return 0;
  long long cpus = (quota[0] - 1) / period[0] + 1;
  return (unsigned)BRAID_MIN(cpus, BRAID_MAX_WORKERS);
}

/* A container may see its own cgroup at the root of the mount, under a path that does not exist
 * there; walking up to the root covers that too. */
static unsigned quota_along(const char *mount, const char *controllers, const char *path) {
  char *directory = braid__format("%s/%s%s", mount, controllers, path);
  const char *root_end = directory + strlen(mount) + 1 + strlen(controllers);
  unsigned quota = 0;
  for (char *cut = directory + strlen(directory); cut && cut >= root_end;
       cut = strrchr(directory, '/')) {
    *cut = '\0';
    quota = tighter(quota, quota_of(directory, !*controllers));
  }
  free(directory);
  return quota;
}

static bool names_cpu(const char *controllers) {
  char *list = braid__format(",%s,", controllers);
  bool found = strstr(list, ",cpu,") != NULL;
  free(list);
  return found;
}

unsigned braid__cgroup_cpu_quota(const char *membership, const char *mount) {
  Text text = {0};
  unsigned quota = 0;
  char *rest = braid__text_add_file(&text, membership) == 0 ? braid__text_string(&text) : NULL;
  while (rest) {
    char *line = strsep(&rest, "\n"); /* id:controllers:path */
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    if (line && (!*controllers || names_cpu(controllers)))
      quota = tighter(quota, quota_along(mount, controllers, line));
  }
  free(text.data);
  return quota;
}

unsigned braid_default_workers(void) {
  cpu_set_t masks[8]; /* room for 8,192 CPUs */
  unsigned cpus = 1;
  if (sched_getaffinity(0, sizeof masks, masks) == 0)
    cpus = (unsigned)CPU_COUNT_S(sizeof masks, masks);
  cpus = tighter(cpus, braid__cgroup_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
  return BRAID_MIN(cpus, BRAID_MAX_WORKERS);
}
