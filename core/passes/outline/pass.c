#include "braid/dynamic.h"
#include "bridge/cloning.h"
#include "passes/builtin.h"
#include "passes/outline/outline.h"

enum { CALLS, FUNCTIONS };

/* A piece's function, as it was built, and the copy of it that is in the module. */
typedef struct Known {
  ChildEntry entry;   /* the key is its hash */
  struct Known *next; /* with the same hash */
  MlirOperation built, placed;
} Known;

typedef struct Outliner {
  BraidPass *pass;
  uint64_t size;
  bool shares;
  MlirSymbolTable symbols;
  ChildMap known;
  MlirOperation function; /* the giant at hand */
  size_t num_named;       /* after it */
} Outliner;

/* A profile then shows @forward_matmul_3 or @forward_run_7. */
static MlirOperation place(Outliner *outliner, const Piece *piece) {
  MlirStringRef kind = braid__op_name(piece->listing->slots.items[piece->first].op);
  char *name =
      braid__format("%.*s_%s_%zu", BRAID_REF_ARGS(braid_op_symbol(outliner->function)),
                    piece->is_kernel ? strrchr(kind.data, '.') + 1 : "run", outliner->num_named++);
  MlirOperation copy = mlirOperationClone(piece->function);
  mlirOperationSetAttributeByName(
      copy, braid__ref("sym_name"),
      mlirStringAttrGet(braid_pass_context(outliner->pass), braid__ref(name)));
  mlirSymbolTableInsert(outliner->symbols, copy);
  free(name);
  braid_pass_count(outliner->pass, FUNCTIONS, 1);
  return copy;
}

/* Takes the piece's function, and returns the one in the module that is like it. */
static MlirOperation share(Outliner *outliner, const Piece *piece) {
  const void *key = (const void *)(uintptr_t)(piece->hash | 1); // NOLINT(performance-no-int-to-ptr)
  Known *first = (Known *)braid__child_map_find(&outliner->known, key);
  for (const Known *known = first; known && outliner->shares; known = known->next)
    if (braid__ops_are_alike(known->built, piece->function)) {
      mlirOperationDestroy(piece->function);
      return known->placed;
    }
  Known *known = BRAID_NEW(Known);
  *known = (Known){{key}, first ? first->next : NULL, piece->function, place(outliner, piece)};
  if (first)
    first->next = known;
  else
    braid__child_map_insert(&outliner->known, &known->entry);
  return known->placed;
}

static void forget(ChildEntry *entry, void *data) {
  (void)data;
  for (Known *known = (Known *)entry, *next; known; known = next) {
    next = known->next;
    mlirOperationDestroy(known->built);
    free(known);
  }
}

static MlirLogicalResult build(BraidPass *pass, void *piece) {
  (void)pass;
  braid__piece_build(piece);
  return mlirLogicalResultSuccess();
}

/* Takes the pieces, and returns how many became calls. */
static size_t outline_pieces(Outliner *outliner, Pieces pieces) {
  BraidFork *fork = braid_fork_open(outliner->pass);
  BRAID_EACH (piece, pieces)
    braid_spawn_task(fork, build, piece, piece->is_kernel ? 20 : 5 * (piece->end - piece->first));
  bool is_built = mlirLogicalResultIsSuccess(braid_fork_wait(fork));
  if (!is_built) /* the run was cancelled */
    braid_pass_fail(outliner->pass);
  size_t calls = 0;
  BRAID_EACH (piece, pieces)
    if (piece->function.ptr)
      piece->function = share(outliner, piece);
  while (pieces.count > 0) {
    Piece *piece = &pieces.items[--pieces.count];
    if (piece->function.ptr) {
      braid__piece_replace(piece, piece->function);
      calls++;
    }
    free(piece->inputs.items);
    free(piece->outputs.items);
  }
  free(pieces.items);
  braid_pass_count(outliner->pass, CALLS, calls);
  return calls;
}

/* Each round of runs makes the block lighter, so they come to an end. */
static void outline_block(Outliner *outliner, MlirBlock block, bool is_nested) {
  Listing listing = {outliner->function, outliner->symbols, block, .is_nested = is_nested};
  for (bool is_first = true, goes_on = true; goes_on; is_first = false) {
    braid__erase_unused(block);
    braid__listing_fill(&listing);
    Pieces pieces = {0};
    if (is_first)
      braid__choose_kernels(&listing, &pieces);
    else if (listing.weight > outliner->size)
      braid__choose_runs(&listing, outliner->size, &pieces);
    goes_on = outline_pieces(outliner, pieces) > 0 || is_first;
    braid__listing_clear(&listing);
  }
}

static void outline_inside(Outliner *outliner, MlirOperation op) {
  BRAID_EACH_CHILD (child, op)
    if (mlirOperationGetNumRegions(child) > 0 && braid__weight_of(child) > outliner->size &&
        braid__may_outline_inside(child))
      outline_inside(outliner, child);
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++)
    for (MlirBlock block = mlirRegionGetFirstBlock(mlirOperationGetRegion(op, i)); block.ptr;
         block = mlirBlockGetNextInRegion(block))
      outline_block(outliner, block, op.ptr != outliner->function.ptr);
}

/* A call would have to switch Arm's streaming mode, and a GPU's kernel has rules of its own. */
static bool is_ordinary(MlirOperation function) {
  for (intptr_t i = 0; i < mlirOperationGetNumDiscardableAttributes(function); i++) {
    MlirStringRef name = mlirIdentifierStr(mlirOperationGetDiscardableAttribute(function, i).name);
    if (braid__ref_starts_with(name, "arm_") || braid__ref_starts_with(name, "spirv.") ||
        braid__ref_is(name, "gpu.kernel"))
      return false;
  }
  return true;
}

static void run(BraidPass *pass, MlirOperation module, void *data) {
  (void)data;
  Outliner outliner = {pass, (uint64_t)braid_pass_int(pass, "size"),
                       .shares = braid_pass_bool(pass, "share")};
  OpPath giants = {0};
  BRAID_EACH_CHILD (op, module)
    if (braid__ref_is(braid__op_name(op), "func.func") && braid__weight_of(op) > outliner.size &&
        is_ordinary(op))
      BRAID_PUSH(giants, op);
  if (giants.count == 0) {
    braid_pass_preserve_all(pass);
    return;
  }
  outliner.symbols = mlirSymbolTableCreate(module);
  BRAID_EACH (giant, giants) {
    outliner.function = *giant;
    outliner.num_named = 0;
    outline_inside(&outliner, *giant);
  }
  braid__child_map_drain(&outliner.known, forget, NULL);
  mlirSymbolTableDestroy(outliner.symbols);
  free(giants.items);
}

static void initialize(BraidPass *pass, MlirOperation root, void *data) {
  (void)root, (void)data;
  braid__pass_natural(pass, "size");
}

const BraidPassDef braid__outline_pass = {
    .name = "braid-outline",
    .description = "Turn each giant function into many small ones, and keep equal ones once",
    .anchor = "builtin.module",
    .options =
        (const BraidOptionDef[]){
            {.name = "size",
             .type = BRAID_OPTION_INT,
             .description = "A function of up to about this many ops "
                            "is left alone, and pieces are near that size",
             .default_int = 1000},
            {.name = "share",
             .type = BRAID_OPTION_BOOL,
             .description = "Keep equal pieces once; without this each has its own locations",
             .default_int = true},
            {0}},
    .dialects = LIST("func", "llvm", "memref"),
    .optional_dialects = LIST("bufferization"),
    .statistics =
        (const BraidStatisticDef[]){[CALLS] = {"calls", "Pieces that became calls"},
                                    [FUNCTIONS] = {"functions", "Functions made for them"},
                                    {0}},
    .initialize = initialize,
    .run = run,
};
