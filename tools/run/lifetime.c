/* Follows an alloca's address through all that may come to hold it: other values, other allocas,
 * and the parameters of the program's functions. The memory outlives its turn only if one of those
 * is live when the alloca runs again, or if the address goes where it cannot be followed. */
#include "stack.h"

#include "common.h"

#include <llvm-c/Core.h>
#include <search.h>

/* Values in the order in which they were first added. */
typedef struct ValueSet {
  BRAID_ARRAY(LLVMValueRef) list;
  void *tree;
} ValueSet;

static int compare_addresses(const void *a, const void *b) {
  return BRAID_COMPARE((uintptr_t)a, (uintptr_t)b);
}

static void add(ValueSet *set, LLVMValueRef value) {
  if (tfind(value, &set->tree, compare_addresses))
    return;
  if (!tsearch(value, &set->tree, compare_addresses))
    braid__out_of_memory();
  BRAID_PUSH(set->list, value);
}

static void clear(ValueSet *set) {
  BRAID_EACH (value, set->list)
    tdelete(*value, &set->tree, compare_addresses);
  free((void *)set->list.items);
}

static LLVMValueRef block_of(LLVMValueRef instruction) {
  return LLVMBasicBlockAsValue(LLVMGetInstructionParent(instruction));
}

/* A phi uses a value at the end of the block that it comes from. */
static void add_using_blocks(ValueSet *blocks, LLVMValueRef user, LLVMValueRef value) {
  if (!LLVMIsAPHINode(user))
    add(blocks, block_of(user));
  for (unsigned i = 0; LLVMIsAPHINode(user) && i < LLVMCountIncoming(user); i++)
    if (LLVMGetIncomingValue(user, i) == value)
      add(blocks, LLVMBasicBlockAsValue(LLVMGetIncomingBlock(user, i)));
}

/* Walks back from each use to the definition. */
static bool is_live_into(LLVMValueRef instruction, LLVMValueRef block) {
  LLVMValueRef home = block_of(instruction);
  if (home == block)
    return LLVMIsAPHINode(instruction) != NULL;
  ValueSet blocks = {0};
  for (LLVMUseRef use = LLVMGetFirstUse(instruction); use; use = LLVMGetNextUse(use))
    add_using_blocks(&blocks, LLVMGetUser(use), instruction);
  bool is_live = false;
  for (size_t i = 0; i < blocks.list.count && !is_live; i++) {
    LLVMValueRef next = blocks.list.items[i];
    is_live = next == block;
    for (LLVMUseRef use = LLVMGetFirstUse(next); next != home && use; use = LLVMGetNextUse(use))
      if (LLVMIsAInstruction(LLVMGetUser(use)))
        add(&blocks, block_of(LLVMGetUser(use)));
  }
  clear(&blocks);
  return is_live;
}

static bool has_pointer(LLVMTypeRef type) {
  BRAID_ARRAY(LLVMTypeRef) parts = {0};
  BRAID_PUSH(parts, type);
  bool found = false;
  while (parts.count > 0 && !found) {
    LLVMTypeRef part = parts.items[--parts.count];
    LLVMTypeKind kind = LLVMGetTypeKind(part);
    found = kind == LLVMPointerTypeKind;
    if (kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind)
      BRAID_PUSH(parts, LLVMGetElementType(part));
    for (unsigned i = 0; kind == LLVMStructTypeKind && i < LLVMCountStructElementTypes(part); i++)
      BRAID_PUSH(parts, LLVMStructGetTypeAtIndex(part, i));
  }
  free((void *)parts.items);
  return found;
}

/* MLIR lends a descriptor, which is a structure, only for the length of a call. A library might
 * keep a pointer to the program's own data, but neither the runtime nor MLIR's helpers do. */
static bool may_keep(LLVMValueRef library_function, LLVMValueRef site) {
  static const char *const forgetful[] = {"llvm.",       "mgpu",       "braid_gpu_runtime_",
                                          "printMemref", "memrefCopy", "_mlir_ciface_printMemref"};
  MlirStringRef name;
  name.data = LLVMGetValueName2(library_function, &name.length);
  for (size_t i = 0; i < BRAID_COUNT(forgetful); i++)
    if (braid__ref_starts_with(name, forgetful[i]))
      return false;
  return LLVMGetTypeKind(LLVMGetAllocatedType(site)) != LLVMStructTypeKind;
}

/* These return false if the address cannot be followed. The alloca is the first of the holders. */

static bool follow_call(ValueSet *holders, LLVMValueRef call, LLVMValueRef value) {
  LLVMValueRef callee = LLVMIsAFunction(LLVMGetCalledValue(call));
  if (!callee)
    return false;
  if (has_pointer(LLVMTypeOf(call)))
    add(holders, call);
  if (LLVMIsDeclaration(callee))
    return !may_keep(callee, holders->list.items[0]);
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
    if (LLVMGetOperand(call, i) != value)
      continue;
    if (i >= LLVMCountParams(callee))
      return false;
    add(holders, LLVMGetParam(callee, i));
  }
  return true;
}

static bool follow_store(ValueSet *holders, LLVMValueRef place) {
  while (LLVMIsAGetElementPtrInst(place))
    place = LLVMGetOperand(place, 0);
  if (LLVMIsAAllocaInst(place))
    add(holders, place);
  return LLVMIsAAllocaInst(place) != NULL;
}

/* Of a descriptor, only the pointers and what contains them matter. */
static bool follow(ValueSet *holders, LLVMValueRef user, LLVMValueRef value) {
  switch (LLVMGetInstructionOpcode(user)) {
  case LLVMCall:
  case LLVMInvoke:
    return follow_call(holders, user, value);
  case LLVMStore:
    return LLVMGetOperand(user, 0) != value || follow_store(holders, LLVMGetOperand(user, 1));
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg:
    return LLVMGetOperand(user, 0) == value;
  case LLVMRet: /* a call is followed only if it returns a pointer */
    return has_pointer(LLVMTypeOf(value));
  case LLVMICmp:
    return true;
  case LLVMLoad:
  case LLVMExtractValue:
    if (has_pointer(LLVMTypeOf(user)))
      add(holders, user);
    return true;
  default:
    add(holders, user);
    return true;
  }
}

bool alloca_may_outlive_turn(LLVMValueRef site) {
  ValueSet holders = {0};
  add(&holders, site);
  bool may = false;
  for (size_t i = 0; i < holders.list.count && !may; i++) {
    LLVMValueRef value = holders.list.items[i];
    may = LLVMIsAInstruction(value) && is_live_into(value, block_of(site));
    for (LLVMUseRef use = LLVMGetFirstUse(value); use && !may; use = LLVMGetNextUse(use))
      may = !follow(&holders, LLVMGetUser(use), value);
  }
  clear(&holders);
  return may;
}
