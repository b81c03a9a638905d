/* What a signal handler can say about a crash. */
#include "strand/scope.h"

/* Moves `*buffer` past what fitted. */
__attribute__((format(printf, 3, 4))) static void append(char **buffer, const char *end,
                                                         const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(*buffer, (size_t)(end - *buffer), format, arguments);
  va_end(arguments);
  *buffer += strlen(*buffer);
}

void braid_describe_crash(char *buffer, size_t size) {
  const char *end = buffer + size;
  const Strand *strand = braid__strand();
  const Activity *activity = strand ? strand->activity : NULL;
  if (size > 0)
    *buffer = '\0';
  if (size == 0 || !activity)
    return;
  append(&buffer, end, " in %s", activity->kind);
  if (activity->name.data)
    append(&buffer, end, " '%.*s'", BRAID_REF_ARGS(activity->name));
  if (mlirOperationIsNull(activity->op))
    return;
  append(&buffer, end, " on '%.*s'", BRAID_REF_ARGS(braid__op_name(activity->op)));
  MlirStringRef symbol = braid_op_symbol(activity->op);
  if (symbol.data)
    append(&buffer, end, " @%.*s", BRAID_REF_ARGS(symbol));
  MlirLocation place = mlirOperationGetLocation(activity->op);
  if (mlirLocationIsAFileLineColRange(place))
    append(&buffer, end, " at %.*s:%d:%d",
           BRAID_REF_ARGS(mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(place))),
           mlirLocationFileLineColRangeGetStartLine(place),
           mlirLocationFileLineColRangeGetStartColumn(place));
}

void braid_runner_report_crash(BraidRunner *runner) {
  Strand *strand = braid__strand();
  if (strand)
    strand->exclusion.loops = LOOPS_INLINE; /* the workers may never come back */
  /* The scope may be a parent's on another thread, which waits for this one. */
  BraidScope *scope = strand ? (BraidScope *)strand->scope : NULL;
  if (scope && scope->runner != runner)
    scope = NULL;
  for (unsigned i = 0; i < runner->num_instruments; i++) {
    const BraidInstrument *instrument = &runner->instruments[i];
    if (instrument->on_crash)
      instrument->on_crash(scope, scope ? &scope->states[i] : NULL, instrument->data);
  }
}
