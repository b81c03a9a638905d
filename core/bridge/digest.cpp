#include "bridge/digest.h"

#include <mlir/CAPI/IR.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

using namespace mlir;

namespace {

Digest add(Digest digest, const void *address) {
  return braid__digest_add(digest, reinterpret_cast<uintptr_t>(address));
}

// A new use goes to the head of its list, so this sees one by an op that is in no block.
Digest addDefinition(Digest digest, Value value) {
  return add(add(digest, value.getType().getAsOpaquePointer()), value.use_begin().getOperand());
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

struct Walk {
  Contents contents{};
  OperationName blockAddress;

  Digest ofBlock(Block &block) {
    Digest digest = add(add(0, &block), block.use_begin().getOperand());
    for (BlockArgument argument : block.getArguments()) {
      digest = add(add(digest, argument.getAsOpaquePointer()), argument.getOwner());
      digest = addDefinition(add(digest, argument.getLoc().getAsOpaquePointer()), argument);
    }
    for (Operation &op : block)
      digest = braid__digest_add(digest, ofOp(op));
    return digest;
  }

  Digest ofOp(Operation &op) {
    contents.num_ops++;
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

Contents braid__digest_contents(MlirOperation op) {
  std::optional<RegisteredOperationName> name =
      RegisteredOperationName::lookup("llvm.blockaddress", unwrap(op)->getContext());
  Walk walk{{}, name ? OperationName(*name) : OperationName::getFromOpaquePointer(nullptr)};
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

bool braid__op_is_function(MlirOperation op) { return isa<FunctionOpInterface>(unwrap(op)); }
