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

// Cheaper than adding to zero, and enough for a first word.
Digest start(const void *address) {
  return reinterpret_cast<uintptr_t>(address) * 0xD6E8FEB86659FD93u;
}

Digest termsOf(Operation &op, bool isLikeMlir) {
  Digest digest = add(isLikeMlir ? 0 : start(op.getName().getAsOpaquePointer()),
                      op.getRawDictionaryAttrs().getAsOpaquePointer());
  for (Value result : op.getResults())
    digest = add(digest, result.getType().getAsOpaquePointer());
  if (isLikeMlir)
    return digest;
  // The bytes cover what an op's own hash of its properties leaves out.
  return braid__digest_words(digest, op.getPropertiesStorage().as<const char *>(),
                             op.getPropertiesStorageSize());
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

template <unsigned parts> struct Walk {
  static constexpr bool isLikeMlir = parts & DIGEST_LIKE_MLIR,
                        hasAllDetails = (parts & DIGEST_DETAILS) && !isLikeMlir;

  DigestScan *scan;
  UseBalance uses{};

  bool isScanning() const { return hasAllDetails && scan; }

  void scanOp(Operation &op, Digest terms) {
    size_t index = scan->num_ops++;
    if (index < scan->num_addresses)
      scan->addresses[index] = reinterpret_cast<const char *>(&op);
    if (index + lookahead < scan->num_addresses)
      prefetch(scan->addresses[index + lookahead]);
    uses.used(op.getOpOperands());
    uses.used(op.getBlockOperands());
    for (Value result : op.getResults())
      uses.defined(result.getUses());
    scan->references |= scan->op_references(wrap(&op), terms);
  }

  Digest addBlock(Digest digest, Block &block) {
    if (isScanning())
      uses.defined(block.getUses());
    for (BlockArgument argument : block.getArguments()) {
      if (isScanning()) {
        uses.defined(argument.getUses());
        scan->references |= scan->type_references(wrap(argument.getType()));
      }
      if (!isLikeMlir)
        digest = add(digest, argument.getType().getAsOpaquePointer());
      if (parts & DIGEST_NESTED)
        digest = add(digest, argument.getAsOpaquePointer());
      if ((parts & DIGEST_NESTED) && hasAllDetails)
        digest = add(add(digest, argument.getOwner()), argument.getLoc().getAsOpaquePointer());
    }
    if (!(parts & DIGEST_NESTED))
      return add(digest, nullptr);
    if (!isLikeMlir && !block.empty())
      digest = add(digest, &block.front());
    return add(digest, &block);
  }

  // Inline, so that only an op with regions costs a call.
  LLVM_ATTRIBUTE_ALWAYS_INLINE Digest sum(Operation &op) {
    Digest terms = termsOf(op, isLikeMlir), digest = start(&op) + op.getNumOperands();
    if (isScanning())
      scanOp(op, terms);
    for (OpOperand &operand : op.getOpOperands())
      digest = add(digest, operand.get().getAsOpaquePointer());
    for (BlockOperand &successor : op.getBlockOperands())
      digest = add(digest, successor.get());
    if (parts & DIGEST_DETAILS)
      digest = add(digest, op.getLoc().getAsOpaquePointer());
    if ((parts & DIGEST_DETAILS) && op.getPropertiesStorageSize() > 0)
      digest = braid__digest_add(digest, op.hashProperties());
    return op.getNumRegions() ? sumWithRegions(op, digest, terms)
                              : braid__digest_add(digest, terms);
  }

  // An op's term says which ops lie in it, and in what order.
  Digest sumWithRegions(Operation &op, Digest digest, Digest terms) {
    Digest nested = 0;
    for (Region &region : op.getRegions()) {
      if (!isLikeMlir)
        digest = add(digest, &region);
      for (Block &block : region) {
        digest = addBlock(digest, block);
        if (!(parts & DIGEST_NESTED))
          break;
        for (Operation &inner : block) {
          terms = add(terms, &inner);
          nested += sum(inner);
        }
      }
    }
    return nested + braid__digest_add(digest, terms);
  }

  static Digest run(Operation &op, DigestScan *scan) {
    Walk walk{scan};
    Digest digest = walk.sum(op);
    if (walk.isScanning())
      scan->has_stray_uses = !walk.uses.isEven();
    return digest;
  }
};

} // namespace

Digest braid__digest(MlirOperation op, unsigned parts, DigestScan *scan) {
  static constexpr std::array walks{Walk<0>::run, Walk<DIGEST_NESTED>::run,
                                    Walk<DIGEST_DETAILS>::run, Walk<DIGEST_ALL>::run,
                                    Walk<DIGEST_ALL | DIGEST_LIKE_MLIR>::run};
  return walks[parts](*unwrap(op), scan);
}

Digest braid__digest_terms(MlirOperation op) { return termsOf(*unwrap(op), false); }

uint64_t braid__digest_text(MlirStringRef text) { return llvm::xxh3_64bits(unwrap(text)); }

bool braid__op_is_function(MlirOperation op) { return isa<FunctionOpInterface>(unwrap(op)); }
