/* The job that takes one part from MLIR to an object of its own.
 *
 * A local symbol that another part refers to is made hidden and external, here and there, under its
 * own name. The join makes it local again. */
#include "compilation.h"

#include "braid/instrument.h"
#include "bridge/context.h"
#include "jobs/job.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Core.h>

/* A step of the job, or one of LLVM's passes, that is under way. */
typedef struct Activity {
  BraidScope *scope;
  MlirOperation function; /* may be null */
  char name[64];
} Activity;

/* LLVM's passes do not nest deeply, once their managers are left out. */
enum { MAX_ACTIVITIES = 8 };

typedef struct PartJob {
  Job base;
  Compilation *compilation;
  size_t index;
  LLVMContextRef context;
  LLVMTargetMachineRef machine;
  LLVMModuleRef code;
  Activity activities[MAX_ACTIVITIES];
  size_t depth;
  Placeholders placeholders;
  bool has_error;
} PartJob;

static const Part *part_of(const PartJob *job) {
  return &job->compilation->partition.parts.items[job->index];
}

static void begin(MlirStringRef name, MlirStringRef function, void *data) {
  PartJob *job = data;
  if (job->depth++ >= MAX_ACTIVITIES)
    return;
  Activity *activity = &job->activities[job->depth - 1];
  const Symbol *symbol = braid__symbol_named(&job->compilation->symbols, function);
  size_t length = BRAID_MIN(name.length, sizeof activity->name - 1);
  *(char *)mempcpy(activity->name, name.data, length) = '\0';
  activity->function = symbol ? symbol->op : (MlirOperation){NULL};
  activity->scope = braid_scope_open(LLVM_CATEGORY, activity->name, activity->function);
}

static void end(void *data) {
  PartJob *job = data;
  if (--job->depth < MAX_ACTIVITIES)
    braid_scope_close(job->activities[job->depth].scope);
}

static void report(Job *base, const char *error) {
  PartJob *job = (PartJob *)base;
  MlirOperation function = job->depth
                               ? job->activities[BRAID_MIN(job->depth, MAX_ACTIVITIES) - 1].function
                               : (MlirOperation){NULL};
  int length = (int)strlen(error);
  while (length > 0 && error[length - 1] == '\n')
    length--;
  if (mlirOperationIsNull(function))
    braid_emit(mlirOperationGetLocation(job->compilation->module), MlirDiagnosticError,
               "cannot compile the module: %.*s", length, error);
  else
    braid_emit(mlirOperationGetLocation(function), MlirDiagnosticError,
               "cannot compile @%.*s: %.*s", BRAID_REF_ARGS(braid_op_symbol(function)), length,
               error);
  job->has_error = true;
}

/* Translation */

static void remove_attribute(MlirOperation op, const char *name) {
  mlirOperationRemoveAttributeByName(op, braid__ref(name));
}

static MlirOperation copy_member(Member member) {
  MlirOperation original = member.symbol->op;
  if (member.symbol->kind == SYMBOL_COMDATS)
    return braid__op_clone_empty(original);
  bool is_stub = member.role == ROLE_DECLARED && member.symbol->kind != SYMBOL_ALIAS;
  bool is_empty = is_stub || member.symbol->data.size > 0;
  MlirOperation copy =
      is_empty ? braid__op_clone_without_regions(original) : mlirOperationClone(original);
  if (is_empty)
    remove_attribute(copy, "value");
  if (member.role < ROLE_OWNED && member.symbol->kind == SYMBOL_GLOBAL)
    remove_attribute(copy, "dbg_exprs");
  if (is_stub) {
    remove_attribute(copy, "comdat");
    remove_attribute(copy, "personality");
    braid__op_set_location(copy, mlirLocationUnknownGet(mlirOperationGetContext(copy)));
  }
  return copy;
}

static MlirOperation copy_part(const PartJob *job) {
  MlirOperation module = braid__op_clone_empty(job->compilation->module), comdats = {NULL};
  if (job->index > 0)
    remove_attribute(module, "llvm.module_asm");
  BRAID_EACH (member, part_of(job)->members) {
    MlirOperation copy = copy_member(*member);
    mlirBlockAppendOwnedOperation(braid__body_of(member->symbol->comdats ? comdats : module), copy);
    if (member->symbol->kind == SYMBOL_COMDATS)
      comdats = copy;
  }
  return module;
}

static void link_member(const PartJob *job, Member member) {
  const Symbol *symbol = member.symbol;
  LLVMValueRef value =
      symbol->kind <= SYMBOL_ALIAS ? braid__find_global(job->code, symbol->name) : NULL;
  if (!value || member.role == ROLE_COPIED ||
      !braid__is_exported(&job->compilation->partition, symbol))
    return;
  if (member.role == ROLE_DECLARED) {
    value = braid__make_declaration(value);
  } else if (member.role == ROLE_IMPORTED) {
    LLVMSetLinkage(value, LLVMAvailableExternallyLinkage);
    LLVMSetComdat(value, NULL);
  } else if (symbol->linkage == LINKAGE_LOCAL) {
    LLVMSetLinkage(value, LLVMExternalLinkage);
  } else if (symbol->linkage == LINKAGE_ONCE) {
    bool is_odr = LLVMGetLinkage(value) == LLVMLinkOnceODRLinkage;
    LLVMSetLinkage(value, is_odr ? LLVMWeakODRLinkage : LLVMWeakAnyLinkage);
  }
  if (symbol->linkage != LINKAGE_LOCAL)
    return;
  LLVMSetVisibility(value, LLVMHiddenVisibility);
  /* Or a local function called `floor` would be taken for the C library's. */
  unsigned no_builtin = LLVMGetEnumAttributeKindForName("nobuiltin", strlen("nobuiltin"));
  if (LLVMIsAFunction(value))
    LLVMAddAttributeAtIndex(value, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(job->context, no_builtin, 0));
}

static void set_string(LLVMValueRef function, const char *key, const char *value) {
  LLVMContextRef context = LLVMGetValueContext(function);
  LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                          LLVMCreateStringAttribute(context, key, (unsigned)strlen(key), value,
                                                    (unsigned)strlen(value)));
}

/* A function's own CPU and features would otherwise hide those of the options. */
static void retarget(const Compilation *compilation, LLVMValueRef function) {
  static const char key[] = "target-features";
  if (compilation->sets_cpu) {
    set_string(function, "target-cpu", compilation->options.cpu);
    LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, "tune-cpu",
                                     strlen("tune-cpu"));
  }
  LLVMAttributeRef own =
      LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key, strlen(key));
  if (!own || !*compilation->options.features)
    return;
  unsigned length = 0;
  const char *text = LLVMGetStringAttributeValue(own, &length);
  char *both = braid__format("%.*s,%s", (int)length, text, compilation->options.features);
  set_string(function, key, both);
  free(both);
}

static void set_target(const PartJob *job) {
  LLVMSetTarget(job->code, job->compilation->options.triple);
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(job->machine);
  if (!job->compilation->keeps_layout)
    LLVMSetModuleDataLayout(job->code, layout);
  LLVMDisposeTargetData(layout);
  for (LLVMValueRef each = LLVMGetFirstFunction(job->code); each; each = LLVMGetNextFunction(each))
    if (!LLVMIsDeclaration(each))
      retarget(job->compilation, each);
}

static void translate(PartJob *job) {
  const BraidObjectOptions *options = &job->compilation->options;
  MlirOperation module = copy_part(job);
  job->code = braid__translate(module, job->context);
  mlirOperationDestroy(module);
  if (!job->code) {
    job->has_error = true;
    return;
  }
  BRAID_EACH (member, part_of(job)->members)
    link_member(job, *member);
  BRAID_EACH (member, part_of(job)->members)
    if (member->role == ROLE_OWNED && member->symbol->data.size > 0)
      braid__placeholder_make(job->compilation, member->symbol,
                              braid__find_global(job->code, member->symbol->name),
                              &job->placeholders);
  set_target(job);
  if (options->edit)
    job->has_error =
        mlirLogicalResultIsFailure(options->edit(job->code, job->index == 0, options->data));
  char *problem = NULL;
  if (!job->has_error && LLVMVerifyModule(job->code, LLVMReturnStatusAction, &problem))
    report(&job->base, problem);
  LLVMDisposeMessage(problem);
}

/* The steps */

static void optimize(PartJob *job) {
  braid__optimize(job->code, job->machine, job->compilation->options.level,
                  (PassWatcher){begin, end, job});
}

static void generate(PartJob *job) {
  braid__placeholders_settle(job->compilation, job->code, &job->placeholders);
  if (!braid__generate(job->code, job->machine, (PassWatcher){begin, end, job}, braid__collect,
                       &job->compilation->objects[job->index]))
    report(&job->base, "LLVM writes no object files for this target");
}

static bool step(PartJob *job, const char *name, void (*work)(PartJob *)) {
  begin(braid__ref(name), braid__ref(""), job);
  work(job);
  end(job);
  return !job->has_error;
}

static bool run_steps(void *job) {
  return step(job, "translate", translate) && step(job, "optimize", optimize) &&
         step(job, "generate", generate);
}

static bool run_job(void *data) {
  PartJob *job = data;
  job->context = braid__job_create_context(&job->base);
  LLVMContextSetDiscardValueNames(job->context, true);
  job->machine = braid__machine_create(&job->compilation->options, MAX_FOLDED_BYTES);
  bool abandoned = false, succeeded = braid__job_survive(&job->base, run_steps, job, &abandoned);
  while (job->depth > 0)
    end(job);
  free(job->placeholders.items);
  if (!abandoned) {
    LLVMContextDispose(job->context); /* and the module in it */
    LLVMDisposeTargetMachine(job->machine);
  }
  return succeeded;
}

bool braid__compile_part(Compilation *compilation, size_t index) {
  PartJob job = {{report, .survives_crashes = true}, compilation, .index = index};
  return braid__job_order_errors(&job.base, run_job, &job);
}
