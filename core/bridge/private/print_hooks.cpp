// MLIR calls a dialect's printers on whichever thread makes a diagnostic or a dump, and has no hook
// around those calls. But they all go through tables of functions. So each object that has such a
// table gets a copy of it, in which the printers take their turn first. The layout of virtual
// tables is that of the Itanium C++ ABI.

#include "bridge/dialects.h"

#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/OpImplementation.h>

#include <map>
#include <mutex>

using namespace mlir;

namespace {

// Set once, before any hook is replaced.
DialectTest needsLock;
PrintLock hookLock;

struct Turn {
  Turn() = default;
  Turn(const Turn &) = delete;
  Turn &operator=(const Turn &) = delete;
  ~Turn() { hookLock.release(acquired); }
  bool acquired = hookLock.acquire({});
};

// An object points to the first function of its table. In a copy, these lie before that.
using Entry = void *;
constexpr ptrdiff_t originalTable = -3, header = -2;

Entry *&tableOf(const void *object) { return *static_cast<Entry **>(const_cast<void *>(object)); }

// A pointer to a virtual member begins with its offset in the table, perhaps plus one.
template <typename Member> size_t indexOf(Member member) {
  return llvm::bit_cast<std::array<uintptr_t, 2>>(member)[0] / sizeof(Entry);
}

// A dialect prints its unregistered ops with a function that it returns.
using OpPrinter = llvm::unique_function<void(Operation *, OpAsmPrinter &)>;

OpPrinter inTurn(OpPrinter print) {
  if (!print)
    return print;
  return [print = std::move(print)](Operation *op, OpAsmPrinter &printer) mutable {
    Turn turn;
    print(op, printer);
  };
}

template <auto member, typename Result, typename... Arguments>
Result callInTurn(const void *object, Arguments... arguments) {
  auto original = reinterpret_cast<Result (*)(const void *, Arguments...)>(
      static_cast<Entry *>(tableOf(object)[originalTable])[indexOf(member)]);
  Turn turn;
  if constexpr (std::is_same_v<Result, OpPrinter>)
    return inTurn(original(object, arguments...));
  else
    return original(object, arguments...);
}

template <auto member, typename Result, typename Class, typename... Arguments>
Entry replacementOf(Result (Class::*)(Arguments...) const) {
  return reinterpret_cast<Entry>(callInTurn<member, Result, Arguments...>);
}

template <auto member, typename Result, typename Class, typename... Arguments>
Entry replacementOf(Result (Class::*)(Arguments...)) {
  return reinterpret_cast<Entry>(callInTurn<member, Result, Arguments...>);
}

// A derived class may add functions, so the length is unknown. The next table begins with a zero.
__attribute__((no_sanitize("address"))) std::vector<Entry> copyOf(Entry *table) {
  std::vector<Entry> copy = {static_cast<Entry>(table), table[header], table[header + 1]};
  for (Entry function = *table; function; function = *++table)
    copy.push_back(+function);
  return copy;
}

template <auto first, auto... rest> void replaceVirtuals(const void *object) {
  static std::mutex lock;
  static auto &copies = *new std::map<Entry *, std::vector<Entry>>; // objects may outlive `main`
  Entry *&table = tableOf(object);
  if (table[indexOf(first)] == replacementOf<first>(first))
    return;
  std::scoped_lock guard(lock);
  std::vector<Entry> &copy = copies[table];
  if (copy.empty()) {
    copy = copyOf(table);
    copy[indexOf(first) - originalTable] = replacementOf<first>(first);
    ((copy[indexOf(rest) - originalTable] = replacementOf<rest>(rest)), ...);
  }
  table = copy.data() - originalTable;
}

// The hooks that name an op's values and blocks. The originals are kept among its interfaces.
using Names = OpAsmOpInterface::Concept;

struct OriginalNames : Names {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(OriginalNames)
};

Names *originalNamesOf(OperationName op) {
  return static_cast<Names *>(op.getImpl()->getInterfaceMap().lookup(TypeID::get<OriginalNames>()));
}

template <auto hook, typename... Arguments>
void nameInTurn(const Names *names, Operation *op, Arguments... arguments) {
  Turn turn;
  // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only an op that has the originals is here
  (originalNamesOf(op->getName())->*hook)(names, op, arguments...);
}

void replaceNames(OperationName op) {
  Names *names = op.getInterface<OpAsmOpInterface>();
  if (!names || originalNamesOf(op))
    return;
  op.getImpl()->getInterfaceMap().insert(TypeID::get<OriginalNames>(),
                                         new (llvm::safe_malloc(sizeof(Names))) Names(*names));
  names->getAsmResultNames = nameInTurn<&Names::getAsmResultNames>;
  names->getAsmBlockArgumentNames = nameInTurn<&Names::getAsmBlockArgumentNames>;
  names->getAsmBlockNames = nameInTurn<&Names::getAsmBlockNames>;
}

template <typename Term>
constexpr OpAsmAliasResult (OpAsmDialectInterface::*getAlias)(Term, raw_ostream &) const =
    &OpAsmDialectInterface::getAlias;

void replacePrintHooks(Dialect *dialect) {
  if (!needsLock(wrap(dialect->getNamespace()), nullptr))
    return;
  replaceVirtuals<&Dialect::printType, &Dialect::printAttribute, &Dialect::getOperationPrinter>(
      dialect);
  if (auto *hooks = dialect->getRegisteredInterface<OpAsmDialectInterface>())
    replaceVirtuals<getAlias<Type>, getAlias<Attribute>, &OpAsmDialectInterface::buildResources>(
        hooks);
  for (OperationName op : dialect->getContext()->getRegisteredOperations())
    if (op.getDialect() == dialect) {
      replaceVirtuals<&OperationName::InterfaceConcept::printAssembly>(op.getImpl());
      replaceNames(op);
    }
}

// An extension that asks for no dialect is applied to each.
struct PrintInTurns : DialectExtensionBase {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PrintInTurns)
  PrintInTurns() : DialectExtensionBase({}) {}
  void apply(MLIRContext *, MutableArrayRef<Dialect *> dialects) const override {
    llvm::for_each(dialects, replacePrintHooks);
  }
  std::unique_ptr<DialectExtensionBase> clone() const override {
    return std::make_unique<PrintInTurns>();
  }
};

} // namespace

void braid__context_lock_print_hooks(MlirContext context, DialectTest test, PrintLock lock) {
  static std::once_flag once;
  std::call_once(once, [&] { std::tie(needsLock, hookLock) = std::pair(test, lock); });
  DialectRegistry registry;
  registry.addExtensions<PrintInTurns>();
  unwrap(context)->appendDialectRegistry(registry);
  // A dialect may have gained ops, or been declared anew, since it was loaded.
  llvm::for_each(unwrap(context)->getLoadedDialects(), replacePrintHooks);
}
