/* The statistics of C++ passes, which count only in an MLIR with assertions. */
#ifndef BRAID_BRIDGE_STATISTICS_H
#define BRAID_BRIDGE_STATISTICS_H

#include "braid/pass.h"

#ifdef __cplusplus
extern "C" {
#endif

bool braid__mlir_has_statistics(void);

/* They last for the process, and end with one that has no name. Null if the pass counts nothing. */
const BraidStatisticDef *braid__mlir_pass_statistics(MlirPass pass);

/* All that this instance has counted so far. */
uint64_t braid__mlir_pass_count(MlirPass pass, size_t index);
void braid__mlir_pass_add_count(MlirPass pass, size_t index, uint64_t amount);

#ifdef __cplusplus
}
#endif
#endif
