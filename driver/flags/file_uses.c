#include "flags/file_uses.h"

#include "support/collisions.h"

/* A dump's name has a number for each op around it, and each of those ops has a directory. So
 * "0_3_cse.mlir" is two directories down. */
static size_t depth_of_dump(const char *name) {
  const char *extension = strrchr(name, '.');
  if (!extension || strcmp(extension, ".mlir") != 0)
    return 0;
  size_t numbers = 0;
  for (size_t digits; (digits = strspn(name, "0123456789")) > 0 && name[digits] == '_'; numbers++)
    name += digits + 1;
  return numbers > 0 ? numbers + 1 : 0;
}

Problem braid__check_file_uses(const Options *options) {
  static const char input[] = "the input", earlier_trace[] = "the trace of --order-from";
  const NativeOptions *native = &options->native;
  const FileUse named[] = {
      {input, options->input, .access = FILE_READ},
      {"the IRDL file", native->irdl_file, .access = FILE_READ},
      {earlier_trace, options->settings.harness.order_from, .access = FILE_READ},
      {"the trace of --replay", options->settings.harness.replay, .access = FILE_READ},
      {"the output", options->output, .access = FILE_WRITTEN, .may_replace = input},
      {"the trace", options->settings.harness.trace, .access = FILE_WRITTEN_ALONE,
       .may_replace = earlier_trace},
      {"the crash reproducer", options->reproducer, .access = FILE_WRITTEN},
      {"the reproducer", native->reproducer_file, .access = FILE_WRITTEN},
      {"the action log", native->action_log, .access = FILE_WRITTEN},
      {"the remarks", braid__remarks_file(native), .access = FILE_WRITTEN},
      {"LLVM's reports", native->info_file, .access = FILE_WRITTEN},
      {"the kernel cache", options->settings.harness.kernel_cache, .access = FILE_DIRECTORY},
      {"the IR dumps", options->dump.directory, .access = FILE_DIRECTORY,
       .depth_of = depth_of_dump},
  };
  FileUses uses = {0};
  BRAID_EACH (path, options->response_files)
    BRAID_PUSH(uses, (FileUse){"the response file", *path, .access = FILE_READ});
  BRAID_EACH (path, options->settings.declaration_files)
    BRAID_PUSH(uses, (FileUse){"the declarations", *path, .access = FILE_READ});
  for (size_t i = 0; i < BRAID_COUNT(named); i++)
    BRAID_PUSH(uses, named[i]);
  Problem problem = braid__find_collision(uses.items, uses.count);
  free(uses.items);
  return problem;
}
