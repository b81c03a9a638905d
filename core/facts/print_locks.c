/* The locks for the printers of dialects that are not known to be thread-safe. */
#include "bridge/dialects.h"
#include "common.h"
#include "facts/dialects.h"

#include <pthread.h>

/* For the process, since an unsafe printer's state may be shared between contexts. The first goes
 * around a whole print, which may verify and so take MLIR's lock of diagnostics. A handler holds
 * that one when it prints a type, so hooks need a lock that comes after it. */
static pthread_mutex_t printing_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pthread_mutex_t hook_lock = PTHREAD_MUTEX_INITIALIZER;

/* The thread holds hook_lock, or prints only what is safe. */
static BRAID_THREAD_LOCAL bool needs_no_turn;

bool braid_printing_begin(MlirContext context) {
  if (!braid__why_unsafe_to_print_with_loaded(context))
    return false;
  pthread_mutex_lock(&printing_lock);
  return true;
}

void braid_printing_end(bool begun) {
  if (begun)
    pthread_mutex_unlock(&printing_lock);
}

void braid_op_print(MlirOperation op, MlirOpPrintingFlags flags, MlirStringCallback write,
                    void *data) {
  braid__print_locked(op, flags, write, data,
                      (PrintLock){braid_printing_begin, braid_printing_end});
}

static bool begin_hook(MlirContext unused) {
  (void)unused;
  if (needs_no_turn)
    return false;
  pthread_mutex_lock(&hook_lock);
  return needs_no_turn = true;
}

static void end_hook(bool begun) {
  if (!begun)
    return;
  needs_no_turn = false;
  pthread_mutex_unlock(&hook_lock);
}

void braid__context_print_in_turns(MlirContext context) {
  braid__context_lock_print_hooks(context, braid__may_print_unsafely,
                                  (PrintLock){begin_hook, end_hook});
}

void braid__set_prints_safely(bool prints_safely) { needs_no_turn = prints_safely; }
