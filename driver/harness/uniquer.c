#include "harness/uniquer.h"

#include <string.h>

#pragma weak braid_uniquer_count
#pragma weak braid_uniquer_is_in_place
#pragma weak braid_uniquer_select
#pragma weak braid_uniquer_selected

static bool is_linked(void) { return braid_uniquer_select != NULL; }

Problem braid__select_uniquer(BraidUniquer uniquer) {
  if (is_linked())
    braid_uniquer_select(uniquer);
  else if (uniquer != BRAID_UNIQUER_LOCKED)
    return braid__problem("this program has only MLIR's uniquer; link it with Braid::uniquer");
  return NULL;
}

Problem braid__check_uniquer(void) {
  if (!is_linked() || braid_uniquer_is_in_place())
    return NULL;
  return braid__problem("this MLIR does not let a program replace its uniquer; link without "
                        "Braid::uniquer");
}

const char *braid__why_uniquer_is_off(void) {
  if (!is_linked())
    return "this program is linked without it";
  return braid_uniquer_selected() == BRAID_UNIQUER_BRAID ? NULL : "MLIR's own is selected";
}

void braid__note_uniquer(BraidTrace *trace) {
  static const char *const keys[] = {[BRAID_UNIQUER_RETRY] = "uniquer_retries",
                                     [BRAID_UNIQUER_WAIT] = "uniquer_waits",
                                     [BRAID_UNIQUER_GROWTH] = "uniquer_growths"};
  bool is_own = !braid__why_uniquer_is_off();
  const char *name = is_own ? "braid" : "locked";
  braid_trace_note(trace, (BraidTraceArg){"uniquer", name, strlen(name), 0});
  for (unsigned event = 0; is_own && event < sizeof keys / sizeof *keys; event++)
    braid_trace_note(trace,
                     (BraidTraceArg){keys[event], .number = (int64_t)braid_uniquer_count(event)});
}
