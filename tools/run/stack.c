/* MLIR allocates a launch's arguments, the descriptor of an unranked memref and much else where
 * they are needed, and LLVM frees an alloca only when its function returns. A small alloca of
 * constant size therefore moves to the entry block. Any other keeps its memory from turn to turn,
 * and takes more only when that is too little. */
#include "stack.h"

#include "support/memory.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <string.h>

/* What is in the entry block costs stack in every call, even one that never reaches its use. */
enum { MAX_HOISTED_BYTES = 4096 };

typedef BRAID_ARRAY(LLVMValueRef) Values;

typedef struct Frame {
  LLVMBuilderRef builder;
  LLVMBasicBlockRef entry;
  Values allocas;  /* to be reused */
  Values restores; /* calls of llvm.stackrestore */
} Frame;

static bool is_restore(LLVMValueRef instruction) {
  static const char name[] = "llvm.stackrestore";
  LLVMValueRef callee =
      LLVMIsACallInst(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
  return callee && LLVMGetIntrinsicID(callee) == LLVMLookupIntrinsicID(name, strlen(name));
}

static bool is_small(LLVMValueRef site, LLVMTargetDataRef layout) {
  LLVMValueRef count = LLVMIsAConstantInt(LLVMGetOperand(site, 0));
  return count && LLVMConstIntGetZExtValue(count) <= MAX_HOISTED_BYTES &&
         LLVMConstIntGetZExtValue(count) * LLVMABISizeOfType(layout, LLVMGetAllocatedType(site)) <=
             MAX_HOISTED_BYTES;
}

static void hoist(const Frame *frame, LLVMValueRef site) {
  LLVMInstructionRemoveFromParent(site);
  LLVMPositionBuilderBefore(frame->builder, LLVMGetFirstInstruction(frame->entry));
  LLVMInsertIntoBuilder(frame->builder, site);
}

static LLVMValueRef add_variable(const Frame *frame, LLVMTypeRef type) {
  LLVMPositionBuilderBefore(frame->builder, LLVMGetFirstInstruction(frame->entry));
  LLVMValueRef variable = LLVMBuildAlloca(frame->builder, type, "");
  LLVMBuildStore(frame->builder, LLVMConstNull(type), variable);
  return variable;
}

static LLVMValueRef is_less(LLVMBuilderRef builder, LLVMValueRef left, LLVMValueRef right) {
  return LLVMBuildICmp(builder, LLVMIntULT, left, right, "");
}

/* The alloca stays, and on most turns takes nothing. Its room at least doubles when it grows, so
 * all that it takes is in proportion to the most that it needs. */
static void recycle(const Frame *frame, LLVMValueRef site) {
  LLVMBuilderRef b = frame->builder;
  LLVMValueRef needed = LLVMGetOperand(site, 0), zero = LLVMConstNull(LLVMTypeOf(needed));
  LLVMTypeRef count = LLVMTypeOf(needed), pointer = LLVMTypeOf(site);
  LLVMValueRef kept_room = add_variable(frame, count), kept_memory = add_variable(frame, pointer);

  LLVMPositionBuilderBefore(b, site);
  LLVMValueRef room = LLVMBuildLoad2(b, count, kept_room, ""),
               twice = LLVMBuildAdd(b, room, room, "");
  LLVMValueRef grows = is_less(b, room, needed);
  LLVMValueRef larger = LLVMBuildSelect(b, is_less(b, twice, needed), needed, twice, "");
  LLVMValueRef fresh = LLVMBuildArrayAlloca(b, LLVMGetAllocatedType(site),
                                            LLVMBuildSelect(b, grows, larger, zero, ""), "");
  LLVMSetAlignment(fresh, LLVMGetAlignment(site));
  LLVMValueRef memory =
      LLVMBuildSelect(b, grows, fresh, LLVMBuildLoad2(b, pointer, kept_memory, ""), "");
  LLVMBuildStore(b, LLVMBuildSelect(b, grows, larger, room, ""), kept_room);
  LLVMBuildStore(b, memory, kept_memory);
  LLVMReplaceAllUsesWith(site, memory);
  LLVMInstructionEraseFromParent(site);

  /* The stack grows down, so a restore frees whatever lies below its operand. */
  BRAID_EACH (restore, frame->restores) {
    LLVMPositionBuilderBefore(b, *restore);
    LLVMValueRef is_freed =
        is_less(b, LLVMBuildLoad2(b, pointer, kept_memory, ""), LLVMGetOperand(*restore, 0));
    LLVMBuildStore(b,
                   LLVMBuildSelect(b, is_freed, zero, LLVMBuildLoad2(b, count, kept_room, ""), ""),
                   kept_room);
  }
}

static void reuse_in(LLVMBuilderRef builder, LLVMValueRef function, LLVMTargetDataRef layout) {
  Frame frame = {.builder = builder, .entry = LLVMGetEntryBasicBlock(function)};
  for (LLVMBasicBlockRef block = frame.entry; block; block = LLVMGetNextBasicBlock(block))
    for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
      if (is_restore(at))
        BRAID_PUSH(frame.restores, at);
      else if (block != frame.entry && LLVMIsAAllocaInst(at) && !alloca_may_outlive_turn(at))
        BRAID_PUSH(frame.allocas, at);
  BRAID_EACH (site, frame.allocas)
    (is_small(*site, layout) ? hoist : recycle)(&frame, *site);
  free((void *)frame.allocas.items);
  free((void *)frame.restores.items);
}

void stack_reuse_allocas(LLVMBuilderRef builder, LLVMModuleRef code) {
  for (LLVMValueRef fn = LLVMGetFirstFunction(code); fn; fn = LLVMGetNextFunction(fn))
    if (!LLVMIsDeclaration(fn))
      reuse_in(builder, fn, LLVMGetModuleDataLayout(code));
}
