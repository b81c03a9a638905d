/* What Braid must be told about Flang's passes. */
#ifndef BRAID_FIR_PASSES_H
#define BRAID_FIR_PASSES_H

#ifdef __cplusplus
extern "C" {
#endif

/* Call it once, after the passes are registered. */
void declare_flang_passes(void);

#ifdef __cplusplus
}
#endif
#endif
