/* LLVM's command-line parser, with the flags that MLIR registers in it, and what they set up. */
#ifndef BRAID_DRIVER_BRIDGE_COMMAND_LINE_H
#define BRAID_DRIVER_BRIDGE_COMMAND_LINE_H

#include "bridge/source.h"
#include "support/flags.h"

#include <mlir-c/Diagnostics.h>
#include <mlir-c/Pass.h>

#ifdef __cplusplus
extern "C" {
#endif

void braid__register_upstream_passes(void);

/* With their extensions, and the translations that GPU kernels need. */
void braid__register_upstream_dialects(MlirDialectRegistry registry);

/* Calls `visit` with `arguments` for each argument after the first, with response files expanded,
 * and with `files` for the path of each response file. */
void braid__visit_arguments(int argc, char **argv, void (*visit)(const char *text, void *data),
                            void *arguments, void *files);

/* Whether a flag is registered so far, and whether it must be given a value. */
bool braid__flag_exists(MlirStringRef name, bool *needs_value);

/* Adds one of Braid's flags. Parsing calls `set` for each value given, which lasts for the call.
 * The value of a flag that `is_prefix` may follow its name at once. */
void braid__flag_add(const char *name, FlagSyntax syntax, bool is_prefix, const char *help,
                     void (*set)(const char *value, const void *data), const void *data);

typedef enum RemarksFormat {
  REMARKS_AS_DIAGNOSTICS,
  REMARKS_AS_YAML,
  REMARKS_AS_BITSTREAM
} RemarksFormat;

/* What MLIR's flags said. The strings last for the rest of the process. */
typedef struct NativeOptions {
  bool show_dialects, list_passes;
  bool allow_unregistered, implicit_module;
  bool verify_input, verify_each, verify_roundtrip;
  bool run_reproducer;
  bool emit_bytecode, elide_resources, has_bytecode_version;
  int64_t bytecode_version;
  bool has_remarks, holds_remarks; /* the second for the policy that emits them at the end */
  RemarksFormat remarks_format;
  MlirDiagnosticSeverity least_severity; /* the mildest to show */
  Expectations expectations;
  MlirStringRef input_marker, output_marker;
  bool handles_actions; /* to log them, count them or show them to a debugger */

  /* Each is empty if none was named. The last is for LLVM's timers and statistics. */
  const char *irdl_file, *reproducer_file, *remarks_file, *action_log, *info_file;
} NativeOptions;

/* Registers the flags of mlir-opt, one for each pass among them. */
void braid__add_native_flags(MlirDialectRegistry registry);

/* Exits, with a message, if the command line is wrong. Dialect plugins add to `registry`. */
NativeOptions braid__parse_command_line(int argc, const char *const *argv);

/* These act on the flags that were parsed. */
void braid__show_dialects(MlirDialectRegistry registry);
void braid__list_passes(void);

/* Defines the dialects that the source describes, whether or not the context knows of IRDL. Prints
 * its own diagnostics. */
bool braid__load_irdl(MlirContext context, const Source *source);

/* Returns an empty manager, anchored on the op, that nests passes implicitly. */
MlirPassManager braid__pass_manager_for(MlirOperation op);

/* Adds the passes of the flags, and prints them if --dump-pass-pipeline says so. */
bool braid__add_passes_from_flags(MlirPassManager manager);

#ifdef __cplusplus
}
#endif
#endif
