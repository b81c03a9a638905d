/* LLVM's standard streams, and its handling of crashes. */
#ifndef BRAID_DRIVER_BRIDGE_PROCESS_H
#define BRAID_DRIVER_BRIDGE_PROCESS_H

#ifdef __cplusplus
extern "C" {
#endif

/* Prints the calling thread's stack to standard error, with symbols if it can. */
void braid__print_stack_trace(void);

/* Empties the buffer of llvm::outs(). */
void braid__flush_llvm_output(void);

/* For llvm::outs() and llvm::errs(). Each flushes the stream, and returns 0 or the errno value of a
 * write that has failed. It clears that, since LLVM would make it a fatal error at exit. */
int braid__take_llvm_output_error(void);
int braid__take_llvm_errors_error(void);

/* For operator new, and for LLVM's own allocators. `handler` must not return. */
void braid__on_failed_allocation(void (*handler)(void));

/* Has LLVM's handler of crashes call `callback`, and installs that handler if it is not yet. */
void braid__call_on_crash(void (*callback)(void *data), void *data);

#ifdef __cplusplus
}
#endif
#endif
