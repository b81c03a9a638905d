/* A context, a runner and the diagnostics, for tests that use the C API as a program would. */
#ifndef BRAID_TESTS_HELPERS_FIXTURE_H
#define BRAID_TESTS_HELPERS_FIXTURE_H

#include "braid/dynamic.h"
#include "braid/policy.h"
#include "braid/runner.h"
#include "common.h"
#include "helpers/test.h"

typedef struct Fixture {
  BraidScheduler *scheduler;
  BraidRunner *runner;
  MlirContext context;
  MlirOperation module;
  Text diagnostics; /* a line for each: "LINE: message" */
  Text printed;
} Fixture;

/* The fixture must stay where it is until it is closed. */
void fixture_open(Fixture *fixture, BraidSchedulerOptions scheduling, BraidChildMap child_map,
                  const char *source);
void fixture_close(Fixture *fixture);

/* With four workers and the default policy. */
void fixture_open_default(Fixture *fixture, const char *source);

/* Runs "builtin.module(ELEMENTS)" and returns whether it succeeded. */
bool fixture_run(Fixture *fixture, const char *elements);

const char *fixture_diagnostics(Fixture *fixture);
const char *fixture_print(Fixture *fixture);

/* Returns the op with this symbol, at any depth under `root`. */
MlirOperation find_symbol(MlirOperation root, const char *symbol);

/* The pass "test-body" calls whatever this points to, so that a test can be one function. */
extern void (*test_body)(BraidPass *pass, MlirOperation op);
bool fixture_run_body(Fixture *fixture, const char *elements,
                      void (*body)(BraidPass *pass, MlirOperation op));

static inline bool succeeded(MlirLogicalResult result) {
  return mlirLogicalResultIsSuccess(result);
}

/* Registers MLIR's passes, Braid's and "test-body". */
void register_passes(void);

#endif
