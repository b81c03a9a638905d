/* What Braid must be told about Flang's dialects. */
#ifndef BRAID_FIR_DIALECTS_H
#define BRAID_FIR_DIALECTS_H

#ifdef __cplusplus
extern "C" {
#endif

/* Call it once, before anything is parsed. */
void declare_flang_dialects(void);

#ifdef __cplusplus
}
#endif
#endif
