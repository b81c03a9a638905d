#include "machine/cpu_limit.h"
#include "machine/placement.h"
#include "support/test.h"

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

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk) {
  (void)info, (void)type, (void)walk;
  return remove(path);
}

/* `files` holds pairs of a path and its contents, then null. */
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
    fputs(files[1], file);
    fclose(file);
    free(path);
  }
  char *membership = braid__format("%s/self", root);
  unsigned quota = braid__cgroup_cpu_quota(membership, root);
  free(membership);
  nftw(root, remove_entry, 8, FTW_DEPTH);
  return quota;
}

#define QUOTA(...) quota_with((const char *const[]){__VA_ARGS__, NULL})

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
  assert_int_equal(QUOTA("self", "4:cpu:/\n", "cpu/cpu.cfs_quota_us", "-1\n",
                         "cpu/cpu.cfs_period_us", "100000\n"),
                   0);
  assert_int_equal(QUOTA("self", "garbage"), 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(victims_share_a_cache_then_a_numa_node),
      cmocka_unit_test(workers_fill_cores_before_hardware_threads),
      cmocka_unit_test(bad_options_are_refused),
      cmocka_unit_test(pinning_binds_workers_and_then_frees_the_caller),
      cmocka_unit_test(the_default_follows_the_affinity_mask),
      cmocka_unit_test(cgroup_quotas_round_up_and_the_tightest_wins),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
