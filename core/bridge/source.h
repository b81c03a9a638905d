/* Input files, and the parts of MLIR's parser and printer that need them. */
#ifndef BRAID_BRIDGE_SOURCE_H
#define BRAID_BRIDGE_SOURCE_H

#include "braid/io.h"

#include <mlir-c/Diagnostics.h>
#include <mlir-c/Pass.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct Source Source;

typedef enum Expectations {
  EXPECT_NOTHING,  /* print diagnostics */
  EXPECT_EXACTLY,  /* match them with the file's expected-* comments */
  EXPECT_AT_LEAST, /* likewise, allowing others */
} Expectations;

/* "-" is standard input. Returns null, having given the reason to `on_error`, on failure. */
Source *braid__source_open(const char *path, Expectations expectations, MlirStringCallback on_error,
                           void *data);

/* Reports expectations that were not met, and returns whether all were. */
bool braid__source_close(Source *source);

MlirStringRef braid__source_name(const Source *source);
MlirStringRef braid__source_text(const Source *source);

/* Calls `process` for each part, and returns whether all succeeded. With an empty `input_marker`
 * the whole file is one part. `write` gets the output marker between parts. */
bool braid__source_split(Source *source, MlirStringRef input_marker, MlirStringRef output_marker,
                         bool (*process)(MlirStringRef part, void *data), MlirStringCallback write,
                         void *data);

/* Until it is closed, this handles the context's diagnostics, which are about the source. Unless
 * the source expects diagnostics, it gives each to `write` as one text. */
typedef struct SourceHandler SourceHandler;
SourceHandler *braid__source_handler_open(Source *source, MlirContext context,
                                          MlirStringCallback write, void *data);
void braid__source_handler_close(SourceHandler *handler);

/* Gives the same text for any diagnostic. Any thread may call it. */
void braid__source_handler_render(SourceHandler *handler, MlirDiagnostic diagnostic,
                                  MlirStringCallback write, void *data);

/* Has a parse keep the pipeline and settings of a reproducer, for the second call to apply. */
void braid__metadata_want_reproducer(BraidMetadata *metadata);
bool braid__metadata_apply_reproducer(BraidMetadata *metadata, MlirPassManager manager);

/* Forgets what a parse has put there. */
void braid__metadata_clear(BraidMetadata *metadata);

/* MLIR's serial parser, for text or bytecode. Returns null on failure. */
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
