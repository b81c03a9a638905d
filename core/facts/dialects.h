/* What Braid knows of each dialect: what is safe to parse, print, verify and rewrite in parallel.
 */
#ifndef BRAID_FACTS_DIALECTS_H
#define BRAID_FACTS_DIALECTS_H

#include "braid/io.h"
#include "support/text.h"

/* Takes in what is now declared of the dialect. No thread may be using that dialect. */
void braid__dialect_update(MlirStringRef dialect);

/* Whether the dialect is known to have this flag of braid/io.h; and a loaded one that is not. */
bool braid__dialect_has(MlirStringRef dialect, unsigned flag);
MlirStringRef braid__loaded_dialect_without(MlirContext context, unsigned flag);

/* Adds the declaration that would give the flag to every loaded dialect, unless all have it. */
void braid__add_missing_declaration(Text *text, MlirContext context, unsigned flag);

/* Whether a reason is one from below, that some dialect is not declared safe. */
bool braid__blames_dialect(const char *reason);

/* Each of these returns a reason that lasts for the process; or null. Those
 * with `has_exception` set it if they meet something unsafe of a dialect that is otherwise safe. */

/* A quick look at the text, which can miss a dialect that the parser will load. */
const char *braid__why_unsafe_to_parse(MlirContext context, MlirStringRef text,
                                       bool *has_exception);
const char *braid__why_unsafe_to_parse_with_loaded(MlirContext context);

/* Whether anything that the context has loaded could be; and whether this op is. */
const char *braid__why_unsafe_to_print_with_loaded(MlirContext context);
const char *braid__why_unsafe_to_print(MlirOperation op, bool with_locations, bool *has_exception);

/* Whether it is known when passes leave a gpu.module for an op of this name's dialect. */
bool braid__escapes_are_known(MlirStringRef op_name);

/* For a DialectTest: whether anything of the dialect may be unsafe to print. */
bool braid__may_print_unsafely(MlirStringRef dialect, const void *unused);

/* print_locks.c */

/* From now on, the printers of such dialects take turns in the process, whoever calls them. Nothing
 * may be using the context. */
void braid__context_print_in_turns(MlirContext context);

/* While this is set, the calling thread takes no turns. It must print only what is safe. */
void braid__set_prints_safely(bool prints_safely);

#endif
