#include "passes/passes.h"

#include "braid/gpu.h"
#include "bridge/streams.h"

void braid_gpu_register_passes(void) {
  braid__streams_prepare();
  /* A second call finds the names taken, which is as it should be. */
  braid_pass_replace(&braid__module_to_binary_pass);
  braid_pass_replace(&braid__outlining_pass);
  braid_pass_register(&braid__fn_attrs_pass);
  braid_pass_register(&braid__streams_pass);
}
