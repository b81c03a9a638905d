/* What a signal handler can say about a crash. */
#include "scope/scope.h"

/* Moves `*buffer` past what fitted. */
__attribute__((format(printf, 3, 4))) static void append(char **buffer, const char *end,
                                                         const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(*buffer, (size_t)(end - *buffer), format, arguments);
  va_end(arguments);
  *buffer += strlen(*buffer);
}

/* Control characters are written as in MLIR's strings, so that a name cannot break the line or
 * command a terminal. In UTF-8 the upper ones are C2 80 to C2 9F. */
static void append_name(char **buffer, const char *end, const char *before, MlirStringRef name) {
  append(buffer, end, "%s", before);
  const unsigned char *bytes = (const unsigned char *)name.data;
  for (size_t i = 0; i < name.length && end - *buffer > 1; i++) {
    size_t lead = i > 0 && bytes[i - 1] == 0xC2 ? i - 1 : i;
    bool is_upper_control =
        bytes[lead] == 0xC2 && lead + 1 < name.length && (bytes[lead + 1] & 0xE0) == 0x80;
    if (bytes[i] < ' ' || bytes[i] == 0x7F || bytes[i] == '\\' || is_upper_control)
      append(buffer, end, "\\%02X", bytes[i]);
    else
      append(buffer, end, "%c", bytes[i]);
  }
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
  if (activity->name.data) {
    append_name(&buffer, end, " '", activity->name);
    append(&buffer, end, "'");
  }
  if (mlirOperationIsNull(activity->op))
    return;
  append_name(&buffer, end, " on '", braid__op_name(activity->op));
  append(&buffer, end, "'");
  MlirStringRef symbol = braid_op_symbol(activity->op);
  if (symbol.data)
    append_name(&buffer, end, " @", symbol);
  MlirLocation place = mlirOperationGetLocation(activity->op);
  if (!mlirLocationIsAFileLineColRange(place))
    return;
  append_name(&buffer, end, " at ",
              mlirIdentifierStr(mlirLocationFileLineColRangeGetFilename(place)));
  append(&buffer, end, ":%d:%d", mlirLocationFileLineColRangeGetStartLine(place),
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
