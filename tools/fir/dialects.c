/* Flang's parsers and printers keep no state, except those of FIR's derived types: the first parse
 * of one fills in its components with no lock, and printing one uses a global set. */
#include "dialects.h"

#include <braid/io.h>

/* Outside their own function, their verifiers read only the module's attributes and the symbols
 * that they name. Their folders and patterns read only the attributes. */
enum {
  SAFE = BRAID_DIALECT_PARSES_SAFELY | BRAID_DIALECT_PRINTS_SAFELY |
         BRAID_DIALECT_ENDS_OPS_CLEARLY | BRAID_DIALECT_VERIFIES_LOCALLY |
         BRAID_DIALECT_REWRITES_LOCALLY
};

void declare_flang_dialects(void) {
  /* The two attributes may hold a derived type, and do not show it to a walk. */
  static const char *const derived_types[] = {"fir.type", "fir.type_is", "fir.class_is", NULL};
  braid_dialect_declare_safe("fir", SAFE, derived_types);

  static const char *const others[] = {"cuf", "fircg", "hlfir", "mif", NULL};
  for (const char *const *dialect = others; *dialect; dialect++)
    braid_dialect_declare_safe(*dialect, SAFE, NULL);
}
