#include "bridge/references.h"

#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Dialect/LLVMIR/LLVMAttrs.h>
#include <mlir/Dialect/LLVMIR/LLVMTypes.h>
#include <mlir/IR/BuiltinAttributes.h>

using namespace mlir;

namespace {

constexpr unsigned NOTHING = 0;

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
    return canChange(type) ? unsigned{REFERS_TO_MUTABLE} : NOTHING;
  if (isa<SymbolRefAttr>(cast<Attribute>(term)))
    return REFERS_TO_SYMBOL;
  return canChange(cast<Attribute>(term)) ? unsigned{REFERS_TO_MUTABLE} : NOTHING;
}

DenseMap<Term, unsigned> &answersOfThread(uint64_t generation) {
  static thread_local std::pair<uint64_t, DenseMap<Term, unsigned>> kept;
  if (kept.first != generation)
    kept = {generation, DenseMap<Term, unsigned>()};
  return kept.second;
}

// The graph may be deep and may have cycles. So its new part is listed first, and then each answer
// is handed back to the terms that hold it.
unsigned search(Term root, uint64_t generation) {
  if (isPlain(root))
    return NOTHING;
  DenseMap<Term, unsigned> &answers = answersOfThread(generation);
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

} // namespace

unsigned braid__search_op(MlirOperation op, uint64_t generation) {
  unsigned answer = NOTHING;
  eachTerm(unwrap(op), [&](Term term) { answer |= search(term, generation); });
  return answer;
}

unsigned braid__search_type(MlirType type, uint64_t generation) {
  return search(unwrap(type), generation);
}

void braid__search_symbols(MlirOperation op, uint64_t generation, ReferenceFn visit, void *data) {
  SmallVector<Term> waiting;
  llvm::SmallDenseSet<Term> seen;
  auto add = [&](Term term) {
    if ((search(term, generation) & REFERS_TO_SYMBOL) && seen.insert(term).second)
      waiting.push_back(term);
  };
  for (eachTerm(unwrap(op), add); !waiting.empty();) {
    Term term = waiting.pop_back_val();
    if (auto reference = dyn_cast_if_present<SymbolRefAttr>(dyn_cast<Attribute>(term))) {
      ArrayRef<FlatSymbolRefAttr> nested = reference.getNestedReferences();
      visit({wrap(reference.getRootReference().getValue()),
             wrap(nested.empty() ? StringRef() : nested.front().getValue())},
            data);
    }
    eachPart(term, add);
  }
}
