/* braid-opt's command line. */
#ifndef BRAID_DRIVER_OPTIONS_H
#define BRAID_DRIVER_OPTIONS_H

#include "braid/instrument.h"
#include "bridge/command_line.h"
#include "common.h"
#include "io/parallel.h"

typedef BRAID_ARRAY(const char *) Names; /* null follows the last */

typedef struct Options {
  const char *input, *output;

  BraidSchedulerOptions scheduler;
  BraidRunnerOptions runner;
  Names split_passes;
  ParallelIo parallel_io;
  const char *trace, *order_from;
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

/* What messages call the program. */
extern const char *braid__program_name;

/* Prints the program's name, "error" and the message. */
__attribute__((format(printf, 1, 2))) void braid__complain(const char *format, ...);

#endif
