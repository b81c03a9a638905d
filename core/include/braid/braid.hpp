// Braid for passes that are written in C++.
//
// An ordinary pass needs none of this: under Braid it may call runPipeline from any thread. A Fork
// does the same job better, since it starts the costliest pipeline first and lets none of them stop
// at another's failure. braid::declare, from braid/threading.hpp, restricts what runs beside a
// pass.
#ifndef BRAID_BRAID_HPP
#define BRAID_BRAID_HPP

#include "braid/dynamic.h"
#include "braid/threading.hpp"

#include <mlir/CAPI/IR.h>
#include <mlir/CAPI/Pass.h>
#include <mlir/CAPI/Support.h>
#include <mlir/Pass/Pass.h>

#include <functional>
#include <vector>

namespace braid {

// Runs pipelines and tasks of one pass at once; braid/dynamic.h has the rules. Nothing starts
// before `wait`, so the pass can walk the IR while it spawns. Diagnostics and IR dumps come in the
// order of spawning. If MLIR's own pass manager is running the pass, the work runs in that order on
// the calling thread.
class Fork {
public:
  // `pass` must be running. A fork belongs to the thread that made it.
  explicit Fork(mlir::Pass &pass) : pass(pass) {}

  // Each returns the index of what it spawned. `pipeline` must stay as it is until `wait` returns,
  // and any number of ops may share it. A task's cost is in microseconds, roughly.
  size_t spawn(mlir::OpPassManager &pipeline, mlir::Operation *op) {
    spawns.push_back({&pipeline, op, nullptr, 0, {}});
    return spawns.size() - 1;
  }
  size_t spawn(std::function<mlir::LogicalResult()> task, uint64_t cost = 1) {
    spawns.push_back({nullptr, nullptr, std::move(task), cost, {}});
    return spawns.size() - 1;
  }

  // `after` starts only when `before`, which was spawned earlier, has succeeded.
  void order(size_t before, size_t after) { spawns.at(after).waitsFor.push_back(before); }

  // Runs everything, and fails if anything did. The fork is then empty, and can be used again.
  mlir::LogicalResult wait() {
    BraidPass *handle = braid_pass_of(::wrap(&pass));
    mlir::LogicalResult result = handle ? runOnBraid(handle) : runInTurn();
    spawns.clear();
    return result;
  }

private:
  struct Spawn {
    mlir::OpPassManager *pipeline;
    mlir::Operation *op;
    std::function<mlir::LogicalResult()> task;
    uint64_t cost;
    std::vector<size_t> waitsFor;
  };

  // Pass::runPipeline is protected, and only a subclass can name it.
  struct Subclass : mlir::Pass {
    using mlir::Pass::runPipeline;
  };

  mlir::LogicalResult runOnBraid(BraidPass *handle) {
    auto call = [](BraidPass *, void *spawn) {
      return ::wrap(static_cast<Spawn *>(spawn)->task());
    };
    BraidFork *fork = braid_fork_open(handle);
    for (Spawn &each : spawns) {
      size_t index = each.pipeline
                         ? braid_spawn_manager(fork, ::wrap(each.pipeline), ::wrap(each.op))
                         : braid_spawn_task(fork, call, &each, each.cost);
      for (size_t before : each.waitsFor)
        braid_fork_order(fork, before, index);
    }
    return ::unwrap(braid_fork_wait(fork));
  }

  mlir::LogicalResult runInTurn() {
    std::vector<bool> failed;
    failed.reserve(spawns.size());
    for (Spawn &each : spawns)
      failed.push_back(
          llvm::any_of(each.waitsFor, [&](size_t before) -> bool { return failed.at(before); }) ||
          mlir::failed(each.pipeline ? (pass.*&Subclass::runPipeline)(*each.pipeline, each.op)
                                     : each.task()));
    return mlir::failure(llvm::is_contained(failed, true));
  }

  mlir::Pass &pass;
  std::vector<Spawn> spawns;
};

} // namespace braid

#endif
