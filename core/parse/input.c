#include "parse/input.h"

#include "parse/limits.h"
#include "text/tokens.h"

#include <ctype.h>

typedef struct Cursor {
  const unsigned char *at, *end;
  bool is_short; /* a read went past the end */
} Cursor;

static uint64_t read_bytes(Cursor *cursor, size_t count) {
  uint64_t value = 0;
  for (size_t i = 0; i < count && !(cursor->is_short |= cursor->at == cursor->end); i++)
    value |= (uint64_t)*cursor->at++ << (8 * i);
  return value;
}

/* The trailing zeros of the first byte count the bytes that follow. */
static uint64_t read_varint(Cursor *cursor) {
  unsigned first = (unsigned)read_bytes(cursor, 1);
  if (!first)
    return read_bytes(cursor, 8);
  unsigned extra = (unsigned)__builtin_ctz(first);
  return (first | read_bytes(cursor, extra) << 8) >> (extra + 1);
}

/* Bytecode is a magic number, a version, the producer's name, and sections that state their length.
 * Any other damage is left to MLIR's reader. */
static bool is_cut_off(MlirStringRef bytes) {
  enum { NEWEST_VERSION = 6, FIRST_WITH_PROPERTIES = 5, IS_ALIGNED = 0x80, PADDING = 0xCB };
  enum { ESSENTIAL_SECTIONS = 0x1F, PROPERTIES_SECTION = 1 << 8 };
  const unsigned char *begin = (const unsigned char *)bytes.data;
  Cursor cursor = {begin, begin + bytes.length, false};
  read_bytes(&cursor, 4);
  uint64_t version = read_varint(&cursor);
  if (version > NEWEST_VERSION)
    return cursor.is_short;
  while (read_bytes(&cursor, 1)) {
  }
  unsigned missing =
      ESSENTIAL_SECTIONS | (version >= FIRST_WITH_PROPERTIES ? PROPERTIES_SECTION : 0);
  while (!cursor.is_short && cursor.at != cursor.end) {
    unsigned id = (unsigned)read_bytes(&cursor, 1);
    uint64_t length = read_varint(&cursor), alignment = id & IS_ALIGNED ? read_varint(&cursor) : 1;
    while (alignment && (uint64_t)(cursor.at - begin) % alignment && !cursor.is_short)
      if (read_bytes(&cursor, 1) != PADDING)
        return cursor.is_short;
    if (length > (uint64_t)(cursor.end - cursor.at))
      return true;
    cursor.at += length;
    missing &= ~(1u << (id & 0xF));
  }
  return cursor.is_short || missing;
}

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

const char *braid__misfit_of(MlirStringRef bytes) {
  const char *data = bytes.data;
  bool is_start_of_magic =
      bytes.length > 0 && bytes.length < 4 && !memcmp(data, "ML\xEF", bytes.length);
  if (is_start_of_magic || braid__is_bytecode(bytes))
    return is_cut_off(bytes) ? "the bytecode is cut off; write or copy the file again" : NULL;
  if (braid__ref_starts_with(bytes, "BC\xC0\xDE") || is_llvm_assembly(bytes))
    return "this is LLVM IR, not MLIR; convert it with mlir-translate --import-llvm";
  if (braid__ref_starts_with(bytes, "\x1F\x8B"))
    return "the input is compressed; pass it through zcat";
  if (braid__ref_starts_with(bytes, "\xFF\xFE") || braid__ref_starts_with(bytes, "\xFE\xFF") ||
      (bytes.length >= 4 && !data[0] != !data[1] && !data[0] == !data[2] && !data[1] == !data[3]))
    return "the input is UTF-16; convert it to UTF-8, as with iconv -f UTF-16 -t UTF-8";
  return NULL;
}

static void report_excess(MlirLocation file, Excess excess, size_t line) {
  switch (excess.kind) {
  case EXCESS_BRACKETS:
    braid_emit(file, MlirDiagnosticError, "the input nests more than %d levels deep, at line %zu",
               BRAID_MAX_NESTING, line);
    break;
  case EXCESS_ALIASES:
    braid_emit(file, MlirDiagnosticError,
               "the input has a chain of more than %d aliases, at line %zu", BRAID_MAX_ALIAS_CHAIN,
               line);
    break;
  case EXCESS_CHAIN_BRACKETS:
    braid_emit(file, MlirDiagnosticError,
               "a chain of aliases nests more than %d levels deep, at line %zu",
               BRAID_MAX_CHAIN_BRACKETS, line);
    break;
  case EXCESS_OPERATORS:
    braid_emit(file, MlirDiagnosticError, "an expression has more than %d operators, at line %zu",
               BRAID_MAX_OPERATORS, line);
  }
}

bool braid__check_input(MlirContext context, MlirStringRef file_name, size_t offset,
                        MlirStringRef part) {
  const char *misfit = braid__misfit_of(part);
  Excess excess = {0};
  if (!misfit && !braid__is_bytecode(part))
    excess = braid__find_excess(part, BRAID_MAX_NESTING);
  if (!misfit && !excess.at)
    return true;
  /* Line 0 shows no source line, which here would be unreadable or enormous. */
  MlirLocation file = mlirLocationFileLineColGet(context, file_name, 0, 0);
  if (misfit)
    braid_emit(file, MlirDiagnosticError, "%s", misfit);
  else
    report_excess(file, excess,
                  1 + braid__count_lines(braid__between(part.data - offset, excess.at)));
  return false;
}

MlirOperation braid__check_parsed(MlirOperation op, MlirStringRef part) {
  if (mlirOperationIsNull(op) || !braid__is_bytecode(part))
    return op;
  MlirOperation parent = op, next = braid_op_first_child(op);
  for (size_t depth = 1; depth > 0;) {
    if (mlirOperationIsNull(next)) {
      next = --depth > 0 ? braid_op_next_child(parent) : next;
      parent = mlirOperationGetParentOperation(parent);
    } else if (depth++ > BRAID_MAX_NESTING + 1) { /* text may have had an implicit module */
      braid_emit(mlirOperationGetLocation(next), MlirDiagnosticError,
                 "the input nests more than %d levels deep", BRAID_MAX_NESTING);
      return (MlirOperation){NULL};
    } else {
      next = braid_op_first_child(parent = next);
    }
  }
  return op;
}
