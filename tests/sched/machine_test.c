#include "helpers/test.h"
#include "machine/cpu_limit.h"
#include "machine/placement.h"

#include <errno.h>
#include <ftw.h>
#include <sys/stat.h>

/* Two packages of 32 cores; eight cores share an L3. */
static const char two_sockets[] = "pack:2 numa:1 l3:4 l2:8 core:1 pu:1";

TEST(victims_share_a_cache_then_a_numa_node) {
  Placement *placement =
      braid__placement_create(&(BraidSchedulerOptions){.workers = 64, .topology = two_sockets});
  for (unsigned worker = 0; worker < 64; worker++) {
    const uint16_t *victims = braid_policy_host_victims(placement, worker);
    uint64_t listed = UINT64_C(1) << worker;
    for (unsigned i = 0; i < 63; i++) {
      assert_int_equal(victims[i] / 8 == worker / 8, i < 7);
      assert_int_equal(victims[i] / 32 == worker / 32, i < 31);
      listed |= UINT64_C(1) << victims[i];
    }
    assert_true(listed == UINT64_MAX);
  }
  braid__placement_destroy(placement);
}

TEST(workers_fill_cores_before_hardware_threads) {
  Topology *topology = braid__topology_load("pack:1 l3:1 core:4 pu:2");
  assert_int_equal(braid__topology_places(topology), 8);
  for (unsigned place = 1; place < 8; place++)
    assert_int_equal(braid__topology_distance(topology, 0, place),
                     place == 4 ? DISTANCE_CORE : DISTANCE_L3);
  Text text = {0};
  braid__topology_describe(topology, &text);
  assert_string_equal(braid__text_string(&text),
                      "1 package, 1 NUMA node, 4 cores, 8 hardware threads");
  free(text.data);
  braid__topology_destroy(topology);
}

TEST(bad_options_are_refused) {
  assert_null(braid_scheduler_create(&(BraidSchedulerOptions){.topology = "nonsense:2"}));
  assert_int_equal(errno, EINVAL);
  assert_null(braid_scheduler_create(&(BraidSchedulerOptions){.workers = BRAID_MAX_WORKERS + 1}));
}

static int allowed_cpus(void) {
  cpu_set_t mask;
  CHECK(sched_getaffinity(0, sizeof mask, &mask) == 0);
  return CPU_COUNT(&mask);
}

static void record_allowed_cpus(void *counts, size_t index) {
  ((int *)counts)[index] = allowed_cpus();
}

TEST(pinning_binds_workers_and_then_frees_the_caller) {
  int before = allowed_cpus(), counts[3];
  BraidScheduler *scheduler = braid_scheduler_create(&(BraidSchedulerOptions){
      .workers = 3, .policy = braid_policy_find("static"), .pin = BRAID_PIN_CORES});
  braid_loop_run(scheduler, &(BraidLoop){.count = 3, .body = record_allowed_cpus, .data = counts});
  braid_scheduler_destroy(scheduler);
  for (int i = 0; i < 3; i++)
    assert_int_equal(counts[i], 1);
  assert_int_equal(allowed_cpus(), before);
}

TEST(the_default_follows_the_affinity_mask) {
  cpu_set_t before, one;
  assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
  unsigned workers = braid_default_workers();
  sched_setaffinity(0, sizeof before, &before);
  assert_int_equal(workers, 1);
}

/* The first package of a made-up machine holds every CPU that the process may use. Narrowing this
 * thread's mask would not do, since a sanitizer has threads of its own. */
TEST(a_package_with_no_allowed_cpu_is_left_out) {
  cpu_set_t allowed;
  assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
  int cores = CPU_SETSIZE;
  while (!CPU_ISSET(cores - 1, &allowed))
    cores--;
  char *machine = braid__format("pack:2 numa:1 core:%d pu:1", cores);
  setenv("HWLOC_SYNTHETIC", machine, 1);
  setenv("HWLOC_THISSYSTEM", "1", 1);
  Topology *topology = braid__topology_load(NULL);
  unsetenv("HWLOC_SYNTHETIC");
  unsetenv("HWLOC_THISSYSTEM");
  free(machine);

  Text text = {0};
  braid__topology_describe(topology, &text);
  const char expected[] = "1 package, 1 NUMA node, ";
  assert_memory_equal(braid__text_string(&text), expected, strlen(expected));
  assert_int_equal(braid__topology_places(topology), CPU_COUNT(&allowed));
  free(text.data);
  braid__topology_destroy(topology);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk) {
  (void)info, (void)type, (void)walk;
  return remove(path);
}

/* `files` holds pairs of a path and its contents, then null. An @ stands for their folder. */
static unsigned quota_with(const char *const *files) {
  char root[] = "cgroup-XXXXXX";
  assert_non_null(mkdtemp(root));
  for (; *files; files += 2) {
    char *path = braid__format("%s/%s", root, files[0]);
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
      *slash = '\0';
      mkdir(path, 0700);
      *slash = '/';
    }
    FILE *file = fopen(path, "w");
    CHECK(file);
    for (const char *next = files[1]; *next; next++)
      CHECK((*next == '@' ? fputs(root, file) : fputc(*next, file)) != EOF);
    fclose(file);
    free(path);
  }
  char *membership = braid__format("%s/self", root), *mounts = braid__format("%s/mounts", root);
  unsigned quota = braid__cgroup_cpu_quota(membership, mounts);
  free(mounts);
  free(membership);
  nftw(root, remove_entry, 8, FTW_DEPTH);
  return quota;
}

#define QUOTA_UNDER(mounts, ...) \
  quota_with((const char *const[]){"mounts", mounts, __VA_ARGS__, NULL})
#define QUOTA(...) QUOTA_UNDER(usual_mounts, __VA_ARGS__)

static const char usual_mounts[] = "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                                   "21 20 0:1 / @ rw shared:4 master:2 - cgroup2 cgroup2 rw\n"
                                   "22 20 0:2 / @/cpu,cpuacct rw - cgroup none rw,cpu,cpuacct\n";

TEST(cgroup_quotas_round_up_and_the_tightest_wins) {
  assert_int_equal(QUOTA("self", "0::/a/b\n", "a/b/cpu.max", "250000 100000\n"), 3);
  assert_int_equal(QUOTA("self", "0::/a/b\n", "a/b/cpu.max", "max 100000\n"), 0);
  assert_int_equal(
      QUOTA("self", "0::/a/b\n", "a/b/cpu.max", "800000 100000\n", "a/cpu.max", "50000 100000\n"),
      1);
  assert_int_equal(QUOTA("self", "0::/not/mounted\n", "cpu.max", "400000 100000\n"), 4);
  assert_int_equal(QUOTA("self", "5:cpuset:/x\n4:cpu,cpuacct:/x\n",
                         "cpu,cpuacct/x/cpu.cfs_quota_us", "200000\n",
                         "cpu,cpuacct/x/cpu.cfs_period_us", "100000\n"),
                   2);
  assert_int_equal(QUOTA("self", "4:cpu,cpuacct:/\n", "cpu,cpuacct/cpu.cfs_quota_us", "-1\n",
                         "cpu,cpuacct/cpu.cfs_period_us", "100000\n"),
                   0);
  assert_int_equal(QUOTA("self", "garbage"), 0);
}

TEST(a_hierarchy_is_found_wherever_it_is_mounted) {
  static const char apart[] = "1 0 0:1 / @/cpu rw - cgroup none rw,cpuset\n"
                              "2 0 0:2 / @/my\\040limits rw - cgroup none rw,cpuacct,cpu\n";
  assert_int_equal(QUOTA_UNDER(apart, "self", "4:cpu,cpuacct:/x\n", "my limits/x/cpu.cfs_quota_us",
                               "300", "my limits/x/cpu.cfs_period_us", "100",
                               "cpu/x/cpu.cfs_quota_us", "100", "cpu/x/cpu.cfs_period_us", "100"),
                   3);
  assert_int_equal(QUOTA_UNDER("1 0 0:1 / @/unified rw - cgroup2 none rw\n", "self", "0::/a\n",
                               "unified/a/cpu.max", "200 100", "a/cpu.max", "100 100"),
                   2);
  assert_int_equal(
      QUOTA_UNDER("garbage\n - \n1 - cgroup2 a b\n", "self", "0::/\n", "cpu.max", "100 100"), 0);
}

TEST(a_mount_may_show_only_a_part_of_its_hierarchy) {
  static const char part[] = "1 0 0:1 /pod/box @ rw - cgroup2 none rw\n";
  assert_int_equal(QUOTA_UNDER(part, "self", "0::/pod/box\n", "cpu.max", "400 100"), 4);
  assert_int_equal(
      QUOTA_UNDER(part, "self", "0::/pod/box/job\n", "cpu.max", "400 100", "job/cpu.max", "2 1"),
      2);
  assert_int_equal(QUOTA_UNDER(part, "self", "0::/pod/box2\n", "cpu.max", "400 100"), 0);
  assert_int_equal(QUOTA("self", "0::/../other\n", "cpu.max", "400 100"), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(victims_share_a_cache_then_a_numa_node),
      cmocka_unit_test(workers_fill_cores_before_hardware_threads),
      cmocka_unit_test(bad_options_are_refused),
      cmocka_unit_test(pinning_binds_workers_and_then_frees_the_caller),
      cmocka_unit_test(the_default_follows_the_affinity_mask),
      cmocka_unit_test(a_package_with_no_allowed_cpu_is_left_out),
      cmocka_unit_test(cgroup_quotas_round_up_and_the_tightest_wins),
      cmocka_unit_test(a_hierarchy_is_found_wherever_it_is_mounted),
      cmocka_unit_test(a_mount_may_show_only_a_part_of_its_hierarchy),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
