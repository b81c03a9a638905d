/* The texts that a parallel parse gives to MLIR's parser. Each is a whole file, in which the ops
 * stand on the lines and in the columns where they do in the input, so their locations are right.
 */
#ifndef BRAID_IO_SLICE_H
#define BRAID_IO_SLICE_H

#include "io/scan.h"

/* The symbol of the empty module that stands in the frame where the slices' ops belong. */
#define BRAID_SLICE_MARKER "braid: slices go here"

/* Immutable, so any number of threads may take texts from it. */
typedef struct Slicer Slicer;

/* `before` is the part of the file ahead of `text`. All three must outlive the slicer. */
Slicer *braid__slicer_create(MlirStringRef before, MlirStringRef text, const Layout *layout);
void braid__slicer_destroy(Slicer *slicer);

/* Where MLIR locates the module that it puts around the text's ops: at the text's start, or on line
 * 0 if that is the file's. */
MlirLocation braid__implicit_module_location(const Slicer *slicer, MlirContext context,
                                             MlirStringRef file_name);

size_t braid__slice_size(const Layout *layout, size_t index);

/* The input with the marker in place of all slices: every alias, the module, and its first op. */
Text braid__frame_text(const Slicer *slicer);

/* One slice in a module of its own, with just the aliases that it uses. Those that follow it in the
 * input follow it here, since only locations may refer forward. */
Text braid__slice_text(const Slicer *slicer, size_t index);

#endif
