/* The graph of a lowered module: its top-level ops, and which of them each names. */
#ifndef BRAID_HOST_SYMBOLS_H
#define BRAID_HOST_SYMBOLS_H

#include "analysis/child_map.h"
#include "data.h"

typedef enum SymbolKind {
  SYMBOL_FUNCTION,
  SYMBOL_GLOBAL,
  SYMBOL_ALIAS,    /* or an ifunc */
  SYMBOL_COMDAT,   /* one selector; those of an llvm.comdat follow it */
  SYMBOL_COMDATS,  /* the llvm.comdat itself */
  SYMBOL_TEMPLATE, /* it makes no code until it is used: a declaration, or a recipe of OpenMP's */
  SYMBOL_FLAGS,    /* every part needs it */
  SYMBOL_OTHER,    /* it belongs to the first part, as does whatever names it */
} SymbolKind;

/* What may be done with a definition. */
typedef enum Linkage {
  LINKAGE_FIXED,        /* it must be emitted, and no other can take its place */
  LINKAGE_INTERPOSABLE, /* it must be emitted, but says nothing of what will be run or read */
  LINKAGE_LOCAL,
  LINKAGE_ONCE, /* whoever uses it may emit it, and the linker keeps one */
} Linkage;

typedef struct Symbol Symbol;

typedef struct Use {
  Symbol *symbol;
  bool is_call;
  bool is_tie; /* the two must be in one part */
} Use;

struct Symbol {
  ChildEntry entry; /* the key is the text of its name, which the context has interned */
  MlirOperation op;
  MlirStringRef name;
  SymbolKind kind;
  Linkage linkage;
  ChildMap selectors; /* of an llvm.comdat */
  Symbol *comdats;    /* of a selector */

  BRAID_ARRAY(Use) uses;
  uint64_t size;  /* in ops that become instructions */
  uint64_t bytes; /* of a global's value, roughly */
  Data data;
  bool is_constant;     /* a global */
  bool ignores_address; /* copies of it could not be told apart */
  bool always_inlines, never_inlines;
  bool is_unique;     /* its body must exist only once */
  bool belongs_first; /* to the first part */
  bool is_named_in_assembly;
  Text assembly; /* inline, or the module's */
};

typedef struct Symbols {
  MlirOperation module;
  BRAID_ARRAY(Symbol) all; /* in the module's order */
  ChildMap by_name;
} Symbols;

/* Reads the module, in parallel unless `in_turn`. Without `has_data`, no global counts as data. The
 * caller needs a strand. */
void braid__symbols_read(Symbols *symbols, MlirOperation module, bool has_data, bool in_turn);
void braid__symbols_destroy(Symbols *symbols);

/* Any thread may call this. It returns null if there is none. */
Symbol *braid__symbol_named(Symbols *symbols, MlirStringRef name);

static inline MlirAttribute braid__attribute(MlirOperation op, const char *name) {
  return mlirOperationGetAttributeByName(op, braid__ref(name));
}

static inline bool braid__has_attribute(MlirOperation op, const char *name) {
  return !mlirAttributeIsNull(braid__attribute(op, name));
}

#endif
