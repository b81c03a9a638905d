// MLIR has no hook for the making of a resource. So this file defines the three members of
// DialectResourceBlobManager that make and find them, and the dynamic linker prefers these to
// MLIR's own wherever libbraid.so comes first. They do what MLIR's do, with two additions: `insert`
// goes through an interceptor, and `lookup` copes with resources that have traded names.
//
// A resource cannot move, and stays filed under the name that it first got. Trading only permutes
// the names, so following "the resource filed under this one's name" leads round to any holder.

#include "bridge/resources.h"

#include <llvm/ADT/SmallString.h>
#include <mlir/CAPI/Support.h>
#include <mlir/IR/DialectResourceBlobManager.h>

#include <atomic>

using namespace mlir;

using Table = DialectResourceBlobManager;

namespace {

std::atomic<Resource *(*)(const ResourceRequest *)> interceptor = braid__resource_add;

Table *unwrap(ResourceTable *table) { return reinterpret_cast<Table *>(table); }
Table::BlobEntry *unwrap(Resource *entry) { return reinterpret_cast<Table::BlobEntry *>(entry); }
Resource *wrap(Table::BlobEntry *entry) { return reinterpret_cast<Resource *>(entry); }

// The caller holds the table's lock for writing.
Table::BlobEntry *addIfFree(Table &table, StringRef name) {
  auto [place, isNew] = table.blobMap.try_emplace(name, Table::BlobEntry());
  if (!isNew)
    return nullptr;
  place->second.key = place->first();
  return &place->second;
}

} // namespace

Table::BlobEntry &Table::insert(StringRef name, std::optional<AsmResourceBlob> blob) {
  ResourceRequest request = {reinterpret_cast<ResourceTable *>(this), wrap(name), &blob};
  return *unwrap(interceptor.load(std::memory_order_relaxed)(&request));
}

Table::BlobEntry *Table::lookup(StringRef name) {
  llvm::sys::SmartScopedReader<true> lock(blobMapLock);
  auto place = blobMap.find(name);
  while (place != blobMap.end() && place->second.key != name)
    place = blobMap.find(place->second.key);
  return place == blobMap.end() ? nullptr : &place->second;
}

void Table::update(StringRef name, AsmResourceBlob &&newBlob) {
  lookup(name)->setBlob(std::move(newBlob));
}

// Or a static program that calls this would get MLIR's definitions of the other three too.
void Table::getBlobMap(function_ref<void(const llvm::StringMap<BlobEntry> &)> accessor) const {
  llvm::sys::SmartScopedReader<true> lock(blobMapLock);
  accessor(blobMap);
}

void braid__resources_intercept(Resource *(*make)(const ResourceRequest *)) {
  interceptor.store(make, std::memory_order_relaxed);
}

Resource *braid__resource_add(const ResourceRequest *request) {
  Table &table = *unwrap(request->table);
  StringRef name = unwrap(request->wanted_name);
  llvm::sys::SmartScopedWriter<true> lock(table.blobMapLock);
  SmallString<64> numbered;
  Table::BlobEntry *entry = addIfFree(table, name);
  for (size_t number = 1; !entry; number++, numbered.clear())
    entry = addIfFree(table, (name + "_" + Twine(number)).toStringRef(numbered));
  entry->blob = std::move(*static_cast<std::optional<AsmResourceBlob> *>(request->data));
  return wrap(entry);
}

MlirStringRef braid__resource_name(const Resource *resource) {
  return wrap(unwrap(const_cast<Resource *>(resource))->key);
}

Resource *braid__resource_reserve(ResourceTable *table, MlirStringRef name) {
  llvm::sys::SmartScopedWriter<true> lock(unwrap(table)->blobMapLock);
  return wrap(addIfFree(*unwrap(table), unwrap(name)));
}

void braid__resource_erase(ResourceTable *table, Resource *resource) {
  llvm::sys::SmartScopedWriter<true> lock(unwrap(table)->blobMapLock);
  unwrap(table)->blobMap.erase(unwrap(resource)->key);
}

void braid__resources_trade_names(ResourceTable *table, Resource *a, Resource *b) {
  llvm::sys::SmartScopedWriter<true> lock(unwrap(table)->blobMapLock);
  std::swap(unwrap(a)->key, unwrap(b)->key);
}
