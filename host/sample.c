#include "sample.h"

#include "bridge/codegen.h"
#include "support/hash.h"
#include "support/memory.h"

#include <llvm-c/Core.h>

/* A trial of the calibration must hold many samples. */
enum { STATEMENTS = 12 };

static const LLVMOpcode opcodes[] = {LLVMAdd, LLVMSub, LLVMMul, LLVMAnd, LLVMOr, LLVMXor};

/* A loop that reads and writes an array, and may leave after any statement. */
static void build_function(LLVMModuleRef code, LLVMBuilderRef builder, uint64_t random) {
  LLVMContextRef context = LLVMGetModuleContext(code);
  LLVMTypeRef number = LLVMInt64TypeInContext(context);
  LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0);
  LLVMValueRef function = LLVMAddFunction(code, "f", LLVMFunctionType(number, &pointer, 1, false));
  LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(context, function, "");
  LLVMBasicBlockRef loop = LLVMAppendBasicBlockInContext(context, function, "");
  LLVMBasicBlockRef done = LLVMAppendBasicBlockInContext(context, function, "");
  LLVMPositionBuilderAtEnd(builder, entry);
  LLVMValueRef variable = LLVMBuildAlloca(builder, number, "");
  LLVMBuildStore(builder, LLVMConstInt(number, 1, false), variable);
  LLVMBuildBr(builder, loop);

  LLVMPositionBuilderAtEnd(builder, loop);
  LLVMValueRef values[STATEMENTS + 1] = {LLVMBuildLoad2(builder, number, variable, "")};
  for (unsigned i = 1; i <= STATEMENTS; i++) {
    uint64_t dice = braid__random(&random);
    LLVMValueRef place =
        LLVMBuildGEP2(builder, number, LLVMGetParam(function, 0), &values[dice % i], 1, "");
    values[i] = LLVMBuildBinOp(builder, opcodes[(dice >> 8) % BRAID_COUNT(opcodes)], values[i - 1],
                               LLVMBuildLoad2(builder, number, place, ""), "");
    LLVMBuildStore(builder, values[i], dice >> 16 & 1 ? place : variable);
    if (i % 4 == 0) {
      LLVMBasicBlockRef next = LLVMAppendBasicBlockInContext(context, function, "");
      LLVMBuildCondBr(builder, LLVMBuildIsNull(builder, values[i], ""), done, next);
      LLVMPositionBuilderAtEnd(builder, next);
    }
  }
  LLVMBuildBr(builder, loop);
  LLVMPositionBuilderAtEnd(builder, done);
  LLVMBuildRet(builder, LLVMBuildLoad2(builder, number, variable, ""));
}

static void ignore_pass(MlirStringRef pass, MlirStringRef function, void *data) {
  (void)pass, (void)function, (void)data;
}

static void ignore_end(void *data) { (void)data; }

static void ignore_bytes(MlirStringRef bytes, void *data) { (void)bytes, (void)data; }

void braid__compile_sample(uint64_t seed) {
  char *triple = LLVMGetDefaultTargetTriple();
  LLVMTargetMachineRef machine =
      braid__machine_create(&(BraidObjectOptions){'2', triple, "", .features = ""}, 0);
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef code = LLVMModuleCreateWithNameInContext("", context);
  LLVMSetTarget(code, triple);
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
  LLVMSetModuleDataLayout(code, layout);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  build_function(code, builder, seed);
  LLVMDisposeBuilder(builder);

  PassWatcher nobody = {ignore_pass, ignore_end, NULL};
  braid__optimize(code, machine, '2', nobody);
  braid__generate(code, machine, nobody, ignore_bytes, NULL);
  LLVMDisposeTargetData(layout);
  LLVMContextDispose(context);
  LLVMDisposeTargetMachine(machine);
  LLVMDisposeMessage(triple);
}
