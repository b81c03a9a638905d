/* Input files, and the parts of MLIR's parser and printer that need them. */
#ifndef BRAID_IO_BRIDGE_SOURCE_H
#define BRAID_IO_BRIDGE_SOURCE_H

#include <mlir-c/IR.h>
#include <mlir-c/Pass.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A whole file, and one part of it between split markers. */
typedef struct Source Source;
typedef struct Chunk Chunk;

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

MlirStringRef braid__source_text(const Source *source);

/* Calls `process` for each part, and returns whether all succeeded. With an empty `input_marker`
 * the whole file is one part. `write` gets the output marker between parts. */
bool braid__source_split(Source *source, MlirStringRef input_marker, MlirStringRef output_marker,
                         bool (*process)(MlirStringRef part, void *data), MlirStringCallback write,
                         void *data);

/* Until it is closed, the chunk handles the context's diagnostics. `part` lies in the source. */
Chunk *braid__chunk_open(Source *source, MlirStringRef part, MlirContext context);
void braid__chunk_close(Chunk *chunk);

typedef struct ParseOptions {
  bool implicit_module; /* wrap anything but a single module in one */
  bool verify;
  bool read_reproducer;
} ParseOptions;

/* Reads text or bytecode. Returns null on failure. */
MlirOperation braid__chunk_parse(Chunk *chunk, ParseOptions options);

/* The name that locations give the file, and how far into it the chunk begins. */
MlirStringRef braid__chunk_file_name(const Chunk *chunk);
MlirStringRef braid__chunk_text(const Chunk *chunk);
MlirStringRef braid__chunk_text_before(const Chunk *chunk);

/* Parses text, which a zero byte follows, into a new block, without verifying it. Returns null on
 * failure. Threads may do this at once if the context is multithreaded and loads no dialect. */
MlirBlock braid__parse_block(MlirContext context, MlirStringRef file_name, MlirStringRef text);

/* Parses a module, perhaps an implicit one, without verifying it. A zero byte follows `source`. */
MlirOperation braid__parse_module(MlirContext context, MlirStringRef file_name,
                                  MlirStringRef source);

/* Whether these flags, with those of the command line, print an op the same in any module. */
bool braid__printing_is_local(MlirOpPrintingFlags flags);

/* Whether they leave out aliases, resources and the newline after a module. */
bool braid__printing_has_local_scope(MlirOpPrintingFlags flags);

/* Whether the printer would begin by running the verifier. */
bool braid__printing_verifies(MlirOpPrintingFlags flags);

/* Gives `manager` the pipeline and settings of the reproducer that was read. */
bool braid__chunk_apply_reproducer(Chunk *chunk, MlirPassManager manager);

/* These two pass on any resources of the input that no dialect claimed. */
void braid__chunk_print(Chunk *chunk, MlirOperation op, MlirOpPrintingFlags flags,
                        MlirStringCallback write, void *data);

/* `version` is null for the newest. */
bool braid__chunk_write_bytecode(Chunk *chunk, MlirOperation op, const int64_t *version,
                                 bool elide_resources, MlirStringCallback write, void *data);

#ifdef __cplusplus
}
#endif
#endif
