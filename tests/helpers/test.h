/* cmocka, and what tests of concurrent code need beside it. cmocka's assertions jump out of the
 * test, so only the test's own thread may use them; tasks use CHECK. */
#ifndef BRAID_TESTS_HELPERS_TEST_H
#define BRAID_TESTS_HELPERS_TEST_H

#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef __cplusplus
#include <stdatomic.h>
#endif

#include <cmocka.h>

#if BRAID_SANITIZED && defined(NDEBUG) && !defined(__cplusplus)
#error "A sanitizer build is where Braid's assertions are checked, so it must not define NDEBUG"
#endif

#define TEST(name) static void name(__attribute__((unused)) void **state)

#define CHECK(condition)                                                      \
  do {                                                                        \
    if (!(condition)) {                                                       \
      fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
      abort();                                                                \
    }                                                                         \
  } while (0)

/* For what must happen eventually. If it never does, ctest's timeout fails the test. */
#define AWAIT(condition) \
  while (!(condition))   \
  sched_yield()

#define assert_contains(text, part)                        \
  do {                                                     \
    if (!strstr(text, part))                               \
      fail_msg("\"%s\" is missing from:\n%s", part, text); \
  } while (0)

static const char *const all_policies[] = {"steal", "fifo", "static", "serial", "locality"};
enum { NUM_POLICIES = sizeof all_policies / sizeof all_policies[0] };

/* A stress test runs the seeds BRAID_FIRST_SEED (default 1) and up, BRAID_SEEDS of them. */
static inline uint64_t setting(const char *variable, uint64_t fallback) {
  const char *value = getenv(variable);
  return value ? strtoull(value, NULL, 10) : fallback;
}

#endif
