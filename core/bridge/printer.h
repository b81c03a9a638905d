/* MLIR's printer on a part of a module, with the aliases of the whole. */
#ifndef BRAID_BRIDGE_PRINTER_H
#define BRAID_BRIDGE_PRINTER_H

#include "braid/io.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Whether this MLIR keeps its printer's state where the functions below look for it. */
bool braid__printer_layout_holds(void);

/* Returns an op that prints nothing but its location, and calls `reached` in its turn. It is
 * unknown to the context, and only a printer may meet it. */
MlirOperation braid__marker_create(MlirLocation location, void (*reached)(void *data), void *data);
void braid__marker_destroy(MlirOperation marker);

/* A module's aliases, in the order of their definitions. */
typedef struct Aliases Aliases;
Aliases *braid__aliases_create(size_t capacity);

/* `what` is a type or an attribute. `prefix` must last, and a `number` of 0 is not printed. */
void braid__aliases_add(Aliases *aliases, const void *what, MlirStringRef prefix, uint32_t number,
                        bool is_type, bool follows_module);
void braid__aliases_destroy(Aliases *aliases);
size_t braid__aliases_count(const Aliases *aliases);
bool braid__alias_is_type(const Aliases *aliases, size_t index);
bool braid__alias_follows_module(const Aliases *aliases, size_t index);

/* The distinct attributes and the resources that some text refers to, by first use. */
typedef struct References References;
size_t braid__references_count_distinct(const References *references);
MlirAttribute braid__references_distinct(const References *references, size_t index);
void braid__references_destroy(References *references);

/* One thread's printer. Any number may share `aliases`, which may be null. */
typedef struct PrinterOptions {
  MlirContext context;
  MlirOpPrintingFlags flags;
  Aliases *aliases;
  uint64_t first_distinct; /* the number that the first distinct attribute gets */
} PrinterOptions;

typedef struct Printer Printer;

/* `module` is what it will print, or null if that is definitions. */
Printer *braid__printer_create(const PrinterOptions *options, MlirOperation module,
                               MlirStringCallback write, void *data);
void braid__printer_destroy(Printer *printer);

/* Prints the module; or just its body in braces, as it would inside `depth` other modules. */
void braid__printer_print_module(Printer *printer);
void braid__printer_print_body(Printer *printer, size_t depth);

/* Prints the lines that define these aliases. A type's alias is used only once it has been defined,
 * so no other printer may be at work while one is. */
void braid__printer_define(Printer *printer, const size_t *indices, size_t count);

/* Writes out what has been printed, and returns what that refers to. The numbers of distinct
 * attributes then start again. */
References *braid__printer_flush(Printer *printer);

/* Prints the module without its body and its location, and then the dictionary between {-# and #-}
 * for texts with these references, if there is any. */
void braid__print_outline(MlirOperation module, MlirOpPrintingFlags flags,
                          References *const *references, size_t count, BraidMetadata *metadata,
                          MlirStringCallback write, void *data);

#ifdef __cplusplus
}
#endif
#endif
