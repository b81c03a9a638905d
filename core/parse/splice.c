/* Putting the results of a parallel parse together. */
#include "parse/tasks.h"
#include "text/module_body.h"

typedef struct Marker {
  MlirOperation op;
  size_t depth;
} Marker;

typedef BRAID_ARRAY(Marker) Markers;

static bool is_marker(MlirOperation op) {
  return !mlirOperationIsNull(op) && braid__ref_is(braid_op_symbol(op), BRAID_FRAGMENT_MARKER);
}

/* Does not look where a fragment could have seen a value from outside. Stops at an op that may go
 * on in text which the skeleton lacks, and returns false. */
static bool find_markers(MlirBlock block, size_t depth, Markers *markers) {
  for (MlirOperation op = mlirBlockGetFirstOperation(block); !mlirOperationIsNull(op);
       op = mlirOperationGetNextInBlock(op)) {
    MlirBlock body = braid__plain_body_of(op);
    if (mlirBlockIsNull(body)) {
      if (braid__may_go_on(op) && (depth == 0 || is_marker(mlirOperationGetNextInBlock(op))))
        return false;
    } else if (is_marker(op)) {
      BRAID_PUSH(*markers, (Marker){op, depth});
    } else if (!find_markers(body, depth + 1, markers)) {
      return false;
    }
  }
  return true;
}

static bool fits(const Readers *readers, const Markers *markers) {
  size_t used = 0;
  for (const Reader *reader = readers->all.items; reader->fragment; reader++) {
    MlirOperation first = mlirBlockGetFirstOperation(reader->block);
    if (reader->fragment->kind == FRAGMENT_ALIASES) {
      if (!mlirOperationIsNull(first))
        return false;
    } else if (used == markers->count || markers->items[used].depth != reader->fragment->depth ||
               !mlirOperationIsNull(mlirOperationGetNextInBlock(first)) ||
               mlirBlockIsNull(braid__plain_body_of(first))) {
      return false;
    } else {
      used++;
    }
  }
  return used == markers->count;
}

bool braid__readers_splice(const Readers *readers) {
  MlirBlock skeleton = readers->all.items[readers->all.count - 1].block;
  if (braid__defines_values(skeleton))
    return false;
  Markers markers = {0};
  bool is_whole = find_markers(skeleton, 0, &markers) && fits(readers, &markers);
  const Reader *reader = &readers->all.items[readers->all.count - 1 - markers.count * is_whole];
  for (size_t i = 0; is_whole && i < markers.count; i++, reader++) {
    MlirBlock ops = braid__body_of(mlirBlockGetFirstOperation(reader->block));
    braid__move_ops_before(ops, markers.items[i].op);
    mlirOperationDestroy(markers.items[i].op);
  }
  free(markers.items);
  return is_whole;
}
