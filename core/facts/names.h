/* Finding the names in declarations that no pass or dialect has. Nothing need be registered, so a
 * name stays unknown until a registry, a pipeline or a context is seen to have it. Those that are
 * left when the process exits get a warning. Any thread may call any of these. */
#ifndef BRAID_FACTS_NAMES_H
#define BRAID_FACTS_NAMES_H

#include "braid/pass.h"

/* `texts` ends with null, and may be null. `place` is null for a call from C. */
void braid__names_expect(bool of_dialects, const char *const *texts, const char *place);

void braid__names_meet_context(MlirContext context);
void braid__names_meet_pass(MlirPass pass);

/* Reports as errors the unknown names that have a place; but not after a failure that came before
 * any pass was seen. Returns whether there were none. */
bool braid__names_check(bool has_succeeded);

/* For a process that is one of several, any of which may have the name. The listener takes the
 * place of the warnings. It is told of a name whenever there is news: `key` stands for the name,
 * and `warning` is null once it is known. Set it before any is expected. */
typedef void NameListener(uint64_t key, const char *warning, bool has_suggestion);
void braid__names_set_listener(NameListener *given);

#endif
