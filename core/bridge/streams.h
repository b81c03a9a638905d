/* Diverting what one thread writes to llvm::errs() and llvm::outs(). */
#ifndef BRAID_BRIDGE_STREAMS_H
#define BRAID_BRIDGE_STREAMS_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Makes the streams divertible, for the rest of the process. No other thread may be using them. */
void braid__streams_prepare(void);

typedef enum LlvmStream { LLVM_ERRORS, LLVM_OUTPUT } LlvmStream;

/* Returns false to have the bytes go to the stream's file after all, as its own writes do. */
typedef bool (*StreamWriter)(const char *bytes, size_t length, void *data);

/* Calls `work`, and gives `write` whatever this thread writes to the stream meanwhile. LLVM_OUTPUT
 * has a buffer, so only one thread at a time may use it. */
void braid__stream_divert(LlvmStream stream, StreamWriter write, void (*work)(void *data),
                          void *data);

#ifdef __cplusplus
}
#endif
#endif
