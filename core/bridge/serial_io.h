/* MLIR's serial parser, printer and bytecode writer, with what the C API leaves out. */
#ifndef BRAID_BRIDGE_SERIAL_IO_H
#define BRAID_BRIDGE_SERIAL_IO_H

#include "braid/io.h"

#include <mlir-c/Pass.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Has a parse keep the pipeline and settings of a reproducer, for the second call to apply. */
void braid__metadata_want_reproducer(BraidMetadata *metadata);
bool braid__metadata_apply_reproducer(BraidMetadata *metadata, MlirPassManager manager);

/* Forgets what a parse has put there. */
void braid__metadata_clear(BraidMetadata *metadata);

/* MLIR's serial parser, for text or bytecode. Returns null on failure, as on bytecode with a
 * chain past the limits in braid/ir.h. */
MlirOperation braid__parse_file(MlirContext context, MlirStringRef text,
                                const BraidParseOptions *options, bool verifies);

/* MLIR's serial printer. `metadata` may be null. */
void braid__print_file(MlirOperation op, MlirOpPrintingFlags flags, BraidMetadata *metadata,
                       MlirStringCallback write, void *data);

/* `version` is null for the newest. */
bool braid__write_bytecode(MlirOperation op, BraidMetadata *metadata, const int64_t *version,
                           bool elide_resources, MlirStringCallback write, void *data);

/* Returns the number of ops in the op, itself included, and adds the bytes of their constants. */
uint64_t braid__op_measure(MlirOperation op, uint64_t *bytes);

/* Null gives the default, which is that of the command line. */
MlirOpPrintingFlags braid__printing_flags_copy(MlirOpPrintingFlags flags);

/* Whether the values of an op are named the same in any module. */
bool braid__printing_is_local(MlirOpPrintingFlags flags);

/* Whether the flags leave out aliases, resources and the newline after a module. */
bool braid__printing_has_local_scope(MlirOpPrintingFlags flags);

bool braid__printing_has_locations(MlirOpPrintingFlags flags);

/* Whether the printer would begin by running the verifier. */
bool braid__printing_verifies(MlirOpPrintingFlags flags);

#ifdef __cplusplus
}
#endif
#endif
