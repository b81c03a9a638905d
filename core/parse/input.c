#include "parse/input.h"

#include "bridge/file_format.h"
#include "parse/bytecode.h"
#include "text/tokens.h"

#include <ctype.h>

/* Goes past comments, globals and type definitions to a line that could not begin MLIR. */
static bool is_llvm_assembly(MlirStringRef text) {
  static const char *const openers[] = {"; ModuleID",    "source_filename ", "target datalayout",
                                        "target triple", "define ",          "declare "};
  for (const char *at = text.data, *end = at + text.length; at < end; at++) {
    if (isspace((unsigned char)*at))
      continue;
    const char *newline = memchr(at, '\n', (size_t)(end - at));
    MlirStringRef line = {at, (size_t)((newline ? newline : end) - at)};
    for (size_t i = 0; i < BRAID_COUNT(openers); i++)
      if (braid__ref_starts_with(line, openers[i]))
        return true;
    if (!newline ||
        (*at != ';' && *at != '@' && !(*at == '%' && memmem(at, line.length, "= type ", 7))))
      break;
    at = newline;
  }
  return false;
}

const char *braid__why_not_mlir(MlirStringRef bytes) {
  if (braid__is_cut_off_bytecode(bytes))
    return "the bytecode is cut off; write or copy the file again";
  FileFormat format = braid__identify_file(bytes);
  if (format == FORMAT_LLVM_BITCODE || is_llvm_assembly(bytes))
    return "this is LLVM IR, not MLIR; convert it with mlir-translate --import-llvm";
  if (format == FORMAT_OBJECT)
    return "this is an object file, a library or a program, not MLIR";
  if (format == FORMAT_BINARY)
    return "the input is not UTF-8 text; if it is compressed, unpack it, and if it is UTF-16 with "
           "no byte order mark, convert it with iconv";
  return NULL;
}

typedef struct Limit {
  const char *subject;
  int most;
  const char *unit;
} Limit;

static const Limit limits[] = {
    [EXCESS_BRACKETS] = {"the input nests", BRAID_MAX_NESTING, "levels deep"},
    [EXCESS_ALIASES] = {"the input has a chain of", BRAID_MAX_ALIAS_CHAIN, "aliases"},
    [EXCESS_CHAIN_BRACKETS] = {"a chain of aliases nests", BRAID_MAX_CHAIN_BRACKETS, "levels deep"},
    [EXCESS_OPERATORS] = {"an expression has", BRAID_MAX_OPERATORS, "operators"},
};

bool braid__check_input(MlirContext context, MlirStringRef text, const BraidParseOptions *options) {
  const char *reason = braid__why_not_mlir(text);
  bool is_bytecode = braid__is_bytecode(text);
  Excess excess = reason        ? (Excess){0}
                  : is_bytecode ? braid__find_excess_in_bytecode(text)
                                : braid__find_excess(text, BRAID_MAX_NESTING);
  if (!reason && !excess.at)
    return true;
  /* Line 0 shows no source line, which here would be unreadable or enormous. */
  MlirLocation file = mlirLocationFileLineColGet(context, options->name, 0, 0);
  if (reason) {
    braid_emit(file, MlirDiagnosticError, "%s", reason);
    return false;
  }
  MlirStringRef before = braid__between(text.data - options->preceding, excess.at);
  const Limit *limit = &limits[excess.kind];
  braid_emit(file, MlirDiagnosticError, "%s more than %d %s, at %s %zu", limit->subject,
             limit->most, limit->unit, is_bytecode ? "byte" : "line",
             is_bytecode ? before.length : 1 + braid__count_lines(before));
  return false;
}
