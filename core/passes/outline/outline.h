/* braid-outline turns a giant function into many small ones, called pieces.
 *
 * It works on one block at a time, in rounds. The first round makes a piece of each kernel: a loop
 * nest, or an op that stands for one. Each later round makes pieces of runs of what is left, which
 * is mostly calls. Pieces that are equal but for their locations are kept once.
 *
 * No piece returns a buffer. So no later pass can take a result for a buffer of its own, and a
 * buffer can be passed as one pointer.
 *
 *   ops.c      which ops may move, and how much code each will be
 *   runs.c     where a round cuts its block
 *   piece.c    making a piece's function, and putting a call in the place of its ops
 *   buffers.c  how a piece takes its buffers
 *   pass.c     the rounds, and the sharing */
#ifndef BRAID_PASSES_OUTLINE_OUTLINE_H
#define BRAID_PASSES_OUTLINE_OUTLINE_H

#include "analysis/child_map.h"
#include "common.h"

#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/BuiltinTypes.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef enum OpKind {
  OP_MOVES,
  OP_ALLOCATES, /* a buffer on the heap: it moves if all of its users move with it */
  OP_ON_STACK,  /* an allocation, which stays, though the ops around it may move */
  OP_COPIED,    /* a view or a small constant: each piece that needs it has its own */
  OP_WEIGHTS,   /* a global or a large constant: an argument of a piece that is shared */
  OP_PINNED,    /* nothing moves past it */
} OpKind;

/* An op of the block. Weights are a rough count of the instructions that ops become. */
typedef struct Slot {
  ChildEntry entry; /* the key is the op */
  MlirOperation op;
  OpKind kind;
  uint64_t weight;
  bool is_kernel;
  size_t last_use; /* the slot of its last user, or of a user of a view of it */
  bool stays;      /* though it is in a piece's range; that piece's task writes it */
} Slot;

/* A block of a giant function, as it is when a round begins. */
typedef struct Listing {
  MlirOperation function;
  MlirSymbolTable symbols; /* of its module */
  MlirBlock block;
  bool is_nested; /* in an op of the function */
  BRAID_ARRAY(Slot) slots;
  ChildMap by_op;
  uint64_t weight;
} Listing;

typedef BRAID_ARRAY(MlirValue) Values;

typedef struct Piece {
  Listing *listing;
  size_t first, end; /* the range of slots */
  bool is_kernel;
  bool has_weights; /* it is like no other, so it may as well have them inside */

  /* From braid__piece_build. */
  MlirOperation function; /* null if the ops must stay, or if a call would be no smaller */
  Values inputs, outputs;
  bool is_bare; /* it takes each buffer as a pointer, and whatever is dynamic about its layout */
  uint64_t hash;
} Piece;

typedef BRAID_ARRAY(Piece) Pieces;

static inline MlirOperation braid__definer_of(MlirValue value) {
  return mlirValueIsAOpResult(value) ? mlirOpResultGetOwner(value) : (MlirOperation){NULL};
}

static inline bool braid__is_buffer(MlirType type) {
  return mlirTypeIsAMemRef(type) || mlirTypeIsAUnrankedMemRef(type);
}

static inline bool braid__is_builtin(MlirType type) {
  return braid__ref_is(mlirDialectGetNamespace(mlirTypeGetDialect(type)), "builtin");
}

static inline MlirNamedAttribute braid__named(const char *name, MlirAttribute value) {
  return mlirNamedAttributeGet(mlirIdentifierGet(mlirAttributeGetContext(value), braid__ref(name)),
                               value);
}

/* ops.c */

/* Whether some operand or some result of the op has such a type. */
bool braid__has_operand(MlirOperation op, bool (*has)(MlirType));
bool braid__has_result(MlirOperation op, bool (*has)(MlirType));

/* Whether the op is of one of these kinds. Any thread may ask. */
bool braid__is_copied(MlirOperation op);
bool braid__is_weights(MlirOperation op);

uint64_t braid__weight_of(MlirOperation op);
uint64_t braid__weight_of_passing(MlirType type);

/* Whether the op holds kernels, and means the same with calls in their place. */
bool braid__may_outline_inside(MlirOperation op);

/* Erases the block's views and constants that have no users. */
void braid__erase_unused(MlirBlock block);

/* Fills in a listing that has its first four fields, and empties it again. */
void braid__listing_fill(Listing *listing);
void braid__listing_clear(Listing *listing);

/* The slot of the op that defines the value, or null. Any thread may ask. */
Slot *braid__slot_defining(Listing *listing, MlirValue value);

/* runs.c. Each adds pieces in the block's order. */

void braid__choose_kernels(Listing *listing, Pieces *pieces);
void braid__choose_runs(Listing *listing, uint64_t size, Pieces *pieces);

/* piece.c */

/* Only reads the module, so a round's pieces may be built at once. The function has no parent, nor
 * yet a name of its own. */
void braid__piece_build(Piece *piece);

/* Calls `callee` in place of the piece's ops. A round's pieces must come last first. */
void braid__piece_replace(const Piece *piece, MlirOperation callee);

/* buffers.c */

/* Decides how the piece takes its buffers, and changes its body's arguments to match. Returns the
 * attributes of those, as an array. */
MlirAttribute braid__buffers_receive(Piece *piece, MlirBlock body);

/* Adds the operands that stand for an input, making any ops for them in front of `place`. */
void braid__buffers_pass(const Piece *piece, MlirValue input, MlirOperation place,
                         Values *operands);

#endif
