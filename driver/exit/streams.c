#include "exit/streams.h"

#include "bridge/process.h"
#include "support/memory.h"
#include "support/problem.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void braid__reserve_standard_streams(void) {
  /* A new descriptor gets the lowest number that is free. */
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl(fd, F_GETFD) < 0)
      (void)!open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

/* `error` is that of LLVM's stream for the same descriptor. The C library keeps the fact of an
 * earlier failure, but not its cause. */
static Problem check(FILE *stream, int error, const char *name) {
  if (fflush(stream) != 0)
    error = errno;
  bool has_failed = error || ferror(stream);
  clearerr(stream);
  if (!has_failed)
    return NULL;
  return braid__problem("cannot write %s%s%s", name, error ? ": " : "",
                        error ? strerror(error) : "");
}

bool braid__finish_standard_streams(bool succeeded) {
  Problem problems[] = {check(stdout, braid__take_llvm_output_error(), "standard output"),
                        check(stderr, braid__take_llvm_errors_error(), "standard error")};
  for (size_t i = 0; i < BRAID_COUNT(problems); i++) {
    if (succeeded)
      succeeded = braid__report(problems[i]);
    else
      free(problems[i]);
  }
  return succeeded;
}
