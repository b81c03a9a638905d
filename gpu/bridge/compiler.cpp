#include "bridge/compiler.h"

#include "release_gpu.h"

#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Dialect/GPU/IR/GPUDialect.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/Target/LLVM/NVVM/Utils.h>
#include <mlir/Target/LLVM/ROCDL/Utils.h>

using namespace mlir;

struct Compiler {
  virtual ~Compiler() = default;
  virtual bool link(llvm::Module &code) = 0;
  virtual bool optimize(llvm::Module &code) = 0;
  virtual std::optional<SmallString<0>> generate(llvm::Module &code) = 0;
};

namespace {

using Libraries = SmallVector<std::unique_ptr<llvm::Module>>;

// A serializer of no vendor's, which links just the files that it is given.
struct PlainSerializer : LLVM::ModuleToObject {
  PlainSerializer(Operation &op, const BraidGpuTarget &target, const gpu::TargetOptions &options)
      : ModuleToObject(op, unwrap(target.triple), unwrap(target.chip), unwrap(target.features),
                       target.opt_level),
        files(options.getLibrariesToLink()) {}

  std::optional<Libraries> loadBitcodeFiles(llvm::Module &code) override {
    Libraries libraries;
    if (failed(loadBitcodeFilesFromList(code.getContext(), files, libraries)))
      return std::nullopt;
    return libraries;
  }

  SmallVector<Attribute> files;
};

// Reaches the steps, which are protected members of a serializer.
template <typename Serializer> struct Steps final : Compiler, Serializer {
  template <typename Target>
  Steps(Operation &op, Target given, const BraidGpuTarget &wanted,
        const gpu::TargetOptions &options)
      : Serializer(op, given, options) {
    this->triple = unwrap(wanted.triple);
    this->chip = unwrap(wanted.chip);
    this->features = unwrap(wanted.features);
    this->optLevel = wanted.opt_level;
  }

  bool link(llvm::Module &code) override {
    this->setDataLayoutAndTriple(code);
    this->handleModulePreLink(code);
    std::optional<Libraries> libraries = this->loadBitcodeFiles(code);
    if (!libraries || (!libraries->empty() && failed(this->linkFiles(code, std::move(*libraries)))))
      return false;
    this->handleModulePostLink(code);
    return true;
  }

  bool optimize(llvm::Module &code) override {
    return succeeded(this->optimizeModule(code, this->optLevel));
  }

  std::optional<SmallString<0>> generate(llvm::Module &code) override {
    llvm::TargetMachine *machine = this->getOrCreateTargetMachine().value_or(nullptr);
    if (!machine)
      return std::nullopt;
    return braid::release::generateAssembly(code, *machine, this->module);
  }
};

gpu::TargetOptions convert(MLIRContext *context, const BraidGpuOptions *options,
                           function_ref<SymbolTable *()> symbols = {}) {
  using Format = gpu::CompilationTarget;
  constexpr Format formats[] = {Format::Offload, Format::Assembly, Format::Binary, Format::Fatbin};
  SmallVector<Attribute> libraries;
  for (const char *const *path = options->libraries; *path; path++)
    libraries.push_back(StringAttr::get(context, *path));
  return {options->toolkit,         libraries, options->tool_arguments, options->section,
          formats[options->format], symbols};
}

template <typename Target> BraidGpuTarget describe(Target target) {
  return {wrap(Attribute(target)), wrap(target.getTriple()),
          wrap(target.getChip()),  wrap(target.getFeatures()),
          target.getO(),           wrap(Attribute(target.getFlags()))};
}

// A use that is set again moves to the front of its list.
template <typename Uses, typename Find> void copyUseOrder(Uses uses, Find findCopy) {
  auto ordered = llvm::to_vector(llvm::make_pointer_range(uses));
  for (auto *use : llvm::reverse(ordered)) {
    auto &copy = findCopy(*use);
    copy.set(copy.get());
  }
}

MlirStringRef bytes(ArrayRef<char> data) { return {data.data(), data.size()}; }

} // namespace

TargetKind braid__target_kind(MlirAttribute attribute) {
  if (isa<NVVM::NVVMTargetAttr>(unwrap(attribute)))
    return TARGET_NVVM;
  if (isa<ROCDL::ROCDLTargetAttr>(unwrap(attribute)))
    return TARGET_ROCDL;
  return TARGET_OTHER;
}

void braid__target_describe(BraidGpuTarget *target) {
  if (auto nvvm = dyn_cast<NVVM::NVVMTargetAttr>(unwrap(target->attribute)))
    *target = describe(nvvm);
  else if (auto rocdl = dyn_cast<ROCDL::ROCDLTargetAttr>(unwrap(target->attribute)))
    *target = describe(rocdl);
}

TargetSupport braid__target_support(const BraidGpuTarget *target) {
  llvm::Triple triple(unwrap(target->triple));
  std::string ignored;
  const llvm::Target *found = llvm::TargetRegistry::lookupTarget(triple, ignored);
  std::unique_ptr<llvm::MCSubtargetInfo> info(
      found ? braid::release::createSubtarget(*found, triple) : nullptr);
  if (!info)
    return TARGET_NO_TRIPLE;
  return info->isCPUStringValid(unwrap(target->chip)) ? TARGET_SUPPORTED : TARGET_NO_CHIP;
}

MlirOperation braid__module_copy(MlirOperation module) {
  IRMapping copies;
  Operation *copy = unwrap(module)->clone(copies);
  auto operand = [&](OpOperand &use) -> OpOperand & {
    return copies.lookup(use.getOwner())->getOpOperand(use.getOperandNumber());
  };
  auto successor = [&](BlockOperand &use) -> BlockOperand & {
    return copies.lookup(use.getOwner())->getBlockOperands()[use.getOperandNumber()];
  };
  unwrap(module)->walk([&](Block *block) {
    copyUseOrder(block->getUses(), successor);
    for (Value argument : block->getArguments())
      copyUseOrder(argument.getUses(), operand);
    for (Operation &op : *block)
      for (Value result : op.getResults())
        copyUseOrder(result.getUses(), operand);
  });
  return wrap(copy);
}

void braid__emit_error_at(MlirOperation op, const char *message) { unwrap(op)->emitError(message); }

void braid__split_arguments(const char *text, MlirStringCallback each, void *data) {
  auto [storage, arguments] = gpu::TargetOptions::tokenizeCmdOptions(text);
  for (StringRef argument : arguments)
    each(wrap(argument), data);
}

bool braid__target_serialize(MlirAttribute target, MlirOperation module,
                             const BraidGpuOptions *options, MlirSymbolTable symbols,
                             MlirStringCallback write, void *data) {
  auto table = [&] { return unwrap(symbols); };
  auto object =
      cast<gpu::TargetAttrInterface>(unwrap(target))
          .serializeToObject(unwrap(module), convert(unwrap(target).getContext(), options, table));
  if (object)
    write(bytes(*object), data);
  return object.has_value();
}

MlirAttribute braid__target_object(MlirAttribute target, MlirOperation module,
                                   const BraidGpuOptions *options, MlirStringRef object) {
  SmallVector<char, 0> copy(object.data, object.data + object.length);
  return wrap(
      cast<gpu::TargetAttrInterface>(unwrap(target))
          .createObject(unwrap(module), copy, convert(unwrap(target).getContext(), options)));
}

Compiler *braid__compiler_create(MlirOperation module, const BraidGpuTarget *target,
                                 TargetKind vendor, const BraidGpuOptions *options) {
  Operation &op = *unwrap(module);
  Attribute attribute = unwrap(target->attribute);
  gpu::TargetOptions converted = convert(op.getContext(), options);
  if (vendor == TARGET_NVVM)
    return new Steps<NVVM::SerializeGPUModuleBase>(op, cast<NVVM::NVVMTargetAttr>(attribute),
                                                   *target, converted);
  if (vendor == TARGET_ROCDL)
    return new Steps<ROCDL::SerializeGPUModuleBase>(op, cast<ROCDL::ROCDLTargetAttr>(attribute),
                                                    *target, converted);
  return new Steps<PlainSerializer>(op, *target, *target, converted);
}

void braid__compiler_destroy(Compiler *compiler) { delete compiler; }

bool braid__compiler_link(Compiler *compiler, LLVMModuleRef module) {
  return compiler->link(*llvm::unwrap(module));
}

bool braid__compiler_optimize(Compiler *compiler, LLVMModuleRef module) {
  return compiler->optimize(*llvm::unwrap(module));
}

bool braid__compiler_generate(Compiler *compiler, LLVMModuleRef module, MlirStringCallback write,
                              void *data) {
  std::optional<SmallString<0>> assembly = compiler->generate(*llvm::unwrap(module));
  if (assembly)
    write(bytes(*assembly), data);
  return assembly.has_value();
}

bool braid__assemble_amdgpu(MlirOperation module, const BraidGpuTarget *target,
                            MlirStringRef assembly, MlirStringCallback write, void *data) {
  std::optional<SmallVector<char, 0>> object =
      braid::release::assembleAmdgpu(*unwrap(module), unwrap(assembly), unwrap(target->triple),
                                     unwrap(target->chip), unwrap(target->features));
  if (object)
    write(bytes(*object), data);
  return object.has_value();
}
