/* All that flags can say of a harness and its runner. */
#ifndef BRAID_DRIVER_HARNESS_SETTINGS_H
#define BRAID_DRIVER_HARNESS_SETTINGS_H

#include "braid/harness.h"
#include "braid/split.h"
#include "facts/declarations.h"
#include "support/string_list.h"

typedef struct Settings {
  BraidHarnessOptions harness;
  BraidSchedulerOptions scheduler;
  BraidRunnerOptions runner;
  BraidSplitting splitting;
  StringList split_passes, serial_passes, parent_writers;
  Declaration *declarations; /* whoever reads the flags puts these in force */
  StringList declaration_files;
  bool checks_determinism;
  unsigned schedules_to_check;
  bool verifies_everything;
  bool has_provisional_names;
} Settings;

/* braid_harness_create, inside a program that is not Braid's. It leaves the program's signals,
 * streams and diagnostics alone. `started_ns` is when the process began, by braid__wall_ns. If it
 * `logs_trace`, the trace is written in place, so that a process that is killed leaves a part. */
BraidHarness *braid__harness_create_attached(char *const *argv, uint64_t started_ns,
                                             bool logs_trace);

/* The same for a library. It prints nothing, and leaves its first problem in `*problem`. It must
 * not be given a file for a trace. */
BraidHarness *braid__harness_create_quiet(Problem *problem);

/* braid_harness_open. The settings must last until the harness is closed. */
bool braid__harness_open_with(BraidHarness *harness, const Settings *settings);

#endif
