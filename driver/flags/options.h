/* braid-opt's command line. */
#ifndef BRAID_DRIVER_FLAGS_OPTIONS_H
#define BRAID_DRIVER_FLAGS_OPTIONS_H

#include "braid/instrument.h"
#include "braid/io.h"
#include "braid/object.h"
#include "bridge/command_line.h"
#include "flags/arguments.h"
#include "flags/scheduling.h"

typedef struct Options {
  Settings settings; /* first, as flags/scheduling.h needs */
  const char *input, *output;

  bool uses_mlirs_manager;
  BraidParallelIo parallel_io;
  bool emits_object;
  BraidObjectOptions object;
  const char *reproducer;
  bool is_reproducer_local;

  BraidDumpOptions dump;
  StringList dump_before, dump_after;
  bool timing, statistics;
  BraidReportOptions timing_report, statistics_report;

  NativeOptions native;

  Text llvm_flags; /* those of LLVM itself, which can change the code that it generates */
  StringList response_files;
  StringList words;   /* as LLVM's parser saw them */
  StringList strings; /* the values that other fields point to */
} Options;

/* Loads any plugins and reads the command line, once in a process, as LLVM's parser allows. Exits
 * if the line is wrong, or asks only for help. */
void braid__read_options(int argc, char **argv, MlirDialectRegistry registry, Options *options);
void braid__free_options(Options *options);

/* Whether remarks go to a file, or are held until the end. */
bool braid__remarks_bypass_diagnostics(const NativeOptions *flags);

/* Returns null if remarks go to no file. */
const char *braid__remarks_file(const NativeOptions *flags);

#endif
