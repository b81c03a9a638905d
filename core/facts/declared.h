/* The declarations that are in force in the process: Flang's, and then the program's own. */
#ifndef BRAID_FACTS_DECLARED_H
#define BRAID_FACTS_DECLARED_H

#include "facts/declarations.h"

/* Puts a copy of a list in force. For start-up: nothing may run meanwhile. */
void braid__declare(const Declaration *list);

/* Call it before a context's dialects or passes are asked about, and when it has gained dialects.
 * Any number of threads may do so at once. */
void braid__meet_context(MlirContext context);

/* Calls `visit` with each declaration that has this name, oldest first. */
void braid__each_declaration(bool of_dialects, MlirStringRef name,
                             void (*visit)(const Declaration *, void *), void *data);

#endif
