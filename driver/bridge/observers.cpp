#include "bridge/observers.h"

#include "bridge/buffered_stream.h"

#include <llvm/Remarks/RemarkSerializer.h>
#include <mlir/CAPI/IR.h>
#include <mlir/Debug/Counter.h>
#include <mlir/Debug/DebuggerExecutionContextHook.h>
#include <mlir/Debug/Observers/ActionLogging.h>
#include <mlir/IR/Remarks.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>

using namespace mlir;
using braid::BufferedStream;

namespace {

class RemarkWriter : public remark::detail::MLIRRemarkStreamerBase {
public:
  RemarkWriter(llvm::remarks::Format format, MlirStringCallback write, void *data)
      : stream(write, data),
        serializer(llvm::cantFail(llvm::remarks::createRemarkSerializer(format, stream))) {}

  void streamOptimizationRemark(const remark::detail::Remark &remark) override {
    serializer->emit(remark.generateRemark());
    stream.flush();
  }

private:
  BufferedStream stream;
  std::unique_ptr<llvm::remarks::RemarkSerializer> serializer; // finishes the file as it goes
};

class ActionWriter : public tracing::ExecutionContext::Observer {
public:
  ActionWriter(const tracing::DebugConfig &flags, MlirStringCallback write, void *data)
      : stream(write, data), logger(stream) {
    for (const tracing::BreakpointManager *filter : flags.getLogActionsLocFilters())
      logger.addBreakpointManager(filter);
  }

  void beforeExecute(const tracing::ActionActiveStack *action, tracing::Breakpoint *breakpoint,
                     bool willExecute) override {
    logger.beforeExecute(action, breakpoint, willExecute);
    stream.flush();
  }

  void afterExecute(const tracing::ActionActiveStack *action) override {
    logger.afterExecute(action);
    stream.flush();
  }

private:
  BufferedStream stream;
  tracing::ActionLogger logger;
};

} // namespace

bool braid__remarks_begin(MlirContext context, MlirStringCallback write, void *data) {
  MlirOptMainConfig flags = MlirOptMainConfig::createFromCLOptions();
  remark::RemarkCategories wanted{flags.getRemarksAllFilter(), flags.getRemarksPassedFilter(),
                                  flags.getRemarksMissedFilter(), flags.getRemarksAnalyseFilter(),
                                  flags.getRemarksFailedFilter()};
  std::unique_ptr<remark::detail::RemarkEmittingPolicyBase> policy;
  if (flags.getRemarkPolicy() == RemarkPolicy::REMARK_POLICY_FINAL)
    policy = std::make_unique<remark::RemarkEmittingPolicyFinal>();
  else
    policy = std::make_unique<remark::RemarkEmittingPolicyAll>();
  auto format = flags.getRemarkFormat() == RemarkFormat::REMARK_FORMAT_YAML
                    ? llvm::remarks::Format::YAML
                    : llvm::remarks::Format::Bitstream;
  return succeeded(remark::enableOptimizationRemarks(
      *unwrap(context), write ? std::make_unique<RemarkWriter>(format, write, data) : nullptr,
      std::move(policy), wanted, /*printAsEmitRemarks=*/!write));
}

void braid__remarks_emit_held(MlirContext context) {
  unwrap(context)->getRemarkEngine()->getRemarkEmittingPolicy()->finalize();
}

void braid__remarks_end(MlirContext context) { unwrap(context)->setRemarkEngine(nullptr); }

struct ActionHandlers {
  MLIRContext *context;
  std::optional<tracing::InstallDebugHandler> withoutLog;
  std::optional<ActionWriter> log;
  tracing::ExecutionContext execution;
};

// The messages are those that mlir-opt gives when it has a log.
ActionHandlers *braid__actions_begin(MlirContext context, MlirStringCallback write, void *data) {
  tracing::DebugConfig flags = tracing::DebugConfig::createFromCLOptions();
  auto *handlers = new ActionHandlers;
  handlers->context = unwrap(context);
  if (!write) {
    handlers->withoutLog.emplace(*handlers->context, flags);
    return handlers;
  }
  llvm::errs() << "ExecutionContext registered on the context";
  if (tracing::DebugCounter::isActivated())
    emitError(UnknownLoc::get(handlers->context),
              "Debug counters are incompatible with --log-actions-to and "
              "--mlir-enable-debugger-hook options and are disabled");
  llvm::errs() << (flags.isDebuggerActionHookEnabled() ? " (with Debugger hook)\n" : "\n");
  handlers->execution.registerObserver(&handlers->log.emplace(flags, write, data));
  if (flags.isDebuggerActionHookEnabled())
    setupDebuggerExecutionContextHook(handlers->execution);
  handlers->context->registerActionHandler(handlers->execution);
  return handlers;
}

void braid__actions_end(ActionHandlers *handlers) {
  handlers->context->registerActionHandler(nullptr); // a counter prints when it is destroyed
  delete handlers;
}
