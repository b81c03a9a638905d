/* Passes with which a test plants a race.
 *
 *   test-event{name=N}           logs "N@SYMBOL"
 *   test-judge{order=A+B+...}    marks its op, or with `crashes` aborts, if those came in order
 *   test-lock{how=... which=I}   takes or gives a mutex or a spin lock; `at` names one symbol
 *   test-mark-unforked           marks its op in the process that loaded it, and not in a fork */
#include <braid/ir.h>
#include <braid/pass.h>

#include <mlir-c/BuiltinAttributes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_EVENTS = 1 << 14, MAX_NAME = 24 };

static char events[MAX_EVENTS][MAX_NAME];
static atomic_size_t num_events;
static pthread_mutex_t mutexes[2] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
static atomic_flag spin_lock = ATOMIC_FLAG_INIT;
static pid_t loader;

static void mark(MlirOperation op) {
  mlirOperationSetAttributeByName(op, mlirStringRefCreateFromCString("test.wrong"),
                                  mlirUnitAttrGet(mlirOperationGetContext(op)));
}

static void log_event(BraidPass *pass, MlirOperation op, __attribute__((unused)) void *data) {
  MlirStringRef symbol = braid_op_symbol(op);
  snprintf(events[num_events++ % MAX_EVENTS], MAX_NAME, "%s@%.*s", braid_pass_string(pass, "name"),
           (int)symbol.length, symbol.data);
}

static void judge(BraidPass *pass, MlirOperation op, __attribute__((unused)) void *data) {
  const char *next = braid_pass_string(pass, "order");
  for (size_t i = 0; i < num_events && *next; i++) {
    size_t length = strcspn(next, "+");
    if (strlen(events[i]) == length && memcmp(events[i], next, length) == 0)
      next += length + (next[length] == '+');
  }
  if (!*next && braid_pass_bool(pass, "crashes"))
    abort();
  if (!*next)
    mark(op);
}

static void lock(BraidPass *pass, MlirOperation op, __attribute__((unused)) void *data) {
  const char *how = braid_pass_string(pass, "how"), *at = braid_pass_string(pass, "at");
  pthread_mutex_t *mutex = &mutexes[braid_pass_int(pass, "which")];
  if (*at && !mlirStringRefEqual(braid_op_symbol(op), mlirStringRefCreateFromCString(at)))
    return;
  if (strcmp(how, "take") == 0)
    pthread_mutex_lock(mutex);
  else if (strcmp(how, "give") == 0)
    pthread_mutex_unlock(mutex);
  else if (strcmp(how, "unspin") == 0)
    atomic_flag_clear(&spin_lock);
  else
    while (atomic_flag_test_and_set(&spin_lock))
      continue;
}

static void mark_unforked(__attribute__((unused)) BraidPass *pass, MlirOperation op,
                          __attribute__((unused)) void *data) {
  if (getpid() == loader)
    mark(op);
}

static const BraidOptionDef options[] = {{.name = "name", .type = BRAID_OPTION_STRING},
                                         {.name = "order", .type = BRAID_OPTION_STRING},
                                         {.name = "crashes", .type = BRAID_OPTION_BOOL},
                                         {.name = "how", .type = BRAID_OPTION_STRING},
                                         {.name = "at", .type = BRAID_OPTION_STRING},
                                         {.name = "which", .type = BRAID_OPTION_INT},
                                         {0}};
static const BraidPassDef passes[] = {{.name = "test-event", .options = options, .run = log_event},
                                      {.name = "test-judge", .options = options, .run = judge},
                                      {.name = "test-lock", .options = options, .run = lock},
                                      {.name = "test-mark-unforked", .run = mark_unforked}};

BRAID_PLUGIN() {
  loader = getpid();
  for (size_t i = 0; i < sizeof passes / sizeof *passes; i++)
    if (mlirLogicalResultIsFailure(braid_pass_register(&passes[i])))
      return mlirLogicalResultFailure();
  return mlirLogicalResultSuccess();
}
