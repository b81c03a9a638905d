#include "print/slices.h"

#include "braid/instrument.h"
#include "bridge/context.h"
#include "bridge/serial_io.h"
#include "text/module_body.h"
#include "text/parallel.h"

enum {
  /* Below this, starting a worker costs more than it saves. */
  MIN_WEIGHT = 1000,
  /* Lighter slices balance better, and less of their text waits in memory. */
  MIN_SLICE_WEIGHT = 100,
  MAX_SLICE_WEIGHT = 8000,
  /* Constant data of this size takes about as long to print as one op. */
  BYTES_PER_WEIGHT = 256,
  /* A slice ends once it has this much, so that several fit in the memory that they are allowed. */
  SLICE_DATA_BYTES = 64 << 10,
  /* A slice's text is held whole. This much data in one is worth that only in a larger module. */
  LARGE_DATA_BYTES = 4 << 20,
};

/* The module and the ops that lie directly in it, or in modules in it, in the order of the text. */
typedef struct Node {
  MlirOperation op;
  size_t end; /* the index after its last descendant */
  uint64_t weight, bytes;
} Node;

typedef BRAID_ARRAY(Node) Nodes;

static void list_nodes(MlirOperation op, Nodes *nodes) {
  size_t index = nodes->count;
  BRAID_PUSH(*nodes, (Node){.op = op});
  MlirBlock body = braid__plain_body_of(op);
  if (!mlirBlockIsNull(body))
    for (MlirOperation child = mlirBlockGetFirstOperation(body); !mlirOperationIsNull(child);
         child = mlirOperationGetNextInBlock(child))
      list_nodes(child, nodes);
  nodes->items[index].end = nodes->count;
}

static bool is_leaf(const Nodes *nodes, size_t index) {
  return nodes->items[index].end == index + 1;
}

static void weigh_leaf(void *data, size_t index) {
  Nodes *nodes = data;
  Node *node = &nodes->items[index];
  if (is_leaf(nodes, index)) {
    uint64_t ops = braid__op_measure(node->op, &node->bytes);
    node->weight = ops + node->bytes / BYTES_PER_WEIGHT;
  }
}

static void weigh(Nodes *nodes) {
  braid_phase_loop(nodes->count, weigh_leaf, nodes, NULL);
  for (size_t i = nodes->count; i-- > 0;) {
    Node *node = &nodes->items[i];
    for (size_t child = i + 1; child < node->end; child = nodes->items[child].end) {
      node->weight += nodes->items[child].weight;
      node->bytes += nodes->items[child].bytes;
    }
  }
}

static const char *why_not_worth_it(const Nodes *nodes) {
  uint64_t total = nodes->items[0].weight;
  if (total < MIN_WEIGHT)
    return "the module is small";
  for (size_t i = 0; i < nodes->count; i++) {
    const Node *node = &nodes->items[i];
    if (is_leaf(nodes, i) && node->bytes > LARGE_DATA_BYTES &&
        node->bytes / BYTES_PER_WEIGHT > total / 16)
      return "one op holds much of it as data";
    if (is_leaf(nodes, i) && node->weight > total / 8 * 7)
      return "nearly all of it is one fragment";
  }
  return NULL;
}

/* A few functions can outweigh thousands of globals, so slices go by weight. */
static void cut(const Nodes *nodes, size_t parent, size_t depth, uint64_t share, Slices *slices) {
  bool is_open = false;
  for (size_t i = parent + 1; i < nodes->items[parent].end; i = nodes->items[i].end) {
    const Node *node = &nodes->items[i];
    if (!is_leaf(nodes, i) && (node->weight > share || node->bytes > SLICE_DATA_BYTES)) {
      cut(nodes, i, depth + 1, share, slices);
      is_open = false;
      continue;
    }
    if (!is_open)
      BRAID_PUSH(*slices, (Slice){node->op, .depth = depth});
    Slice *slice = &slices->items[slices->count - 1];
    slice->count++;
    slice->weight += node->weight;
    slice->bytes += node->bytes;
    is_open = slice->weight < share && slice->bytes < SLICE_DATA_BYTES;
  }
}

const char *braid__choose_slices(MlirOperation module, bool finely, Slices *slices) {
  if (braid__op_is_module(module) && braid__defines_values(braid__body_of(module)))
    return "a value is defined at the top level";
  Nodes nodes = {0};
  list_nodes(module, &nodes);
  const char *reason = "there is nowhere to cut it";
  if (nodes.count > 1) {
    weigh(&nodes);
    reason = finely ? NULL : why_not_worth_it(&nodes);
  }
  uint64_t share = BRAID_MIN(nodes.items[0].weight / FRAGMENTS_WANTED, MAX_SLICE_WEIGHT);
  if (!reason)
    cut(&nodes, 0, 0, finely ? 0 : BRAID_MAX(share, MIN_SLICE_WEIGHT), slices);
  free(nodes.items);
  return reason;
}

void braid__slice_take_out(Slice *slice, MlirOperation marker) {
  slice->shell = braid__op_clone_empty(mlirOperationGetParentOperation(slice->first));
  slice->marker = marker;
  mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(slice->first), slice->first, marker);
  MlirBlock body = braid__body_of(slice->shell);
  for (size_t i = 0; i < slice->count; i++) {
    MlirOperation op = mlirOperationGetNextInBlock(marker);
    mlirOperationRemoveFromParent(op);
    mlirBlockAppendOwnedOperation(body, op);
  }
}

void braid__slice_put_back(Slice *slice) {
  braid__move_ops_before(braid__body_of(slice->shell), slice->marker);
  mlirOperationDestroy(slice->shell);
}
