#include "bridge/digest.h"

#include <llvm/Support/xxhash.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

using namespace mlir;

namespace {

Digest add(Digest digest, const void *address) {
  return braid__digest_add(digest, reinterpret_cast<uintptr_t>(address));
}

// Users are hashed where they are. This is for one that is in no block: verifiers ask whether there
// are none, one or more, and walking each list would double the cost.
Digest addDefinition(Digest digest, Value value) {
  digest = add(digest, value.getType().getAsOpaquePointer());
  return braid__digest_add(digest, value.use_empty() ? 0 : 2 - value.hasOneUse());
}

// The bytes cover what an op's own hash leaves out, and that hash what the bytes point to.
Digest addProperties(Digest digest, Operation &op) {
  size_t size = op.getPropertiesStorageSize();
  if (size == 0)
    return digest;
  const char *bytes = op.getPropertiesStorage().as<const char *>();
  for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, bytes + at, sizeof word);
    digest = braid__digest_add(digest, word);
  }
  return braid__digest_add(digest, op.hashProperties());
}

Digest ownTerms(Operation &op) {
  Digest digest = add(add(0, &op), op.getName().getAsOpaquePointer());
  digest = add(digest, op.getLoc().getAsOpaquePointer());
  digest = add(digest, op.getRawDictionaryAttrs().getAsOpaquePointer());
  digest = braid__digest_add(digest, uint64_t{op.getNumOperands()} << 32 | op.getNumResults());
  for (OpOperand &operand : op.getOpOperands())
    digest = add(digest, operand.get().getAsOpaquePointer());
  for (Value result : op.getResults())
    digest = addDefinition(digest, result);
  for (BlockOperand &successor : op.getBlockOperands())
    digest = add(digest, successor.get());
  return addProperties(digest, op);
}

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
  Contents contents{};
  OperationName blockAddress;
  Trail trail;

  void follow(Operation &op) {
    size_t index = contents.num_ops++;
    if (index < trail.capacity)
      trail.ops[index] = reinterpret_cast<const char *>(&op);
    if (index + lookahead < trail.capacity)
      prefetch(trail.ops[index + lookahead]);
  }

  Digest ofBlock(Block &block) {
    Digest digest = braid__digest_add(add(0, &block), llvm::range_size(block.getUses()));
    for (BlockArgument argument : block.getArguments()) {
      digest = add(add(digest, argument.getAsOpaquePointer()), argument.getOwner());
      digest = addDefinition(add(digest, argument.getLoc().getAsOpaquePointer()), argument);
    }
    for (Operation &op : block)
      digest = braid__digest_add(digest, ofOp(op));
    return digest;
  }

  Digest ofOp(Operation &op) {
    follow(op);
    contents.has_block_address |= op.getName() == blockAddress;
    Digest digest = ownTerms(op);
    for (Region &region : op.getRegions()) {
      digest = add(digest, &region);
      for (Block &block : region)
        digest = braid__digest_add(digest, ofBlock(block));
    }
    return digest;
  }
};

} // namespace

Contents braid__digest_contents(MlirOperation op, Trail trail) {
  std::optional<RegisteredOperationName> name =
      RegisteredOperationName::lookup("llvm.blockaddress", unwrap(op)->getContext());
  Walk walk{{}, name ? OperationName(*name) : OperationName::getFromOpaquePointer(nullptr), trail};
  walk.contents.digest = walk.ofOp(*unwrap(op));
  return walk.contents;
}

Digest braid__digest_own_terms(MlirOperation op) { return ownTerms(*unwrap(op)); }

Digest braid__digest_signature(MlirOperation op) {
  Digest digest = ownTerms(*unwrap(op));
  for (Region &region : unwrap(op)->getRegions()) {
    digest = braid__digest_add(digest, region.empty());
    for (BlockArgument argument : region.getArguments())
      digest = add(digest, argument.getType().getAsOpaquePointer());
  }
  return digest;
}

uint64_t braid__digest_text(MlirStringRef text) { return llvm::xxh3_64bits(unwrap(text)); }

bool braid__op_is_function(MlirOperation op) { return isa<FunctionOpInterface>(unwrap(op)); }
