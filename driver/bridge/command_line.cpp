#include "bridge/command_line.h"

#include "release_remarks.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Pass.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Debug/Counter.h>
#include <mlir/Dialect/IRDL/IR/IRDL.h>
#include <mlir/Dialect/IRDL/IRDLLoading.h>
#include <mlir/IR/AsmState.h>
#include <mlir/InitAllDialects.h>
#include <mlir/InitAllExtensions.h>
#include <mlir/InitAllPasses.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/PassRegistry.h>
#include <mlir/Target/LLVMIR/Dialect/All.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>

#include <list>

using namespace mlir;
namespace cl = llvm::cl;

namespace {

// LLVM keeps the flags of a process in globals, and these two last as long.
MlirOptMainConfig &config() {
  static MlirOptMainConfig parsed;
  return parsed;
}

std::vector<std::unique_ptr<cl::Option>> &ownFlags() {
  static std::vector<std::unique_ptr<cl::Option>> flags;
  return flags;
}

struct WatchedFiles : llvm::vfs::ProxyFileSystem {
  WatchedFiles() : ProxyFileSystem(llvm::vfs::getRealFileSystem()) {}

  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const Twine &path) override {
    opened.push_back(path.str());
    return ProxyFileSystem::openFileForRead(path);
  }

  std::vector<std::string> opened;
};

// Returns a copy that lasts for the rest of the process.
const char *keep(StringRef text) {
  static std::list<std::string> kept;
  return kept.emplace_back(text).c_str();
}

// LLVM has no accessor for this flag.
StringRef infoOutputFile() {
  using Flag = cl::opt<std::string, /*ExternalStorage=*/true>;
  auto *flag = static_cast<Flag *>(cl::getRegisteredOptions().lookup("info-output-file"));
  return flag ? StringRef(flag->getValue()) : StringRef();
}

} // namespace

void braid__register_upstream_passes() { registerAllPasses(); }

void braid__register_upstream_dialects(MlirDialectRegistry registry) {
  registerAllDialects(*unwrap(registry));
  registerAllExtensions(*unwrap(registry));
  registerAllGPUToLLVMIRTranslations(*unwrap(registry));
}

void braid__visit_arguments(int argc, char **argv, void (*visit)(const char *, void *),
                            void *arguments, void *files) {
  llvm::BumpPtrAllocator allocator;
  WatchedFiles system;
  SmallVector<const char *> words(argv + 1, argv + argc);
  if (llvm::Error error = cl::ExpansionContext(allocator, cl::TokenizeGNUCommandLine)
                              .setVFS(&system)
                              .expandResponseFiles(words))
    llvm::errs() << toString(std::move(error)) << '\n';
  for (const char *word : words)
    visit(word, arguments);
  for (const std::string &path : system.opened)
    visit(path.c_str(), files);
}

bool braid__flag_exists(MlirStringRef name, bool *needs_value) {
  const cl::Option *option = cl::getRegisteredOptions().lookup(unwrap(name));
  *needs_value = option && option->getValueExpectedFlag() == cl::ValueRequired;
  return option != nullptr;
}

void braid__flag_add(const char *name, FlagSyntax syntax, bool is_prefix, const char *help,
                     void (*set)(const char *, const void *), const void *data) {
  auto setText = cl::callback([=](const std::string &value) { set(value.c_str(), data); });
  auto setSwitch = cl::callback([=](const bool &value) { set(value ? "true" : "false", data); });
  StringRef flag = name;
  cl::desc description(help);
  cl::Option *option = nullptr;
  if (syntax == FLAG_SWITCH)
    option = new cl::opt<bool>(flag, description, setSwitch);
  else if (syntax == FLAG_OPTIONAL)
    option = new cl::opt<std::string>(flag, description, cl::ValueOptional, setText);
  else if (syntax == FLAG_POSITIONAL)
    option = new cl::opt<std::string>(cl::Positional, description, setText);
  else
    option = new cl::opt<std::string>(flag, description, setText,
                                      is_prefix ? cl::Prefix : cl::NormalFormatting);
  ownFlags().emplace_back(option);
}

void braid__add_native_flags(MlirDialectRegistry registry) {
  MlirOptMainConfig::registerCLOptions(*unwrap(registry));
  registerAsmPrinterCLOptions();
  registerMLIRContextCLOptions();
  tracing::DebugCounter::registerCLOptions();
}

NativeOptions braid__parse_command_line(int argc, const char *const *argv) {
  cl::ParseCommandLineOptions(argc, argv);

  using Level = SourceMgrDiagnosticVerifierHandler::Level;
  const MlirOptMainConfig &flags = config() = MlirOptMainConfig::createFromCLOptions();
  NativeOptions options = {};
  options.show_dialects = flags.shouldShowDialects();
  options.list_passes = flags.shouldListPasses();
  options.allow_unregistered = flags.shouldAllowUnregisteredDialects();
  options.implicit_module = !flags.shouldUseExplicitModule();
  options.verify_input = flags.shouldVerifyOnParsing();
  options.verify_each = flags.shouldVerifyPasses();
  options.verify_roundtrip = flags.shouldVerifyRoundtrip();
  options.run_reproducer = flags.shouldRunReproducer();
  options.emit_bytecode = flags.shouldEmitBytecode();
  options.elide_resources = flags.shouldElideResourceDataFromBytecode();
  options.has_bytecode_version = flags.bytecodeVersionToEmit().has_value();
  options.bytecode_version = flags.bytecodeVersionToEmit().value_or(0);
  options.has_remarks = braid::release::hasRemarks(flags);
  options.holds_remarks = braid::release::holdsRemarks(flags);
  if (std::optional<llvm::remarks::Format> format = braid::release::remarksFormat(flags))
    options.remarks_format =
        format == llvm::remarks::Format::YAML ? REMARKS_AS_YAML : REMARKS_AS_BITSTREAM;
  constexpr MlirDiagnosticSeverity byVerbosity[] = {MlirDiagnosticError, MlirDiagnosticWarning,
                                                    MlirDiagnosticRemark};
  options.least_severity = byVerbosity[static_cast<int>(flags.getDiagnosticVerbosityLevel())];
  if (flags.shouldVerifyDiagnostics())
    options.expectations =
        flags.verifyDiagnosticsLevel() == Level::All ? EXPECT_EXACTLY : EXPECT_AT_LEAST;
  options.input_marker = wrap(flags.inputSplitMarker());
  options.output_marker = wrap(flags.outputSplitMarker());
  const tracing::DebugConfig &actions = flags.getDebugConfig();
  options.handles_actions = !actions.getLogActionsTo().empty() ||
                            actions.isDebuggerActionHookEnabled() ||
                            tracing::DebugCounter::isActivated();
  options.irdl_file = keep(flags.getIrdlFile());
  options.reproducer_file = keep(flags.getReproducerFilename());
  options.remarks_file = keep(braid::release::remarksFile(flags));
  options.action_log = keep(actions.getLogActionsTo());
  options.info_file = keep(infoOutputFile());
  return options;
}

void braid__show_dialects(MlirDialectRegistry registry) {
  llvm::outs() << "Available Dialects: " << llvm::join(unwrap(registry)->getDialectNames(), ",")
               << "\n";
}

void braid__list_passes() { printRegisteredPasses(); }

bool braid__load_irdl(MlirContext context, const Source *source) {
  DialectRegistry registry;
  registry.insert<irdl::IRDLDialect>();
  unwrap(context)->appendDialectRegistry(registry);
  llvm::SourceMgr manager;
  manager.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(unwrap(braid__source_text(source)),
                                                              unwrap(braid__source_name(source))),
                             SMLoc());
  SourceMgrDiagnosticHandler printer(manager, unwrap(context));
  auto module = parseSourceFile<ModuleOp>(manager, unwrap(context));
  return module && succeeded(irdl::loadDialects(*module));
}

MlirPassManager braid__pass_manager_for(MlirOperation op) {
  return wrap(new PassManager(unwrap(op)->getName(), PassManager::Nesting::Implicit));
}

bool braid__add_passes_from_flags(MlirPassManager manager) {
  return succeeded(config().setupPassPipeline(*unwrap(manager)));
}
