#include "host.h"

#include "braid/object.h"
#include "common.h"
#include "stack.h"

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

/* What vector.print becomes. MLIR's own definitions are in a library that needs LLVM. */
static const struct {
  const char *name, *format;
} printers[] = {{"printI64", "%lld"}, {"printU64", "%llu"},  {"printF32", "%g"},
                {"printF64", "%lg"},  {"printString", "%s"}, {"printOpen", "( "},
                {"printClose", " )"}, {"printComma", ", "},  {"printNewline", "\n"}};

static void define_printer(LLVMBuilderRef builder, LLVMValueRef printer, const char *format) {
  LLVMModuleRef code = LLVMGetGlobalParent(printer);
  LLVMContextRef context = LLVMGetModuleContext(code);
  LLVMTypeRef pointer = LLVMPointerTypeInContext(context, 0);
  LLVMTypeRef type = LLVMFunctionType(LLVMInt32TypeInContext(context), &pointer, 1, true);
  LLVMSetLinkage(printer, LLVMInternalLinkage);
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, printer, ""));
  LLVMValueRef arguments[] = {LLVMBuildGlobalString(builder, format, ""),
                              LLVMGetFirstParam(printer)};
  if (arguments[1] && LLVMTypeOf(arguments[1]) == LLVMFloatTypeInContext(context))
    arguments[1] = LLVMBuildFPExt(builder, arguments[1], LLVMDoubleTypeInContext(context), "");
  LLVMValueRef callee = LLVMGetNamedFunction(code, "printf");
  LLVMBuildCall2(builder, type, callee ? callee : LLVMAddFunction(code, "printf", type), arguments,
                 arguments[1] ? 2 : 1, "");
  LLVMBuildRetVoid(builder);
}

static bool returns(LLVMValueRef function, LLVMTypeRef type) {
  return LLVMGetReturnType(LLVMGlobalGetValueType(function)) == type;
}

static LLVMValueRef call(LLVMBuilderRef builder, LLVMValueRef function) {
  return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, NULL, 0, "");
}

typedef struct Structor {
  unsigned long long priority;
  int position;
  LLVMValueRef function;
} Structor;

static int compare_structors(const void *left, const void *right) {
  const Structor *a = left, *b = right;
  return a->priority != b->priority ? BRAID_COMPARE(a->priority, b->priority)
                                    : BRAID_COMPARE(a->position, b->position);
}

/* Kernels are loaded by constructors. The JIT's C API cannot run those, and in an executable the
 * destructors would come after the driver's own; so `main` makes the calls instead. */
static void call_structors(LLVMBuilderRef builder, LLVMModuleRef code, const char *name,
                           bool in_reverse) {
  LLVMValueRef global = LLVMGetNamedGlobal(code, name);
  LLVMValueRef list = global ? LLVMGetInitializer(global) : NULL;
  BRAID_ARRAY(Structor) structors = {0};
  for (int i = 0; list && i < LLVMGetNumOperands(list); i++) {
    LLVMValueRef entry = LLVMGetOperand(list, (unsigned)i);
    BRAID_PUSH(structors, (Structor){LLVMConstIntGetZExtValue(LLVMGetOperand(entry, 0)), i,
                                     LLVMGetOperand(entry, 1)});
  }
  BRAID_SORT(structors, compare_structors);
  for (size_t i = 0; i < structors.count; i++)
    call(builder, structors.items[in_reverse ? structors.count - 1 - i : i].function);
  free(structors.items);
  if (global)
    LLVMDeleteGlobal(global);
}

static Problem define_main(LLVMBuilderRef builder, LLVMModuleRef code, LLVMValueRef entry,
                           const char *name) {
  LLVMContextRef context = LLVMGetModuleContext(code);
  LLVMTypeRef i32 = LLVMInt32TypeInContext(context);
  if (!entry || LLVMIsDeclaration(entry))
    return braid__problem("the program defines no @%s; name another function with --entry", name);
  if (LLVMCountParams(entry) > 0 ||
      (!returns(entry, i32) && !returns(entry, LLVMVoidTypeInContext(context))))
    return braid__problem("@%s must take nothing, and return nothing or an i32 exit status", name);
  LLVMValueRef start = LLVMAddFunction(code, "main", LLVMFunctionType(i32, NULL, 0, false));
  LLVMPositionBuilderAtEnd(builder, LLVMAppendBasicBlockInContext(context, start, ""));
  call_structors(builder, code, "llvm.global_ctors", false);
  LLVMValueRef status = call(builder, entry);
  call_structors(builder, code, "llvm.global_dtors", true);
  LLVMBuildRet(builder, returns(entry, i32) ? status : LLVMConstNull(i32));
  return NULL;
}

typedef struct Completion {
  const char *entry;
  Problem problem; /* only the first part writes it */
} Completion;

static MlirLogicalResult complete(LLVMModuleRef code, bool is_first, void *data) {
  Completion *completion = data;
  LLVMContextRef context = LLVMGetModuleContext(code);
  LLVMBuilderRef builder = LLVMCreateBuilderInContext(context);
  for (size_t i = 0; i < BRAID_COUNT(printers); i++) {
    LLVMValueRef printer = LLVMGetNamedFunction(code, printers[i].name);
    if (printer && LLVMIsDeclaration(printer) && returns(printer, LLVMVoidTypeInContext(context)))
      define_printer(builder, printer, printers[i].format);
  }
  LLVMValueRef entry = LLVMGetNamedFunction(code, completion->entry),
               rival = LLVMGetNamedFunction(code, "main");
  if (rival)
    LLVMSetValueName2(rival, "braid.main", strlen("braid.main"));
  if (is_first)
    completion->problem = define_main(builder, code, entry, completion->entry);
  stack_reuse_allocas(builder, code);
  LLVMDisposeBuilder(builder);
  return is_first && completion->problem ? mlirLogicalResultFailure() : mlirLogicalResultSuccess();
}

/* An executable is for another machine, so it assumes nothing of the CPU. */
LLVMMemoryBufferRef host_compile(BraidRunner *runner, const Options *options,
                                 MlirOperation module) {
  Completion completion = {options->entry, NULL};
  char *triple = LLVMGetDefaultTargetTriple();
  Text bytes = {0};
  braid_runner_emit_object(runner, module,
                           &(BraidObjectOptions){.triple = triple,
                                                 .cpu = options->executable ? NULL : "native",
                                                 .edit = complete,
                                                 .first_symbol = options->entry,
                                                 .data = &completion},
                           braid__collect, &bytes);
  LLVMDisposeMessage(triple);
  braid__report(completion.problem);
  LLVMMemoryBufferRef object =
      bytes.data ? LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.data, bytes.length, "host")
                 : NULL;
  free(bytes.data);
  return object;
}
