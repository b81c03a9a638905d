// mlir::StorageUniquer as a dialect uses it. Every test runs on MLIR's own uniquer too, which shows
// that what it expects is what MLIR does.

#include "braid/uniquer.h"

#include <mlir/IR/BuiltinAttributes.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/MLIRContext.h>
#include <mlir/Support/StorageUniquer.h>

#include <array>
#include <atomic>
#include <thread>

// cmocka defines macros, such as fail(), that the headers above cannot bear.
extern "C" {
#include "helpers/test.h"
}

using namespace mlir;

namespace {

constexpr unsigned numThreads = 4, numKeys = 2000;

using Allocator = StorageUniquer::StorageAllocator;

template <typename Self> struct Numbered : StorageUniquer::BaseStorage {
  using KeyTy = unsigned;
  bool operator==(KeyTy key) const { return key == number; }
  static llvm::hash_code hashKey(KeyTy key) { return llvm::hash_value(key); }
  static Self *construct(Allocator &allocator, KeyTy key) {
    Self *self = new (allocator.allocate<Self>()) Self;
    self->number = key;
    return self;
  }
  unsigned number = 0;

private:
  friend Self;
  Numbered() = default;
};

struct Leaf : Numbered<Leaf> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Leaf)
  Leaf() { alive++; }
  ~Leaf() { alive--; }
  static inline std::atomic<unsigned> alive;
};

struct Branch : Numbered<Branch> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Branch)
  Leaf *leaf = nullptr;
};

// A mutation adds to a list in the uniquer's memory, and fails once that is long enough.
struct Chain : Numbered<Chain> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Chain)
  LogicalResult mutate(Allocator &allocator, unsigned longest) {
    if (number == longest)
      return failure();
    next = new (allocator.allocate<Chain>()) Chain(*this);
    number++;
    return success();
  }
  Chain *next = nullptr;
};

struct Single : StorageUniquer::BaseStorage {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Single)
  bool isInitialized = false;
};

void onThreads(function_ref<void(unsigned)> body) {
  std::array<std::thread, numThreads> threads;
  for (unsigned i = 0; i < numThreads; i++)
    threads[i] = std::thread(body, i);
  for (std::thread &thread : threads)
    thread.join();
}

Branch *getBranch(StorageUniquer &uniquer, unsigned key) {
  auto addLeaf = [&](Branch *branch) { branch->leaf = uniquer.get<Leaf>({}, key / 2); };
  return uniquer.get<Branch>(function_ref<void(Branch *)>(addLeaf), key);
}

TEST(constructors_unique_other_things_and_destructors_run) {
  {
    StorageUniquer uniquer;
    uniquer.registerParametricStorageType<Leaf>();
    uniquer.registerParametricStorageType<Branch>();
    onThreads([&](unsigned) {
      for (unsigned key = 0; key < numKeys; key++) {
        Branch *branch = getBranch(uniquer, key);
        CHECK(branch->number == key && branch->leaf == uniquer.get<Leaf>({}, key / 2));
      }
    });
    assert_int_equal(Leaf::alive, numKeys / 2);
  }
  assert_int_equal(Leaf::alive, 0);
}

TEST(mutations_of_one_instance_take_turns) {
  StorageUniquer uniquer;
  uniquer.registerParametricStorageType<Chain>();
  Chain *chain = uniquer.get<Chain>({}, 0U);
  std::atomic<unsigned> successes = 0;
  onThreads([&](unsigned) {
    while (succeeded(uniquer.mutate(TypeID::get<Chain>(), chain, numKeys)))
      successes++;
  });
  assert_int_equal(successes, numKeys);
  for (unsigned length = numKeys; length > 0; length--, chain = chain->next)
    assert_int_equal(chain->number, length);
  assert_null(chain->next);
}

TEST(threading_can_be_turned_off_and_on) {
  StorageUniquer uniquer;
  uniquer.registerParametricStorageType<Leaf>();
  uniquer.registerParametricStorageType<Branch>();
  uniquer.registerParametricStorageType<Chain>();
  Branch *before = getBranch(uniquer, 1);
  uniquer.disableMultithreading();
  assert_ptr_equal(getBranch(uniquer, 1), before);
  Branch *during = getBranch(uniquer, 2);
  assert_true(succeeded(uniquer.mutate(TypeID::get<Chain>(), uniquer.get<Chain>({}, 0U), 1U)));
  uniquer.disableMultithreading(false);
  onThreads([&](unsigned) { CHECK(getBranch(uniquer, 2) == during); });
}

TEST(kinds_are_registered_once) {
  StorageUniquer uniquer;
  assert_false(uniquer.isParametricStorageInitialized(TypeID::get<Leaf>()));
  assert_false(uniquer.isSingletonStorageInitialized(TypeID::get<Single>()));
  uniquer.registerParametricStorageType<Leaf>();
  uniquer.registerSingletonStorageType<Single>([](Single *it) { it->isInitialized = true; });
  Leaf *leaf = uniquer.get<Leaf>({}, 1U);
  uniquer.registerParametricStorageType<Leaf>();
  assert_true(uniquer.isParametricStorageInitialized(TypeID::get<Leaf>()));
  assert_true(uniquer.isSingletonStorageInitialized(TypeID::get<Single>()));
  assert_ptr_equal(uniquer.get<Leaf>({}, 1U), leaf);
  assert_true(uniquer.get<Single>()->isInitialized);
}

TEST(threads_share_the_attributes_of_a_context_and_no_others) {
  MLIRContext context, other;
  auto make = [](MLIRContext &in, unsigned key) -> Attribute {
    Type type = IntegerType::get(&in, 32 + key % 32);
    return ArrayAttr::get(&in, {IntegerAttr::get(type, key), StringAttr::get(&in, Twine(key))});
  };
  std::array<std::vector<Attribute>, numThreads> made;
  onThreads([&](unsigned thread) {
    for (unsigned key = 0; key < numKeys; key++)
      made[thread].push_back(make(context, key));
  });
  for (const std::vector<Attribute> &attributes : made)
    assert_true(attributes == made[0]);
  assert_int_equal(DenseSet<Attribute>(llvm::from_range, made[0]).size(), numKeys);
  assert_true(make(other, 0) != made[0][0]);
}

TEST(only_braids_uniquer_counts) {
  assert_true(braid_uniquer_is_in_place());
  uint64_t before = braid_uniquer_count(BRAID_UNIQUER_GROWTH);
  MLIRContext context;
  for (unsigned key = 0; key < numKeys; key++)
    StringAttr::get(&context, Twine(key));
  assert_int_equal(braid_uniquer_count(BRAID_UNIQUER_GROWTH) > before,
                   braid_uniquer_selected() == BRAID_UNIQUER_BRAID);
}

} // namespace

int main() {
  const CMUnitTest tests[] = {
      cmocka_unit_test(constructors_unique_other_things_and_destructors_run),
      cmocka_unit_test(mutations_of_one_instance_take_turns),
      cmocka_unit_test(threading_can_be_turned_off_and_on),
      cmocka_unit_test(kinds_are_registered_once),
      cmocka_unit_test(threads_share_the_attributes_of_a_context_and_no_others),
      cmocka_unit_test(only_braids_uniquer_counts),
  };
  int failures = cmocka_run_group_tests_name("braid", tests, nullptr, nullptr);
  // A sanitizer cannot see into MLIR's uniquer, and would take its atomics for races.
  if (BRAID_SANITIZED)
    return failures;
  braid_uniquer_select(BRAID_UNIQUER_LOCKED);
  return failures + cmocka_run_group_tests_name("locked", tests, nullptr, nullptr);
}
