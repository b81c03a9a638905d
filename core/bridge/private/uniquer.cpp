// The out-of-line members of mlir::StorageUniquer. A program that links these has them in place of
// MLIR's, whether MLIR is linked statically or shared. Each hands its call to Braid's uniquer, or
// to MLIR's own.

#include "uniquer/uniquer.h"

#include <llvm-c/Core.h>
#include <llvm/Support/ErrorHandling.h>
#include <mlir/IR/MLIRContext.h>
#include <mlir/Support/StorageUniquer.h>

using namespace mlir;

using Storage = StorageUniquer::BaseStorage;
using Allocator = StorageUniquer::StorageAllocator;
using Equals = function_ref<bool(const Storage *)>;
using Construct = function_ref<Storage *(Allocator &)>;
using Destroy = function_ref<void(Storage *)>;
using Mutate = function_ref<LogicalResult(Allocator &)>;

// Keeps the counter that a thread's allocations write away from those of other threads.
struct alignas(128) Arena : Allocator {};

// Room for one of MLIR's uniquers, and its members as cmake/Uniquer.cmake renames them.
using Locked = std::array<void *, sizeof(StorageUniquer) / sizeof(void *)>;
void lockedCreate(Locked *) asm("braid__locked_C1");
void lockedDestroy(Locked *) asm("braid__locked_D1");
void lockedDisable(Locked *, bool) asm("braid__locked_disableMultithreading");
void lockedAdd(Locked *, TypeID, Destroy) asm("braid__locked_registerParametricStorageTypeImpl");
bool lockedHas(Locked *, TypeID) asm("braid__locked_isParametricStorageInitialized");
Storage *lockedGet(Locked *, TypeID, unsigned, Equals,
                   Construct) asm("braid__locked_getParametricStorageTypeImpl");
void lockedAddSingleton(Locked *, TypeID, Construct) asm("braid__locked_registerSingletonImpl");
bool lockedHasSingleton(Locked *, TypeID) asm("braid__locked_isSingletonStorageInitialized");
Storage *lockedGetSingleton(Locked *, TypeID) asm("braid__locked_getSingletonImpl");
LogicalResult lockedMutate(Locked *, TypeID, Storage *, Mutate) asm("braid__locked_mutateImpl");

struct mlir::detail::StorageUniquerImpl {
  Uniquer *own = braid__uniquer_create(); // if this is null, `locked` is in use
  Locked locked = {};
  bool isThreaded = true;
};

namespace {

constexpr std::align_val_t alignment{64};

struct Request : UniqueKey {
  Uniquer *uniquer;
  Equals isEqual;
  Construct constructIn;
};

bool requestEquals(const UniqueKey *key, const void *instance) {
  return static_cast<const Request *>(key)->isEqual(static_cast<const Storage *>(instance));
}

void *requestConstruct(const UniqueKey *key) {
  const auto *request = static_cast<const Request *>(key);
  return request->constructIn(*braid__uniquer_arena(request->uniquer));
}

// MLIR passes a lambda that has no state and is gone by the time it is needed, so only the function
// that calls it is kept.
void destroyInstance(void *instance, void *callback) {
  char stateless = 0;
  reinterpret_cast<decltype(Destroy::callback)>(callback)(reinterpret_cast<intptr_t>(&stateless),
                                                          static_cast<Storage *>(instance));
}

__attribute__((constructor)) void checkVersion() {
  unsigned major = 0, minor = 0;
  LLVMGetVersion(&major, &minor, nullptr);
  if (major != LLVM_VERSION_MAJOR || minor != LLVM_VERSION_MINOR)
    llvm::reportFatalUsageError("Braid's uniquer was built for MLIR " LLVM_VERSION_STRING
                                ", but another version is loaded");
}

} // namespace

void *braid__uniquer_allocate(size_t size) {
  return std::memset(operator new(size, alignment), 0, size);
}

void braid__uniquer_free(void *memory) { operator delete(memory, alignment); }

Arena *braid__arena_create() { return new Arena; }

void braid__arena_destroy(Arena *arena) { delete arena; }

void braid__create_and_destroy_a_context() {
  MLIRContext context(MLIRContext::Threading::DISABLED);
}

StorageUniquer::StorageUniquer() : impl(new detail::StorageUniquerImpl) {
  if (!impl->own)
    lockedCreate(&impl->locked);
}

StorageUniquer::~StorageUniquer() {
  if (impl->own)
    braid__uniquer_destroy(impl->own);
  else
    lockedDestroy(&impl->locked);
}

void StorageUniquer::disableMultithreading(bool disable) {
  impl->isThreaded = !disable;
  if (!impl->own)
    lockedDisable(&impl->locked, disable);
}

void StorageUniquer::registerParametricStorageTypeImpl(TypeID id, Destroy destructorFn) {
  if (!impl->own)
    return lockedAdd(&impl->locked, id, destructorFn);
  braid__uniquer_add_table(impl->own, id.getAsOpaquePointer(),
                           destructorFn ? destroyInstance : nullptr,
                           reinterpret_cast<void *>(destructorFn.callback));
}

bool StorageUniquer::isParametricStorageInitialized(TypeID id) {
  if (!impl->own)
    return lockedHas(&impl->locked, id);
  return braid__uniquer_kind(impl->own, id.getAsOpaquePointer())->table != nullptr;
}

Storage *StorageUniquer::getParametricStorageTypeImpl(TypeID id, unsigned hashValue, Equals isEqual,
                                                      Construct ctorFn) {
  if (!impl->own)
    return lockedGet(&impl->locked, id, hashValue, isEqual, ctorFn);
  Request request = {{hashValue, requestEquals, requestConstruct}, impl->own, isEqual, ctorFn};
  return static_cast<Storage *>(braid__uniquer_get(impl->own, id.getAsOpaquePointer(), &request));
}

void StorageUniquer::registerSingletonImpl(TypeID id, Construct ctorFn) {
  if (!impl->own)
    return lockedAddSingleton(&impl->locked, id, ctorFn);
  braid__uniquer_add_singleton(impl->own, id.getAsOpaquePointer(),
                               ctorFn(*braid__uniquer_arena(impl->own)));
}

bool StorageUniquer::isSingletonStorageInitialized(TypeID id) {
  if (!impl->own)
    return lockedHasSingleton(&impl->locked, id);
  return braid__uniquer_kind(impl->own, id.getAsOpaquePointer())->singleton != nullptr;
}

Storage *StorageUniquer::getSingletonImpl(TypeID id) {
  if (!impl->own)
    return lockedGetSingleton(&impl->locked, id);
  return static_cast<Storage *>(braid__uniquer_kind(impl->own, id.getAsOpaquePointer())->singleton);
}

LogicalResult StorageUniquer::mutateImpl(TypeID id, Storage *storage, Mutate mutationFn) {
  if (!impl->own)
    return lockedMutate(&impl->locked, id, storage, mutationFn);
  Arena &arena = *braid__uniquer_arena(impl->own);
  if (!impl->isThreaded)
    return mutationFn(arena);
  braid__mutation_begin(storage);
  LogicalResult result = mutationFn(arena);
  braid__mutation_end(storage);
  return result;
}
