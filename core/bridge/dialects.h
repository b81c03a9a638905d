/* Which dialects a context or an op involves, and what is known of their parsers and printers. */
#ifndef BRAID_BRIDGE_DIALECTS_H
#define BRAID_BRIDGE_DIALECTS_H

#include "braid/io.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each search returns the first dialect for which the test holds; `data` is null if there is none.
 * Threads may search at once, as long as no dialect is being loaded. */
typedef bool (*DialectTest)(MlirStringRef dialect, const void *data);

typedef enum DialectSet {
  DIALECTS_REGISTERED,
  DIALECTS_LOADED,
  DIALECTS_HOOKED_INTO_PRINTER, /* loaded, and asked for aliases and resources in every print */
} DialectSet;

MlirStringRef braid__find_dialect(MlirContext context, DialectSet set, DialectTest test,
                                  const void *data);

/* Searches `root` and all that is in it: ops, types, attributes and their parts, and locations if
 * asked to. The test gets each kind once, by a name such as "fir.type". */
typedef bool (*KindTest)(MlirStringRef dialect, MlirStringRef kind, void *data);
MlirStringRef braid__find_dialect_in_op(MlirOperation root, bool with_locations, KindTest test,
                                        void *data);

/* Whether the dialect is known to have this flag of braid/io.h; and a loaded one that is not. */
bool braid__dialect_has(MlirStringRef dialect, unsigned flag);
MlirStringRef braid__loaded_dialect_without(MlirContext context, unsigned flag);

/* Each of these returns a reason that names a dialect and lasts for the process; or null. Those
 * with `has_exception` set it if they meet something unsafe of a dialect that is otherwise safe. */

/* A quick look at the text, which can miss a dialect that the parser will load. */
const char *braid__why_unsafe_to_parse(MlirContext context, MlirStringRef text,
                                       bool *has_exception);
const char *braid__why_unsafe_to_parse_with_loaded(MlirContext context);

/* Whether anything that the context has loaded could be; and whether this op is. */
const char *braid__why_unsafe_to_print_with_loaded(MlirContext context);
const char *braid__why_unsafe_to_print(MlirOperation op, bool with_locations, bool *has_exception);

/* From now on, the print hooks of each dialect that may print unsafely take turns in the process,
 * whoever calls them. Those are the printers of its ops, types and attributes, and what names its
 * aliases, values and blocks. Nothing may be using the context. */
void braid__context_print_in_turns(MlirContext context);
bool braid__may_print_unsafely(MlirStringRef dialect);

/* These go around each call of such a hook, and nest. */
bool braid__print_hook_begin(void);
void braid__print_hook_end(bool begun);

/* While this is set, the calling thread takes no turns. It must print only what is safe. */
void braid__set_prints_safely(bool prints_safely);

#ifdef __cplusplus
}
#endif
#endif
