#include "passes/builtin.h"

void braid_register_passes(void) {
  static const BraidPassDef *const passes[] = {&braid__spin_pass, &braid__fail_pass,
                                               &braid__dynamic_pass, &braid__cgscc_pass,
                                               &braid__inline_pass};
  /* A second call finds the names taken, which is as it should be. */
  for (size_t i = 0; i < BRAID_COUNT(passes); i++)
    braid_pass_register(passes[i]);
}
