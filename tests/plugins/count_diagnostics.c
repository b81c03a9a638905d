/* Preloaded, it writes a line to stderr for each diagnostic that is made, shown or not. It stands
 * in front of InFlightDiagnostic::report, which is called once for each. */
#include <dlfcn.h>
#include <stdio.h>

#define REPORT "_ZN4mlir18InFlightDiagnostic6reportEv"

void report(void *diagnostic) __asm__(REPORT);

void report(void *diagnostic) {
  void (*original)(void *);
  *(void **)&original = dlsym(RTLD_NEXT, REPORT);
  fputs("a diagnostic is made\n", stderr);
  original(diagnostic);
}
