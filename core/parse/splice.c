/* Putting the results of a parallel parse together. */
#include "facts/dialects.h"
#include "parse/tasks.h"
#include "text/module_body.h"

/* An op that is not registered has only the generic form. */
bool braid__may_go_on(MlirOperation op) {
  return braid_op_is_registered(op) &&
         !braid__dialect_has(braid__dialect_in(braid__op_name(op)), BRAID_DIALECT_ENDS_OPS_CLEARLY);
}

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

static bool fits(const ParseTasks *tasks, const Markers *markers) {
  size_t used = 0;
  for (const ParseTask *task = tasks->all.items; task->fragment; task++) {
    MlirOperation first = mlirBlockGetFirstOperation(task->block);
    if (task->fragment->kind == FRAGMENT_ALIASES) {
      if (!mlirOperationIsNull(first))
        return false;
    } else if (used == markers->count || markers->items[used].depth != task->fragment->depth ||
               !mlirOperationIsNull(mlirOperationGetNextInBlock(first)) ||
               mlirBlockIsNull(braid__plain_body_of(first))) {
      return false;
    } else {
      used++;
    }
  }
  return used == markers->count;
}

bool braid__splice_fragments(const ParseTasks *tasks) {
  MlirBlock skeleton = tasks->all.items[tasks->all.count - 1].block;
  if (braid__defines_values(skeleton))
    return false;
  Markers markers = {0};
  bool is_whole = find_markers(skeleton, 0, &markers) && fits(tasks, &markers);
  const ParseTask *task = &tasks->all.items[tasks->all.count - 1 - markers.count * is_whole];
  for (size_t i = 0; is_whole && i < markers.count; i++, task++) {
    MlirBlock ops = braid__body_of(mlirBlockGetFirstOperation(task->block));
    braid__move_ops_before(ops, markers.items[i].op);
    mlirOperationDestroy(markers.items[i].op);
  }
  free(markers.items);
  return is_whole;
}
