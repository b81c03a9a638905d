/* Shorthands over MLIR's C API, for Braid's own C. */
#ifndef BRAID_CORE_COMMON_H
#define BRAID_CORE_COMMON_H

#include "braid/ir.h"
#include "support/text.h"

/* For printf's "%.*s". */
#define BRAID_REF_ARGS(ref) (int)(ref).length, (ref).data

static inline MlirStringRef braid__ref(const char *string) {
  return mlirStringRefCreate(string, strlen(string));
}

/* Lasts until the text changes. */
static inline MlirStringRef braid__text_ref(const Text *text) {
  return mlirStringRefCreate(text->data, text->length);
}

static inline bool braid__ref_is(MlirStringRef ref, const char *string) {
  return ref.data && ref.length == strlen(string) && memcmp(ref.data, string, ref.length) == 0;
}

static inline bool braid__ref_starts_with(MlirStringRef ref, const char *prefix) {
  return ref.length >= strlen(prefix) && memcmp(ref.data, prefix, strlen(prefix)) == 0;
}

/* `list` ends with null, and may be null. */
static inline bool braid__ref_in(MlirStringRef ref, const char *const *list) {
  while (list && *list && !braid__ref_is(ref, *list))
    list++;
  return list && *list;
}

/* Returns a terminated copy, for free(), that is aligned for the resources in bytecode. */
static inline char *braid__aligned_copy(MlirStringRef bytes) {
  char *copy = BRAID_NEW_ALIGNED(char, bytes.length + 1);
  return bytes.length > 0 ? memcpy(copy, bytes.data, bytes.length) : copy;
}

static inline MlirStringRef braid__op_name(MlirOperation op) {
  return mlirIdentifierStr(mlirOperationGetName(op));
}

/* The first block of the op's first region. */
static inline MlirBlock braid__body_of(MlirOperation op) {
  return mlirRegionGetFirstBlock(mlirOperationGetFirstRegion(op));
}

/* Moves up to `count` ops from the start of one block to the end of another. */
static inline void braid__move_ops(MlirBlock from, size_t count, MlirBlock to) {
  for (MlirOperation op;
       count-- > 0 && !mlirOperationIsNull(op = mlirBlockGetFirstOperation(from));) {
    mlirOperationRemoveFromParent(op);
    mlirBlockAppendOwnedOperation(to, op);
  }
}

/* The ops from under `ancestor` down to `op`, innermost first. */
typedef BRAID_ARRAY(MlirOperation) OpPath;

/* Returns false if `op` is neither `ancestor` nor nested under it. */
static inline bool braid__op_path(MlirOperation ancestor, MlirOperation op, OpPath *path) {
  for (; !mlirOperationIsNull(op); op = mlirOperationGetParentOperation(op)) {
    if (mlirOperationEqual(op, ancestor))
      return true;
    BRAID_PUSH(*path, op);
  }
  return false;
}

/* Frees the text, and returns a copy that lasts as long as the context. */
static inline MlirStringRef braid__intern(MlirContext context, Text text) {
  MlirIdentifier copy = mlirIdentifierGet(context, braid__text_ref(&text));
  free(text.data);
  return mlirIdentifierStr(copy);
}

static inline MlirLogicalResult braid__result(bool succeeded) {
  return succeeded ? mlirLogicalResultSuccess() : mlirLogicalResultFailure();
}

/* An MlirStringCallback that adds to a Text. */
static inline void braid__collect(MlirStringRef piece, void *text) {
  braid__text_add(text, piece.data, piece.length);
}

/* An MlirStringCallback that does nothing. */
static inline void braid__discard(MlirStringRef piece, void *data) { (void)piece, (void)data; }

/* A diagnostic handler that lets nothing through. */
static inline MlirLogicalResult braid__swallow(MlirDiagnostic diagnostic, void *data) {
  (void)diagnostic, (void)data;
  return mlirLogicalResultSuccess();
}

#endif
