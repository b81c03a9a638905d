// Listing an op's attributes costs more than most passes spend on the op, but few ops differ in
// them. So each thread keeps a small cache of what it has found, by the digest of what it looked
// at.

#include "bridge/references.h"

#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Dialect/LLVMIR/LLVMTypes.h>
#include <mlir/IR/BuiltinAttributes.h>

#include <atomic>

using namespace mlir;

namespace {

constexpr unsigned NOTHING = 0;

std::atomic<uint64_t> generation;

// An entry is a key whose lowest bits have given way to the answer. Zero is empty.
class Slot {
public:
  explicit Slot(Digest digest)
      : key(braid__digest_add(digest, generation.load(std::memory_order_relaxed))) {}
  explicit Slot(const void *address) : Slot(reinterpret_cast<uintptr_t>(address)) {}

  std::optional<unsigned> get() const {
    uint64_t difference = entry() ^ (key & ~answerBits);
    return difference <= answerBits ? std::optional(unsigned(difference)) : std::nullopt;
  }
  unsigned set(unsigned answer) const {
    entry() = (key & ~answerBits) | answer;
    return answer;
  }

private:
  static constexpr uint64_t answerBits = 15;
  static constexpr unsigned logOfEntries = 13;

  uint64_t &entry() const {
    static thread_local uint64_t *entries; // a plain pointer needs no guard
    if (LLVM_UNLIKELY(!entries))
      entries = allocate();
    return entries[key >> (64 - logOfEntries)];
  }

  LLVM_ATTRIBUTE_NOINLINE static uint64_t *allocate() {
    static thread_local std::vector<uint64_t> entries(size_t{1} << logOfEntries);
    return entries.data();
  }

  Digest key;
};

// An LLVM struct has the trait for good, but takes a body only once.
bool canChange(Type type) {
  auto structure = dyn_cast<LLVM::LLVMStructType>(type);
  return structure ? structure.isOpaque() : type.hasTrait<TypeTrait::IsMutable>();
}

bool canChange(Attribute attribute) {
  return isa<DenseResourceElementsAttr>(attribute) ||
         attribute.hasTrait<AttributeTrait::IsMutable>();
}

// Goes through a graph of attributes and types, which may be deep and may have cycles.
class Search {
public:
  explicit Search(function_ref<void(SymbolRefAttr)> visit = {}) : visit(visit) {}

  template <typename Term> void from(Term root) {
    unsigned before = std::exchange(found, NOTHING);
    add(root);
    while (!waiting.empty()) {
      auto next = waiting.pop_back_val();
      isa<Type>(next) ? open(cast<Type>(next)) : open(cast<Attribute>(next));
    }
    if (found == NOTHING)
      for (const void *term : seen)
        Slot(term).set(NOTHING);
    seen.clear();
    found |= before;
  }

  void from(Operation *op) {
    NamedAttrList inherent;
    if (!op->isRegistered())
      from(op->getPropertiesAsAttribute());
    else if (op->getPropertiesStorageSize() > 0)
      op->getName().populateInherentAttrs(op, inherent);
    for (NamedAttribute attribute : inherent)
      from(attribute.getValue());
    for (NamedAttribute attribute : op->getRawDictionaryAttrs())
      from(attribute.getValue());
    for (Type type : op->getResultTypes())
      from(type);
  }

  unsigned found = NOTHING;

private:
  template <typename Term> void add(Term term) {
    if (term && Slot(term.getAsOpaquePointer()).get() != NOTHING &&
        seen.insert(term.getAsOpaquePointer()).second)
      waiting.push_back(term);
  }

  template <typename Term> void open(Term term) {
    if constexpr (std::is_same_v<Term, Attribute>)
      if (auto reference = dyn_cast<SymbolRefAttr>(term)) {
        found |= REFERS_TO_SYMBOL;
        if (visit)
          visit(reference);
        return;
      }
    if (canChange(term))
      found |= REFERS_TO_MUTABLE;
    term.walkImmediateSubElements([&](Attribute part) { add(part); },
                                  [&](Type part) { add(part); });
  }

  function_ref<void(SymbolRefAttr)> visit;
  SmallVector<PointerUnion<Attribute, Type>> waiting;
  SmallPtrSet<const void *, 16> seen;
};

LLVM_ATTRIBUTE_NOINLINE unsigned search(Type type) {
  Search search;
  search.from(type);
  return search.found;
}

LLVM_ATTRIBUTE_NOINLINE unsigned search(OperationName name) {
  Reach reach = braid__reach_of(wrap(name.getStringRef()));
  return reach == REACH_USUAL    ? NOTHING
         : reach == REACH_BODIES ? REFERS_TO_BODIES
                                 : REFERS_TO_MODULE;
}

LLVM_ATTRIBUTE_NOINLINE unsigned search(Operation *op) {
  Search inside;
  inside.from(op);
  return inside.found | search(op->getName());
}

template <typename Subject> unsigned lookUp(Subject subject, Slot slot) {
  std::optional<unsigned> known = slot.get();
  return known ? *known : slot.set(search(subject));
}

} // namespace

void braid__references_forget(void) { generation.fetch_add(1, std::memory_order_relaxed); }

unsigned braid__op_references(MlirOperation op, Digest terms) {
  return lookUp(unwrap(op), Slot(terms));
}

unsigned braid__type_references(MlirType type) { return lookUp(unwrap(type), Slot(type.ptr)); }

bool braid__op_reads_other_symbols(MlirOperation op) {
  OperationName name = unwrap(op)->getName();
  unsigned reach = lookUp(name, Slot(name.getAsOpaquePointer()));
  if (reach != REFERS_TO_BODIES)
    return reach == REFERS_TO_MODULE;
  auto home = unwrap(op)->getParentOfType<SymbolOpInterface>();
  bool namesOther = false;
  Search([&](SymbolRefAttr reference) {
    namesOther |= !home || reference.getRootReference() != home.getNameAttr();
  }).from(unwrap(op));
  return namesOther;
}

void braid__op_visit_references(MlirOperation op, void (*visit)(Reference, void *), void *data) {
  Search([&](SymbolRefAttr reference) {
    ArrayRef<FlatSymbolRefAttr> nested = reference.getNestedReferences();
    visit({wrap(reference.getRootReference().getValue()),
           wrap(nested.empty() ? StringRef() : nested.front().getValue())},
          data);
  }).from(unwrap(op));
}
