#include "bridge/statistics.h"

#include <mlir/CAPI/Pass.h>
#include <mlir/Pass/Pass.h>

#include <map>
#include <mutex>

using namespace mlir;

namespace {

// Without assertions a statistic is of another class, which has no name.
template <typename Statistic> BraidStatisticDef describe(const Statistic &statistic) {
  if constexpr (std::is_base_of_v<llvm::TrackingStatistic, Statistic>)
    return {statistic.getName(), statistic.getDesc()};
  else
    return {};
}

} // namespace

bool braid__mlir_has_statistics() { return LLVM_ENABLE_STATS; }

const BraidStatisticDef *braid__mlir_pass_statistics(MlirPass pass) {
  if (!braid__mlir_has_statistics() || unwrap(pass)->getStatistics().empty())
    return nullptr;
  static std::mutex lock;
  static auto &known = *new std::map<const void *, std::vector<BraidStatisticDef>>;
  std::scoped_lock guard(lock);
  std::vector<BraidStatisticDef> &list = known[unwrap(pass)->getTypeID().getAsOpaquePointer()];
  if (list.empty()) {
    for (const Pass::Statistic *statistic : unwrap(pass)->getStatistics())
      list.push_back(describe(*statistic));
    list.push_back({});
  }
  return list.data();
}

uint64_t braid__mlir_pass_count(MlirPass pass, size_t index) {
  return unwrap(pass)->getStatistics()[index]->getValue();
}

void braid__mlir_pass_add_count(MlirPass pass, size_t index, uint64_t amount) {
  *unwrap(pass)->getStatistics()[index] += amount;
}
