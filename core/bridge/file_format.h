/* LLVM's calls that tell what a file holds, and decode its text. */
#ifndef BRAID_BRIDGE_FILE_FORMAT_H
#define BRAID_BRIDGE_FILE_FORMAT_H

#include <mlir-c/Support.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum FileFormat {
  FORMAT_OTHER,  /* it begins as UTF-8 text does */
  FORMAT_BINARY, /* of no kind that is listed here */
  FORMAT_LLVM_BITCODE,
  FORMAT_OBJECT, /* or a library, or a program */
} FileFormat;

FileFormat braid__identify_file(MlirStringRef bytes);

/* Returns the UTF-8 text that a byte order mark announces, without the mark; or else the bytes as
 * they are. If it had to convert them, the text is `*copy`, which ends with a zero and is for
 * free(). Otherwise `*copy` is null. */
MlirStringRef braid__decode_text(MlirStringRef bytes, char **copy);

#ifdef __cplusplus
}
#endif
#endif
