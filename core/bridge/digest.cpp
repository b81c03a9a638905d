#include "bridge/digest.h"

#include "bridge/references.h"

#include <llvm/Support/xxhash.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

using namespace mlir;

namespace {

Digest add(Digest digest, const void *address) {
  return braid__digest_add(digest, reinterpret_cast<uintptr_t>(address));
}

Digest sharedTerms(Operation &op) {
  Digest digest = add(0, op.getName().getAsOpaquePointer());
  digest = add(digest, op.getRawDictionaryAttrs().getAsOpaquePointer());
  for (Value result : op.getResults())
    digest = add(digest, result.getType().getAsOpaquePointer());
  return braid__digest_words(digest, op.getPropertiesStorage().as<const char *>(),
                             op.getPropertiesStorageSize());
}

// The bytes of the properties cover what an op's own hash leaves out, and that hash what the bytes
// point to.
Digest ownTerms(Operation &op, Digest shared) {
  Digest digest = add(add(0, &op), op.getLoc().getAsOpaquePointer());
  digest = braid__digest_add(digest, uint64_t{op.getNumOperands()} << 32 | op.getNumResults());
  for (OpOperand &operand : op.getOpOperands())
    digest = add(digest, operand.get().getAsOpaquePointer());
  for (BlockOperand &successor : op.getBlockOperands())
    digest = add(digest, successor.get());
  if (op.getPropertiesStorageSize() > 0)
    digest = braid__digest_add(digest, op.hashProperties());
  return braid__digest_add(digest, shared);
}

// Finds whether the lists of uses hold any that a walk does not meet, without following them. Each
// use is led to by one link, which is in the value or in the use before it. So the links that the
// walk meets cancel out the uses that it meets, unless there is another.
class UseBalance {
public:
  template <typename Uses> void defined(Uses uses) { toggle(uses.begin().getOperand()); }

  template <typename Use> void used(MutableArrayRef<Use> uses) {
    for (Use &use : uses) {
      toggle(&use);
      toggle(static_cast<Use *>(use.getNextOperandUsingThisValue()));
    }
  }

  bool isEven() const { return sum == 0; }

private:
  void toggle(const void *use) { sum ^= use ? add(0, use) : 0; }

  Digest sum = 0;
};

// How many ops ahead to prefetch. More hide more latency, and evict more of what is still needed.
constexpr size_t lookahead = 24;

// An op's results lie before it, and its properties and operands after.
void prefetch(const char *op) {
  if (!op)
    return;
  for (int offset : {-16, 48, 112, 176})
    __builtin_prefetch(op + offset);
}

struct Walk {
  Trail trail;
  size_t numOps = 0;
  unsigned references = 0;
  UseBalance uses{};

  Contents finish(Digest digest) const {
    return {digest, numOps, (references & REFERS_TO_MUTABLE) != 0,
            (references & (REFERS_TO_BODIES | REFERS_TO_MODULE)) != 0 || !uses.isEven()};
  }

  void follow(Operation &op) {
    size_t index = numOps++;
    if (index < trail.capacity)
      trail.ops[index] = reinterpret_cast<const char *>(&op);
    if (index + lookahead < trail.capacity)
      prefetch(trail.ops[index + lookahead]);
  }

  Digest ofType(Type type) {
    references |= braid__type_references(wrap(type));
    return add(0, type.getAsOpaquePointer());
  }

  Digest ofOwnTerms(Operation &op) {
    Digest shared = sharedTerms(op);
    references |= braid__op_references(wrap(&op), shared);
    return ownTerms(op, shared);
  }

  Digest ofBlock(Block &block) {
    Digest digest = add(0, &block);
    uses.defined(block.getUses());
    for (BlockArgument argument : block.getArguments()) {
      uses.defined(argument.getUses());
      digest = add(add(digest, argument.getAsOpaquePointer()), argument.getOwner());
      digest = add(digest, argument.getLoc().getAsOpaquePointer());
      digest = braid__digest_add(digest, ofType(argument.getType()));
    }
    for (Operation &op : block)
      digest = braid__digest_add(digest, ofOp(op));
    return digest;
  }

  Digest ofOp(Operation &op) {
    follow(op);
    uses.used(op.getOpOperands());
    uses.used(op.getBlockOperands());
    for (Value result : op.getResults())
      uses.defined(result.getUses());
    Digest digest = ofOwnTerms(op);
    for (Region &region : op.getRegions()) {
      digest = add(digest, &region);
      for (Block &block : region)
        digest = braid__digest_add(digest, ofBlock(block));
    }
    return digest;
  }
};

Digest structureOf(Operation &op) {
  Digest digest = add(add(0, &op), op.getRawDictionaryAttrs().getAsOpaquePointer());
  digest = braid__digest_words(digest, op.getPropertiesStorage().as<const char *>(),
                               op.getPropertiesStorageSize());
  Digest links = op.getNumOperands();
  for (OpOperand &operand : op.getOpOperands())
    links = add(links, operand.get().getAsOpaquePointer());
  for (BlockOperand &successor : op.getBlockOperands())
    links = add(links, successor.get());
  for (Value result : op.getResults())
    links = add(links, result.getType().getAsOpaquePointer());
  for (Region &region : op.getRegions())
    for (Block &block : region) {
      links = add(links, &block);
      for (BlockArgument argument : block.getArguments())
        links =
            add(add(links, argument.getAsOpaquePointer()), argument.getType().getAsOpaquePointer());
      for (Operation &inner : block)
        links = braid__digest_add(links, structureOf(inner));
    }
  return braid__digest_add(digest, links);
}

} // namespace

Contents braid__digest_contents(MlirOperation op, Trail trail) {
  Walk walk{trail};
  return walk.finish(walk.ofOp(*unwrap(op)));
}

Contents braid__digest_signature(MlirOperation op) {
  Walk walk{};
  Digest digest = walk.ofOwnTerms(*unwrap(op));
  for (Region &region : unwrap(op)->getRegions()) {
    digest = braid__digest_add(digest, region.empty());
    for (BlockArgument argument : region.getArguments())
      digest = braid__digest_add(digest, walk.ofType(argument.getType()));
  }
  return walk.finish(digest);
}

Digest braid__digest_outline(MlirOperation op) {
  bool isTable = unwrap(op)->hasTrait<OpTrait::SymbolTable>();
  if (!isTable && !braid__op_is_function(op))
    return structureOf(*unwrap(op));
  Digest digest = braid__digest_add(sharedTerms(*unwrap(op)), unwrap(op)->getRegion(0).empty());
  if (isTable)
    for (Operation &child : unwrap(op)->getRegion(0).getOps())
      digest = braid__digest_add(digest, braid__digest_outline(wrap(&child)));
  return digest;
}

Digest braid__digest_structure(MlirOperation op) { return structureOf(*unwrap(op)); }

Digest braid__digest_shared_terms(MlirOperation op) { return sharedTerms(*unwrap(op)); }

uint64_t braid__digest_text(MlirStringRef text) { return llvm::xxh3_64bits(unwrap(text)); }

bool braid__op_is_function(MlirOperation op) { return isa<FunctionOpInterface>(unwrap(op)); }
