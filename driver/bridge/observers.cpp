#include "bridge/observers.h"

#include "bridge/buffered_stream.h"
#include "release_remarks.h"

#include <mlir/CAPI/IR.h>
#include <mlir/Debug/Counter.h>
#include <mlir/Debug/DebuggerExecutionContextHook.h>
#include <mlir/Debug/Observers/ActionLogging.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>

using namespace mlir;
using braid::BufferedStream;

namespace {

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
  return braid::release::beginRemarks(*unwrap(context), MlirOptMainConfig::createFromCLOptions(),
                                      write ? std::make_unique<BufferedStream>(write, data)
                                            : nullptr);
}

void braid__remarks_emit_held(MlirContext context) {
  braid::release::emitHeldRemarks(*unwrap(context));
}

void braid__remarks_end(MlirContext context) { braid::release::endRemarks(*unwrap(context)); }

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
