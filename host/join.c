/* Making one object of the parts'. ld.lld is a child process, because as a library it keeps global
 * state and is not in libLLVM. */
#include "compilation.h"

#include "jobs/job.h"
#include "support/string_list.h"

#include <stdio.h>

static Problem describe(ToolError failure) {
  return failure.kind ? braid__describe_tool_error(&failure) : NULL;
}

static Problem add_file(Job *job, const char *name, MlirStringRef contents, StringList *command) {
  char *path;
  Problem problem = describe(braid__job_file(job, name, contents, &path));
  braid__list_add(command, path ? path : "");
  free(path);
  return problem;
}

static Problem link_parts(const Compilation *compilation, const char *linker, Text *linked) {
  Job job = {0};
  StringList command = {0};
  const char *const words[] = {linker, "--relocatable", "--threads=1", "-o"};
  for (size_t i = 0; i < BRAID_COUNT(words); i++)
    braid__list_add(&command, words[i]);
  Problem problem = add_file(&job, "whole.o", (MlirStringRef){0}, &command);
  for (size_t i = 0; !problem && i < compilation->partition.parts.count; i++) {
    char name[32];
    snprintf(name, sizeof name, "part%zu.o", i);
    problem = add_file(&job, name, braid__text_ref(&compilation->objects[i]), &command);
  }
  Text log = {0};
  problem =
      problem ? problem : describe(braid__job_run_tool(&job, braid__list_view(&command), &log));
  int error = problem ? 0 : braid__text_add_file(linked, command.items[BRAID_COUNT(words)]);
  if (error)
    problem = describe((ToolError){TOOL_ERROR_READ, "whole.o", .error = error});
  else if (!problem)
    braid__job_print(&job, braid__text_ref(&log));
  free(log.data);
  braid__list_free(&command);
  braid__scratch_remove(&job.directory);
  return problem;
}

static Problem restore_locals(const Compilation *compilation, const Text *linked, Text *result) {
  BRAID_ARRAY(MlirStringRef) names = {0};
  BRAID_EACH (symbol, compilation->symbols.all)
    if (symbol->linkage == LINKAGE_LOCAL && braid__is_exported(&compilation->partition, symbol)) {
      size_t mark = symbol->name.data[0] == '\1'; /* which tells LLVM to add no prefix */
      BRAID_PUSH(names, mlirStringRefCreate(symbol->name.data + mark, symbol->name.length - mark));
    }
  result->length = 0;
  bool succeeded =
      braid__localize(braid__text_ref(linked), names.items, names.count, braid__collect, result);
  free(names.items);
  return succeeded ? NULL : braid__problem("%s", braid__text_string(result));
}

bool braid__join_parts(Compilation *compilation) {
  static const char beside_llvm[] = BRAID_LLVM_BINDIR "/ld.lld";
  char *linker = braid__is_program(beside_llvm) ? braid__format("%s", beside_llvm)
                                                : braid__find_on_search_path("ld.lld");
  Text linked = {0};
  Problem problem = linker ? link_parts(compilation, linker, &linked)
                           : braid__problem("ld.lld is neither in " BRAID_LLVM_BINDIR
                                            " nor on PATH; install it, or ask for one part");
  problem = problem ? problem : restore_locals(compilation, &linked, &compilation->objects[0]);
  if (problem)
    braid_emit(mlirOperationGetLocation(compilation->module), MlirDiagnosticError,
               "cannot join the parts of the object: %s", problem);
  bool succeeded = !problem;
  free(problem);
  free(linked.data);
  free(linker);
  return succeeded;
}
