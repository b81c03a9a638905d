/* Bytecode is a magic number, a version, the producer's name, and sections that state their length.
 * https://mlir.llvm.org/docs/BytecodeFormat/ has the rest. */
#include "parse/bytecode.h"

/* The versions that brought each thing. */
enum { NESTED_SECTIONS = 2, USE_ORDERS = 3, OPTIONAL_LOCATIONS = 4, PROPERTIES = 5, NEWEST = 6 };

enum { ENTRIES_SECTION = 2, ENTRY_SIZES_SECTION = 3, IR_SECTION = 4, PROPERTIES_SECTION = 8 };

enum {
  HAS_ATTRIBUTES = 1,
  HAS_RESULTS = 2,
  HAS_OPERANDS = 4,
  HAS_SUCCESSORS = 8,
  HAS_REGIONS = 16,
  HAS_USE_ORDERS = 32,
  HAS_PROPERTIES = 64,
};

typedef struct Cursor {
  const char *at, *end;
  bool is_short; /* a read went past the end; it and all later ones give zero */
} Cursor;

/* Moves past so many bytes, and returns a cursor for them. */
static Cursor take(Cursor *cursor, uint64_t length) {
  const char *first = cursor->at;
  cursor->is_short |= length > (uint64_t)(cursor->end - first);
  cursor->at = cursor->is_short ? cursor->end : first + length;
  return (Cursor){first, cursor->at, false};
}

static uint64_t read_bytes(Cursor *cursor, size_t count) {
  const char *bytes = take(cursor, count).at;
  uint64_t value = 0;
  for (size_t i = 0; i < count && !cursor->is_short; i++)
    value |= (uint64_t)(unsigned char)bytes[i] << (8 * i);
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

static uint64_t skip_varints(Cursor *cursor, uint64_t count) {
  for (uint64_t i = 0; i < count && !cursor->is_short; i++)
    read_varint(cursor);
  return count;
}

typedef struct Bytecode {
  uint64_t version;
  Cursor sections[16]; /* by their ids; empty if they are missing */
  bool is_cut_off;
} Bytecode;

static Bytecode find_sections(MlirStringRef bytes) {
  enum { IS_ALIGNED = 0x80, PADDING = 0xCB, ESSENTIAL_SECTIONS = 0x1F };
  Cursor cursor = {bytes.data, bytes.data + bytes.length, false};
  take(&cursor, 4);
  Bytecode file = {.version = read_varint(&cursor)};
  if (file.version > NEWEST)
    return file;
  while (read_bytes(&cursor, 1)) {
  }
  unsigned missing = ESSENTIAL_SECTIONS | (file.version >= PROPERTIES) << PROPERTIES_SECTION;
  while (cursor.at != cursor.end) {
    unsigned id = (unsigned)read_bytes(&cursor, 1);
    uint64_t length = read_varint(&cursor), alignment = id & IS_ALIGNED ? read_varint(&cursor) : 1;
    while (alignment && (uint64_t)(cursor.at - bytes.data) % alignment && !cursor.is_short)
      if (read_bytes(&cursor, 1) != PADDING && !cursor.is_short)
        return file;
    file.sections[id & 0xF] = take(&cursor, length);
    missing &= ~(1u << (id & 0xF));
  }
  file.is_cut_off = cursor.is_short || missing;
  return file;
}

bool braid__is_cut_off_bytecode(MlirStringRef bytes) {
  return bytes.length > 0 && !memcmp(bytes.data, "ML\xEFR", BRAID_MIN(bytes.length, 4)) &&
         find_sections(bytes).is_cut_off;
}

/* The order of the uses of some of so many values. */
static void skip_use_orders(Cursor *ir, uint64_t values) {
  for (uint64_t count = values > 1 ? read_varint(ir) : 1; count > 0 && !ir->is_short; count--) {
    skip_varints(ir, values > 1);
    skip_varints(ir, read_varint(ir) >> 1);
  }
}

static void skip_arguments(Cursor *ir, uint64_t version) {
  uint64_t count = read_varint(ir);
  for (uint64_t i = 0; i < count && !ir->is_short; i++) {
    uint64_t type = read_varint(ir);
    skip_varints(ir, version < OPTIONAL_LOCATIONS || type & 1);
  }
  if (version >= USE_ORDERS && read_bytes(ir, 1))
    skip_use_orders(ir, count);
}

/* Moves up to the op's regions, and returns twice their number, plus one if they are isolated. */
static uint64_t skip_op(Cursor *ir) {
  read_varint(ir); /* its name */
  uint64_t mask = read_bytes(ir, 1);
  read_varint(ir); /* its location */
  skip_varints(ir, !!(mask & HAS_ATTRIBUTES) + !!(mask & HAS_PROPERTIES));
  uint64_t results = mask & HAS_RESULTS ? skip_varints(ir, read_varint(ir)) : 0;
  if (mask & HAS_OPERANDS)
    skip_varints(ir, read_varint(ir));
  if (mask & HAS_SUCCESSORS)
    skip_varints(ir, read_varint(ir));
  if (mask & HAS_USE_ORDERS)
    skip_use_orders(ir, results);
  return mask & HAS_REGIONS ? read_varint(ir) : 0;
}

/* Moves past a block, unless regions nest in it more than `room` deep. Returns whether they fit. */
static bool block_fits(Cursor *ir, uint64_t version, size_t room) {
  enum { MIN_BYTES_PER_LEVEL = 7 };
  uint64_t header = read_varint(ir);
  if (header & 1)
    skip_arguments(ir, version);
  for (uint64_t ops = header >> 1; ops > 0 && !ir->is_short; ops--) {
    uint64_t regions = skip_op(ir);
    if (regions > 1 && room == 0)
      return false;
    if (regions & 1 && version >= NESTED_SECTIONS) {
      take(ir, 1);
      uint64_t length = read_varint(ir);
      if (length / MIN_BYTES_PER_LEVEL + 2 < room) { /* as most functions are */
        take(ir, length);
        continue;
      }
    }
    for (regions >>= 1; regions > 0 && !ir->is_short; regions--) {
      uint64_t blocks = read_varint(ir);
      skip_varints(ir, blocks > 0); /* the number of values */
      for (; blocks > 0 && !ir->is_short; blocks--)
        if (!block_fits(ir, version, room - 1))
          return false;
    }
  }
  return true;
}

/* Entries are listed by dialect. Each has twice its size, plus one unless it is text. */
static Excess find_excess_in_entries(Cursor sizes, Cursor entries) {
  Excess excess = {0};
  for (skip_varints(&sizes, 2); !excess.at && !sizes.is_short;) {
    read_varint(&sizes); /* the dialect */
    for (uint64_t count = read_varint(&sizes); count > 0 && !excess.at && !sizes.is_short;
         count--) {
      uint64_t size = read_varint(&sizes);
      Cursor entry = take(&entries, size >> 1);
      MlirStringRef text = {entry.at, (size_t)(entry.end - entry.at)};
      if (!(size & 1) && braid__nests_too_deep(text, BRAID_MAX_NESTING))
        excess = braid__find_excess(text, BRAID_MAX_NESTING);
    }
  }
  return excess;
}

Excess braid__find_excess_in_bytecode(MlirStringRef bytes) {
  Bytecode file = find_sections(bytes);
  Cursor *sections = file.sections;
  if (!block_fits(&sections[IR_SECTION], file.version, BRAID_MAX_NESTING + 1)) /* and a module */
    return (Excess){sections[IR_SECTION].at, EXCESS_BRACKETS};
  return find_excess_in_entries(sections[ENTRY_SIZES_SECTION], sections[ENTRIES_SECTION]);
}
