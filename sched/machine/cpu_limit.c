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

/* `list` has commas between its names. */
static bool names_cpu(const char *list) {
  char *padded = braid__format(",%s,", list);
  bool found = strstr(padded, ",cpu,") != NULL;
  free(padded);
  return found;
}

/* The kernel writes a space, a tab, a newline or a backslash as an octal escape. getmntent
 * would undo that, but does not give the root of a mount. */
static char *unescape(char *path) {
  char *to = path;
  for (const char *from = path; *from; to++) {
    bool is_escape = *from == '\\' && strspn(from + 1, "01234567") >= 3;
    *to = (char)(is_escape ? (from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0') : *from);
    from += is_escape ? 4 : 1;
  }
  *to = '\0';
  return path;
}

/* A hierarchy that can hold a CPU quota. The cgroup `root` is seen in the folder `point`. */
typedef struct Mount {
  const char *root, *point;
  bool unified;
} Mount;

/* A line is "ID PARENT DEVICE ROOT POINT OPTIONS [TAG...] - TYPE SOURCE CONTROLLERS". */
static bool parse_mount(char *line, Mount *mount) {
  char *tail = strstr(line, " - ");
  if (!tail)
    return false;
  *tail = '\0';
  tail += strlen(" - ");
  for (int i = 0; i < 3; i++)
    strsep(&line, " ");
  char *root = strsep(&line, " "), *point = strsep(&line, " ");
  const char *type = strsep(&tail, " ");
  strsep(&tail, " ");
  if (!point || !tail)
    return false;
  *mount = (Mount){unescape(root), unescape(point), strcmp(type, "cgroup2") == 0};
  return mount->unified || (strcmp(type, "cgroup") == 0 && names_cpu(tail));
}

/* Returns the rest of `path`, which is empty or begins with a slash; or null if it is elsewhere. */
static const char *path_below(const char *root, const char *path) {
  size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
  return strncmp(path, root, length) == 0 && (!path[length] || path[length] == '/') ? path + length
                                                                                    : NULL;
}

/* Of the cgroup and of those of its ancestors that the mount shows. */
static unsigned quota_along(const Mount *mount, const char *cgroup) {
  const char *rest = path_below(mount->root, cgroup);
  if (!rest || path_below("/..", rest)) /* the second is outside the cgroup namespace */
    return 0;
  char *directory = braid__format("%s%s", mount->point, rest);
  const char *top = directory + strlen(mount->point);
  unsigned quota = 0;
  for (char *cut = directory + strlen(directory); cut && cut >= top;
       cut = strrchr(directory, '/')) {
    *cut = '\0';
    quota = tighter(quota, quota_of(directory, mount->unified));
  }
  free(directory);
  return quota;
}

static char *lines_of(const char *path, Text *text) {
  return braid__text_add_file(text, path) == 0 ? braid__text_string(text) : NULL;
}

unsigned braid__cgroup_cpu_quota(const char *membership, const char *mount_table) {
  Text cgroups = {0}, mounts = {0};
  const char *in_version1 = NULL, *in_unified = NULL;
  for (char *rest = lines_of(membership, &cgroups); rest;) {
    char *line = strsep(&rest, "\n"); /* id:controllers:path */
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    if (line && !*controllers)
      in_unified = line;
    else if (line && names_cpu(controllers))
      in_version1 = line;
  }
  unsigned quota = 0;
  for (char *rest = lines_of(mount_table, &mounts); rest;) {
    Mount mount;
    if (!parse_mount(strsep(&rest, "\n"), &mount))
      continue;
    const char *cgroup = mount.unified ? in_unified : in_version1;
    if (cgroup)
      quota = tighter(quota, quota_along(&mount, cgroup));
  }
  free(cgroups.data);
  free(mounts.data);
  return quota;
}

unsigned braid_default_workers(void) {
  cpu_set_t masks[8]; /* room for 8,192 CPUs */
  unsigned cpus = 1;
  if (sched_getaffinity(0, sizeof masks, masks) == 0)
    cpus = (unsigned)CPU_COUNT_S(sizeof masks, masks);
  cpus = tighter(cpus, braid__cgroup_cpu_quota("/proc/self/cgroup", "/proc/self/mountinfo"));
  return BRAID_MIN(cpus, BRAID_MAX_WORKERS);
}
