/* test-journal{step=N}: emits a remark, and then notes in the file $JOURNAL that it has. The call
 * that is numbered $END_AT, or is on the symbol $END_AT, then ends the run as $END_HOW says. */
#include <braid/ir.h>
#include <braid/pass.h>

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *variable(const char *name) {
  const char *value = getenv(name);
  return value ? value : "";
}

/* llvm::report_fatal_error(const char *, bool), which the C API lacks. */
void report_fatal_error(const char *reason,
                        bool aborts) __asm__("_ZN4llvm18report_fatal_errorEPKcb");

static void end(const char *how) {
  if (strcmp(how, "abort") == 0)
    abort();
  else if (strcmp(how, "fault") == 0)
    raise(SIGSEGV);
  else if (strcmp(how, "exit") == 0)
    exit(7);
  else if (strcmp(how, "fatal") == 0)
    report_fatal_error("a pass gave up", false);
  for (;;)
    pause();
}

static void run(BraidPass *pass, MlirOperation op, __attribute__((unused)) void *data) {
  static atomic_long calls;
  MlirStringRef symbol = braid_op_symbol(op);
  int step = (int)braid_pass_int(pass, "step");
  braid_emit(mlirOperationGetLocation(op), MlirDiagnosticRemark, "step %d", step);

  const char *at = variable("END_AT");
  bool ends = ++calls == strtol(at, NULL, 10) ||
              mlirStringRefEqual(symbol, mlirStringRefCreateFromCString(at));
  char line[256];
  snprintf(line, sizeof line, "%.*s %d%s\n", (int)symbol.length, symbol.data, step,
           ends ? " ends" : "");
  int journal = open(variable("JOURNAL"), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (journal < 0 || write(journal, line, strlen(line)) < 0 || close(journal) != 0)
    braid_pass_fail(pass);
  if (ends)
    end(variable("END_HOW"));
}

static const BraidOptionDef options[] = {{.name = "step", .type = BRAID_OPTION_INT}, {0}};
static const BraidPassDef journal = {.name = "test-journal", .options = options, .run = run};

BRAID_PLUGIN() { return braid_pass_register(&journal); }
