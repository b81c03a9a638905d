// A C pass as MLIR sees it: a name and options, so that it parses, prints and nests like any other.

#include "bridge/stand_in.h"

#include "braid/threading.hpp"

#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Pass.h>
#include <mlir/Pass/Pass.h>

using namespace mlir;

namespace {

StringRef orEmpty(const char *text) { return text ? text : ""; }

// A registry takes dialects by type; a C pass has only their names.
struct LoadByName : DialectExtensionBase {
  explicit LoadByName(const char *const *names) : DialectExtensionBase({}), names(names) {}

  void apply(MLIRContext *context, MutableArrayRef<Dialect *>) const override {
    for (const char *const *name = names; *name; name++)
      context->getOrLoadDialect(*name);
  }
  std::unique_ptr<DialectExtensionBase> clone() const override {
    return std::make_unique<LoadByName>(names);
  }

  const char *const *names;
};

class StandIn : public Pass {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StandIn)

  StandIn(const BraidPassDef &def, const StandInHost *host)
      : Pass(TypeID::get<StandIn>(),
             def.anchor ? std::optional<StringRef>(def.anchor) : std::nullopt),
        def(def), host(host) {
    for (const BraidOptionDef *option = def.options; option && option->name; option++)
      addOption(*option);
  }

  StringRef getName() const override { return def.title ? def.title : def.name; }
  StringRef getArgument() const override { return def.name; }
  StringRef getDescription() const override { return orEmpty(def.description); }

  void getDependentDialects(DialectRegistry &registry) const override {
    braid::declare(registry, def.threading);
    for (const char *const *names : {def.dialects, def.optional_dialects})
      if (names)
        registry.addExtension(TypeID::getFromOpaquePointer(names),
                              std::make_unique<LoadByName>(names));
    for (const Option<std::string> *text : pipelines) {
      OpPassManager pipeline(OpPassManager::Nesting::Implicit);
      if (succeeded(parsePassPipeline(text->getValue(), pipeline, llvm::nulls())))
        pipeline.getDependentDialects(registry);
    }
  }

  const BraidPassDef def;

protected:
  using Pass::canScheduleOn;
  bool canScheduleOn(RegisteredOperationName name) const override {
    return !def.anchor || name.getStringRef() == def.anchor;
  }
  std::unique_ptr<Pass> clonePass() const override {
    auto clone = std::make_unique<StandIn>(def, host);
    clone->hosting = hosting;
    return clone;
  }
  LogicalResult initialize(MLIRContext *context) override {
    hosting.reset(host->begin(wrap(static_cast<Pass *>(this)), wrap(context)), host->end);
    return success();
  }
  void runOnOperation() override {
    if (!host->run(hosting.get(), wrap(static_cast<Pass *>(this)), wrap(getOperation())))
      signalPassFailure();
  }

private:
  template <typename T, typename... Modifiers>
  T *add(const BraidOptionDef &option, Modifiers &&...modifiers) {
    auto *made = new T(*this, option.name, llvm::cl::desc(orEmpty(option.description)),
                       std::forward<Modifiers>(modifiers)...);
    options.emplace_back(made);
    return made;
  }

  void addOption(const BraidOptionDef &option) {
    std::string text = orEmpty(option.default_string).str();
    switch (option.type) {
    case BRAID_OPTION_BOOL:
      add<Option<bool>>(option, llvm::cl::init(option.default_int != 0));
      break;
    case BRAID_OPTION_INT:
      add<Option<int64_t>>(option, llvm::cl::init(option.default_int));
      break;
    case BRAID_OPTION_DOUBLE:
      add<Option<double>>(option, llvm::cl::init(option.default_double));
      break;
    case BRAID_OPTION_STRING:
      add<Option<std::string>>(option, llvm::cl::init(text));
      break;
    case BRAID_OPTION_LIST:
      add<ListOption<std::string>>(option);
      break;
    case BRAID_OPTION_PIPELINE:
      pipelines.push_back(add<Option<std::string>>(option, llvm::cl::init(text)));
      break;
    }
  }

  const StandInHost *host;
  std::shared_ptr<void> hosting;
  std::vector<std::unique_ptr<llvm::cl::Option>> options;
  std::vector<const Option<std::string> *> pipelines;
};

} // namespace

MlirPass braid__stand_in_create(const BraidPassDef *def, const StandInHost *host) {
  return wrap(static_cast<Pass *>(new StandIn(*def, host)));
}

void braid__stand_in_register(const BraidPassDef *def, const StandInHost *host) {
  registerPass([=] { return std::make_unique<StandIn>(*def, host); });
}

const BraidPassDef *braid__stand_in_def(MlirPass pass) {
  if (unwrap(pass)->getTypeID() != TypeID::get<StandIn>())
    return nullptr;
  return &static_cast<StandIn *>(unwrap(pass))->def;
}
