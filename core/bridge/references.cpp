// Listing an op's attributes costs more than most passes spend on the op, but few ops differ in
// them. So each thread keeps a small cache of answers, by the digest of what it looked at. Behind
// that it remembers every attribute and type that it has searched, so that it searches none twice.

#include "bridge/references.h"

#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Dialect/LLVMIR/LLVMAttrs.h>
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
  static constexpr unsigned logOfEntries = 14;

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

using Term = PointerUnion<Attribute, Type>;

// These hold nothing that is sought here. They are the most numerous, and debug info is by far the
// largest graph in a module.
bool isPlain(Term term) {
  auto attribute = dyn_cast<Attribute>(term);
  return attribute && isa<StringAttr, IntegerAttr, FloatAttr, DenseArrayAttr,
                          DenseIntOrFPElementsAttr, LLVM::DINodeAttr>(attribute);
}

void eachPart(Term term, function_ref<void(Term)> visitAny) {
  auto visit = [&](Term part) {
    if (!isPlain(part))
      visitAny(part);
  };
  if (auto type = dyn_cast<Type>(term))
    type.walkImmediateSubElements(visit, visit);
  else if (!isa<SymbolRefAttr>(cast<Attribute>(term)))
    cast<Attribute>(term).walkImmediateSubElements(visit, visit);
}

void eachTerm(Operation *op, function_ref<void(Term)> visit) {
  NamedAttrList inherent;
  if (op->isRegistered() && op->getPropertiesStorageSize() > 0)
    op->getName().populateInherentAttrs(op, inherent);
  else if (Attribute properties = op->getPropertiesAsAttribute())
    visit(properties);
  for (NamedAttribute attribute : inherent)
    visit(attribute.getValue());
  for (NamedAttribute attribute : op->getRawDictionaryAttrs())
    visit(attribute.getValue());
  for (Type type : op->getResultTypes())
    visit(type);
}

unsigned ownAnswer(Term term) {
  if (auto type = dyn_cast<Type>(term))
    return canChange(type) ? REFERS_TO_MUTABLE : NOTHING;
  if (isa<SymbolRefAttr>(cast<Attribute>(term)))
    return REFERS_TO_SYMBOL;
  return canChange(cast<Attribute>(term)) ? REFERS_TO_MUTABLE : NOTHING;
}

DenseMap<Term, unsigned> &answersOfThread() {
  static thread_local std::pair<uint64_t, DenseMap<Term, unsigned>> kept;
  if (uint64_t now = generation.load(std::memory_order_relaxed); kept.first != now)
    kept = {now, DenseMap<Term, unsigned>()};
  return kept.second;
}

// The graph may be deep and may have cycles. So its new part is listed first, and then each answer
// is handed back to the terms that hold it.
LLVM_ATTRIBUTE_NOINLINE unsigned search(Term root) {
  if (isPlain(root))
    return NOTHING;
  DenseMap<Term, unsigned> &answers = answersOfThread();
  if (auto [known, isNew] = answers.try_emplace(root, ownAnswer(root)); !isNew)
    return known->second;
  llvm::SmallDenseMap<Term, SmallVector<Term, 1>> holders;
  for (SmallVector<Term> waiting{root}; !waiting.empty();) {
    Term holder = waiting.pop_back_val();
    eachPart(holder, [&](Term part) {
      if (answers.try_emplace(part, ownAnswer(part)).second)
        waiting.push_back(part);
      holders[part].push_back(holder);
    });
  }
  for (auto news = llvm::to_vector(llvm::make_first_range(holders)); !news.empty();) {
    Term part = news.pop_back_val();
    unsigned answer = answers.lookup(part);
    for (Term holder : answer ? holders.lookup(part) : SmallVector<Term, 1>())
      if (unsigned &held = answers[holder]; (held | answer) != held) {
        held |= answer;
        news.push_back(holder);
      }
  }
  return answers.lookup(root);
}

void eachReference(Operation *op, function_ref<void(SymbolRefAttr)> visit) {
  SmallVector<Term> waiting;
  llvm::SmallDenseSet<Term> seen;
  auto add = [&](Term term) {
    if ((search(term) & REFERS_TO_SYMBOL) && seen.insert(term).second)
      waiting.push_back(term);
  };
  for (eachTerm(op, add); !waiting.empty();) {
    Term term = waiting.pop_back_val();
    if (auto reference = dyn_cast_if_present<SymbolRefAttr>(dyn_cast<Attribute>(term)))
      visit(reference);
    eachPart(term, add);
  }
}

LLVM_ATTRIBUTE_NOINLINE unsigned search(OperationName name) {
  Reach reach = braid__reach_of(wrap(name.getStringRef()));
  return reach == REACH_USUAL    ? NOTHING
         : reach == REACH_BODIES ? REFERS_TO_BODIES
                                 : REFERS_TO_MODULE;
}

LLVM_ATTRIBUTE_NOINLINE unsigned search(Operation *op) {
  unsigned answer = search(op->getName());
  eachTerm(op, [&](Term term) { answer |= search(term); });
  return answer;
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

unsigned braid__type_references(MlirType type) {
  return lookUp(Term(unwrap(type)), Slot(type.ptr));
}

bool braid__op_reads_other_symbols(MlirOperation op) {
  OperationName name = unwrap(op)->getName();
  unsigned reach = lookUp(name, Slot(name.getAsOpaquePointer()));
  if (reach != REFERS_TO_BODIES)
    return reach == REFERS_TO_MODULE;
  auto home = unwrap(op)->getParentOfType<SymbolOpInterface>();
  bool namesOther = false;
  eachReference(unwrap(op), [&](SymbolRefAttr reference) {
    namesOther |= !home || reference.getRootReference() != home.getNameAttr();
  });
  return namesOther;
}

void braid__op_visit_references(MlirOperation op, void (*visit)(Reference, void *), void *data) {
  eachReference(unwrap(op), [&](SymbolRefAttr reference) {
    ArrayRef<FlatSymbolRefAttr> nested = reference.getNestedReferences();
    visit({wrap(reference.getRootReference().getValue()),
           wrap(nested.empty() ? StringRef() : nested.front().getValue())},
          data);
  });
}
