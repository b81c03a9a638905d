/* Two of the actions that MLIR announces to a context's handler. */
#ifndef BRAID_BRIDGE_ACTIONS_H
#define BRAID_BRIDGE_ACTIONS_H

#include <mlir-c/Pass.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each is called in place of the action, and must call `run(data)` once. */
typedef struct ActionHooks {
  /* A pass that one of MLIR's own pass managers runs. */
  void (*pass)(MlirPass pass, MlirOperation op, void (*run)(void *data), void *data);

  /* A round of the greedy driver on a region of `op`. `*continues` is the driver's own flag. Before
   * the round it says whether there was an earlier one, and afterwards whether there is to be
   * another. It may be touched only if braid__greedy_layout_holds. */
  void (*round)(MlirOperation op, bool *continues, void (*run)(void *data), void *data);
} ActionHooks;

/* Replaces the context's handler; null removes it. Nothing may be using the context. */
void braid__context_set_action_hooks(MlirContext context, const ActionHooks *hooks);

bool braid__greedy_layout_holds(void);

#ifdef __cplusplus
}
#endif
#endif
