/* Types and constants are checked by the compiler. Symbols are checked when the test runs, since a
 * header gives a function a new version by defining its name as a macro. */
#ifndef BRAID_TESTS_HEADER_TEST_H
#define BRAID_TESTS_HEADER_TEST_H

#include "runtime/calls.h"

#include <stdio.h>
#include <string.h>

enum { SKIPPED = 77 };

#define EXPANDED(name) #name

#define HAS_TYPE(name, result, parameters) \
  _Static_assert(__builtin_types_compatible_p(__typeof__(name), result parameters), #name);
#define HAS_VALUE(name, value, theirs) _Static_assert((value) == (theirs), #name);

static inline int differs(const char *ours, const char *theirs) {
  if (strcmp(ours, theirs) == 0)
    return 0;
  printf("the runtime calls %s, where the header has %s\n", ours, theirs);
  return 1;
}

#endif
