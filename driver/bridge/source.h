/* The input file, its parts, and the diagnostics that show its lines. */
#ifndef BRAID_DRIVER_BRIDGE_SOURCE_H
#define BRAID_DRIVER_BRIDGE_SOURCE_H

#include <mlir-c/Diagnostics.h>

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

/* While a part is processed, these are the part's own if MLIR counts that as a file. */
MlirStringRef braid__source_name(const Source *source);
MlirStringRef braid__source_text(const Source *source);

/* Whether that text is the file's own pages. */
bool braid__source_is_mapped(const Source *source);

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

#ifdef __cplusplus
}
#endif
#endif
