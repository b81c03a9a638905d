#include "passes/builtin.h"

#include "braid/split.h"

#include <pthread.h>

static const char *object_to_spinning_more(MlirOperation module) {
  (void)module;
  return "it would spin once for each shard";
}

static void vet_spin(void) {
  braid_pass_allow_split(braid__spin_pass.name,
                         &(BraidSplitRule){true, .objection = object_to_spinning_more});
}

void braid_register_passes(void) {
  static const BraidPassDef *const passes[] = {&braid__spin_pass,    &braid__fail_pass,
                                               &braid__dynamic_pass, &braid__cgscc_pass,
                                               &braid__inline_pass,  &braid__outline_pass};
  /* A second call finds the names taken, which is as it should be. */
  for (size_t i = 0; i < BRAID_COUNT(passes); i++)
    braid_pass_register(passes[i]);
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, vet_spin);
}
