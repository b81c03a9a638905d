/* braid-opt's command line. */
#ifndef BRAID_DRIVER_OPTIONS_H
#define BRAID_DRIVER_OPTIONS_H

#include "arguments.h"
#include "braid/instrument.h"
#include "bridge/command_line.h"
#include "complain.h"
#include "io/parallel.h"

typedef struct Options {
  const char *input, *output;

  BraidSchedulerOptions scheduler;
  BraidRunnerOptions runner;
  Names split_passes;
  ParallelIo parallel_io;
  const char *trace, *order_from;
  uint64_t max_trace_bytes;
  unsigned schedules_to_check;
  const char *reproducer;
  bool is_reproducer_local;
  const char *kernel_cache;
  const char *llvm_flags; /* those of LLVM itself, which can change the code that it generates */

  BraidDumpOptions dump;
  Names dump_before, dump_after;
  bool timing, statistics;
  BraidReportOptions timing_report, statistics_report;

  NativeOptions native;
} Options;

/* Loads any plugins and reads the command line. Exits if it is wrong, or asks only for help. */
const Options *braid__read_options(int argc, char **argv, MlirDialectRegistry registry);

#endif
