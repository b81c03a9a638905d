/* test-crowd{size=N}: waits until N of its instances have been running at once, and fails if there
 * are ever more. With `then=hang` they say so on standard error and never return. */
#include <braid/pass.h>

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static atomic_int inside;
static atomic_bool has_gathered;

static void run(BraidPass *pass, __attribute__((unused)) MlirOperation op,
                __attribute__((unused)) void *data) {
  const char *then = braid_pass_string(pass, "then");
  int place = ++inside;
  if (place > braid_pass_int(pass, "size"))
    braid_pass_error(pass, "%d are running at once", place);
  if (place == braid_pass_int(pass, "size")) {
    has_gathered = true;
    if (strcmp(then, "hang") == 0)
      fputs("gathered\n", stderr);
    if (strcmp(then, "crash") == 0)
      raise(SIGSEGV);
  }
  do /* long enough for one too many to show up */
    usleep(2000);
  while (!has_gathered || strcmp(then, "return") != 0);
  inside--;
}

static const BraidOptionDef options[] = {{"size", BRAID_OPTION_INT, .default_int = 1},
                                         {"then", BRAID_OPTION_STRING, .default_string = "return"},
                                         {0}};
static const BraidPassDef crowd = {.name = "test-crowd", .options = options, .run = run};

BRAID_PLUGIN() { return braid_pass_register(&crowd); }
