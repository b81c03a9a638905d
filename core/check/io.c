#include "check/io.h"

#include "braid/io.h"
#include "common.h"

/* A context of its own, whose diagnostics are dropped. */
typedef struct Copy {
  MlirContext context;
  MlirOperation op;
} Copy;

static Copy read_copy(BraidRunner *runner, const BraidDeterminismOptions *options,
                      MlirStringRef source, BraidParallelIo mode) {
  Copy copy = {.context = options->make_context(options->data)};
  if (mlirContextIsNull(copy.context))
    return copy;
  mlirContextEnableMultithreading(copy.context, false);
  mlirContextAttachDiagnosticHandler(copy.context, braid__swallow, NULL, NULL);
  braid_runner_attach(runner, copy.context);
  copy.op =
      braid_runner_parse(runner, copy.context, source, &(BraidParseOptions){.parallel = mode});
  return copy;
}

static void destroy_copy(Copy copy) {
  if (!mlirOperationIsNull(copy.op))
    mlirOperationDestroy(copy.op);
  if (!mlirContextIsNull(copy.context))
    mlirContextDestroy(copy.context);
}

static Text print(BraidRunner *runner, Copy copy, BraidParallelIo mode) {
  Text text = {0};
  if (!mlirOperationIsNull(copy.op))
    braid_runner_print(runner, copy.op, braid__collect, &text,
                       &(BraidPrintOptions){.parallel = mode});
  braid__text_string(&text);
  return text;
}

/* Frees both texts. */
static char *compare(const char *verb, Text serial, Text parallel) {
  enum { MAX_SHOWN = 200 };
  size_t same = 0, line = 0;
  for (; serial.data[same] && serial.data[same] == parallel.data[same]; same++)
    line = serial.data[same] == '\n' ? same + 1 : line;
  char *problem = NULL;
  if (serial.data[same] != parallel.data[same]) {
    const char *wanted = serial.data + line + strspn(serial.data + line, " ");
    problem =
        braid__format("%s in parallel gave another result than serially, so a dialect that is "
                      "declared safe is not; the first line to differ should be '%.*s'",
                      verb, (int)BRAID_MIN(strcspn(wanted, "\n"), MAX_SHOWN), wanted);
  }
  free(serial.data);
  free(parallel.data);
  return problem;
}

static Text parse_and_print(BraidRunner *runner, const BraidDeterminismOptions *options,
                            const Text *text, BraidParallelIo mode) {
  Copy copy = read_copy(runner, options, braid__text_ref(text), mode);
  Text printed = print(runner, copy, BRAID_PARALLEL_IO_NEVER);
  destroy_copy(copy);
  return printed;
}

char *braid__check_io(MlirStringRef bytecode, const BraidDeterminismOptions *options,
                      const BraidSchedulerOptions *scheduling) {
  BraidScheduler *scheduler = braid_scheduler_create(scheduling);
  BraidRunner *runner = braid_runner_create(scheduler, NULL);
  Copy copy = read_copy(runner, options, bytecode, BRAID_PARALLEL_IO_NEVER);
  Text text = print(runner, copy, BRAID_PARALLEL_IO_NEVER);
  Text serial = parse_and_print(runner, options, &text, BRAID_PARALLEL_IO_NEVER);
  char *problem =
      compare("parsing", serial, parse_and_print(runner, options, &text, BRAID_PARALLEL_IO_ALWAYS));
  if (problem)
    free(text.data);
  else
    problem = compare("printing", text, print(runner, copy, BRAID_PARALLEL_IO_ALWAYS));
  destroy_copy(copy);
  braid_runner_destroy(runner);
  braid_scheduler_destroy(scheduler);
  return problem;
}
