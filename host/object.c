#include "compilation.h"

#include "bridge/context.h"
#include "bridge/streams.h"
#include "loop/loop.h"
#include "runner/runner.h"
#include "support/problem.h"
#include "support/string_list.h"

#include <llvm-c/Core.h>
#include <mlir-c/BuiltinAttributes.h>
#include <mlir-c/Dialect/LLVM.h>
#include <mlir-c/RegisterEverything.h>

/* Roughly the microseconds that LLVM takes for an instruction. */
enum { COST_PER_INSTRUCTION = 50 };

typedef struct Emission {
  Compilation compilation;
  StringList strings; /* of its options */
  Loop loop;
  atomic_bool has_failed;
} Emission;

/* The target */

static void prepare_llvm(void) {
  LLVMInitializeAllTargetInfos();
  LLVMInitializeAllTargets();
  LLVMInitializeAllTargetMCs();
  LLVMInitializeAllAsmPrinters();
  LLVMInitializeAllAsmParsers();
  braid__streams_prepare();
}

static const char *keep_message(Emission *emission, char *message) {
  const char *kept = braid__list_add(&emission->strings, message);
  LLVMDisposeMessage(message);
  return kept;
}

static const char *own_triple(Emission *emission) {
  MlirAttribute stated = braid__attribute(emission->compilation.module, "llvm.target_triple");
  MlirStringRef text =
      mlirAttributeIsNull(stated) ? braid__ref("") : mlirStringAttrGetValue(stated);
  return text.length ? braid__list_add_bytes(&emission->strings, text.data, text.length)
                     : keep_message(emission, LLVMGetDefaultTargetTriple());
}

/* Left to itself, LLVM would print a warning and compile for some other CPU. */
static Problem check_cpu(Compilation *compilation) {
  BraidObjectOptions *options = &compilation->options;
  BraidObjectOptions plain = {options->level, options->triple, "", .features = ""};
  LLVMTargetMachineRef machine = braid__machine_create(&plain, MAX_FOLDED_BYTES);
  Problem problem = NULL;
  if (*options->cpu && !braid__machine_knows_cpu(machine, options->cpu))
    problem = braid__problem("LLVM knows no CPU '%s' for '%s'", options->cpu, options->triple);
  for (const char *each = options->features; *each && !problem; each += *each == ',') {
    int length = (int)strcspn(each, ",");
    if (length == 0 || !strchr("+-", *each))
      problem = braid__problem("the feature '%.*s' must begin with + or -", length, each);
    else if (!braid__machine_knows_feature(machine,
                                           mlirStringRefCreate(each + 1, (size_t)length - 1)))
      problem = braid__problem("LLVM knows no feature '%.*s' for '%s'", length - 1, each + 1,
                               options->triple);
    each += length;
  }
  if (!braid__machine_makes_elf(machine))
    options->parts = 1; /* no linker here joins other formats */
  LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
  compilation->has_data = LLVMByteOrder(layout) == LLVMLittleEndian;
  compilation->has_placeholders =
      compilation->has_data && braid__machine_makes_elf(machine) && LLVMPointerSize(layout) == 8;
  LLVMDisposeTargetData(layout);
  LLVMDisposeTargetMachine(machine);
  return problem;
}

/* What the small code model can address, and the model that can address more. */
typedef struct Reach {
  const char *triple; /* its start */
  unsigned gibibytes;
  const char *flags; /* that ask for `model` */
  BraidCodeModel model;
} Reach;

static const Reach *reach_of(const char *triple) {
  static const Reach reaches[] = {
      {"x86_64", 2, "--code-model=medium", BRAID_CODE_MODEL_MEDIUM},
      {"aarch64", 4, "--code-model=large --relocation-model=static", BRAID_CODE_MODEL_LARGE},
      {"riscv64", 2, "--code-model=large --relocation-model=static", BRAID_CODE_MODEL_LARGE},
      {"powerpc64", 2, "--code-model=large", BRAID_CODE_MODEL_LARGE},
      {"loongarch64", 2, "--code-model=large", BRAID_CODE_MODEL_LARGE}};
  for (const Reach *reach = reaches; reach < reaches + BRAID_COUNT(reaches); reach++)
    if (braid__ref_starts_with(braid__ref(triple), reach->triple))
      return reach;
  return NULL;
}

/* LLVM would end the process on a model that the target lacks. */
static Problem check_code_model(Compilation *compilation) {
  const BraidObjectOptions *options = &compilation->options;
  const Reach *reach = reach_of(options->triple);
  if (options->code_model == BRAID_CODE_MODEL_SMALL)
    return NULL;
  compilation->has_far_data = reach && reach->model == BRAID_CODE_MODEL_MEDIUM;
  return reach && options->code_model >= reach->model &&
                 options->code_model <= BRAID_CODE_MODEL_LARGE
             ? NULL
             : braid__problem("that code model gives no more room on '%s'", options->triple);
}

/* The linker would fail much later, with a line for each relocation. The rest of the program is
 * given some room too. */
static bool check_reach(const Compilation *compilation) {
  enum { ROOM = 16 << 20 };
  uint64_t bytes = 0;
  BRAID_EACH (symbol, compilation->symbols.all)
    bytes += symbol->data.size;
  const Reach *reach = reach_of(compilation->options.triple);
  if (!reach || compilation->options.code_model != BRAID_CODE_MODEL_SMALL ||
      bytes + ROOM <= (uint64_t)reach->gibibytes << 30)
    return true;
  braid_emit(
      mlirOperationGetLocation(compilation->module), MlirDiagnosticError,
      "cannot make an object: its data takes %.2f GiB, and relocations can address %u GiB for "
      "the whole program; use %s",
      (double)bytes / (1 << 30), reach->gibibytes, reach->flags);
  return false;
}

static Problem choose_target(Emission *emission) {
  Compilation *compilation = &emission->compilation;
  BraidObjectOptions *options = &compilation->options;
  options->level = (char)(options->level ? options->level : '2');
  if (!strchr("0123sz", options->level) || options->relocation > BRAID_RELOCATION_DYNAMIC_NO_PIC)
    return braid__problem("there is no such optimization level or relocation model");
  const char *own = keep_message(emission, LLVMNormalizeTargetTriple(own_triple(emission)));
  options->triple =
      options->triple ? keep_message(emission, LLVMNormalizeTargetTriple(options->triple)) : own;
  compilation->keeps_layout = strcmp(options->triple, own) == 0 &&
                              braid__has_attribute(compilation->module, "llvm.data_layout");
  if (LLVMGetTargetFromTriple(options->triple, &(LLVMTargetRef){NULL}, NULL))
    return braid__problem("LLVM has no back end for '%s'", options->triple);

  compilation->sets_cpu = options->cpu && *options->cpu;
  options->features = options->features ? options->features : "";
  if (!compilation->sets_cpu)
    options->cpu = strncmp(options->triple, "x86_64", strlen("x86_64")) == 0 ? "x86-64" : "";
  bool is_native = strcmp(options->cpu, "native") == 0;
  if (is_native)
    options->cpu = keep_message(emission, LLVMGetHostCPUName());
  Problem problem = check_cpu(compilation);
  if (is_native) {
    char *all = braid__format("%s%s%s", keep_message(emission, LLVMGetHostCPUFeatures()),
                              *options->features ? "," : "", options->features);
    options->features = braid__list_add(&emission->strings, all);
    free(all);
  }
  return problem ? problem : check_code_model(compilation);
}

/* The parts */

/* Offloading has one table of entries, and its own numbering, for the whole module. */
static bool offloads(MlirOperation module) {
  MlirAttribute triples = braid__attribute(module, "omp.target_triples");
  MlirAttribute is_device = braid__attribute(module, "omp.is_target_device");
  return (!mlirAttributeIsNull(triples) && mlirArrayAttrGetNumElements(triples) > 0) ||
         (!mlirAttributeIsNull(is_device) && mlirBoolAttrGetValue(is_device));
}

static void plan_parts(Compilation *compilation, bool in_turn) {
  const BraidObjectOptions *options = &compilation->options;
  BraidScope *scope = braid_scope_open(LLVM_CATEGORY, "partition", (MlirOperation){NULL});
  braid__symbols_read(&compilation->symbols, compilation->module, compilation->has_data, in_turn);
  const Symbol *first = braid__symbol_named(
      &compilation->symbols, braid__ref(options->first_symbol ? options->first_symbol : ""));
  compilation->partition = braid__partition(
      &compilation->symbols,
      offloads(compilation->module) ? 1 : BRAID_MIN(options->parts, BRAID_MAX_PARTS), first,
      options->level != '0');
  compilation->objects = BRAID_NEW_ARRAY(Text, compilation->partition.parts.count);
  braid_scope_close(scope);
}

/* Only the first part to fail reports that, whatever the schedule. */
static void compile_part(void *data, size_t index) {
  Emission *emission = data;
  if (!braid__is_cancelled(braid__strand()->runner) &&
      braid__compile_part(&emission->compilation, index))
    return;
  emission->has_failed = true;
  braid__loop_cut(&emission->loop, index + 1);
}

static void take_part(void *emission, size_t index) {
  braid__loop_take(&((Emission *)emission)->loop, index);
}

/* A part is known by the largest function that it owns. */
static void describe_part(void *data, size_t index, BraidTaskInfo *info) {
  const Symbol *largest = NULL;
  BRAID_EACH (member, ((Emission *)data)->compilation.partition.parts.items[index].members)
    if (member->role == ROLE_OWNED && (!largest || member->symbol->size > largest->size))
      largest = member->symbol;
  *info =
      braid__task_info("job", largest ? largest->op : (MlirOperation){NULL}, braid__ref("object"));
}

static void compile_parts(Emission *emission, bool in_turn) {
  const Partition *partition = &emission->compilation.partition;
  size_t count = partition->parts.count;
  uint64_t *costs = BRAID_NEW_ARRAY(uint64_t, count);
  for (size_t i = 0; i < count; i++)
    costs[i] = partition->parts.items[i].cost * COST_PER_INSTRUCTION + 10000;
  emission->loop = (Loop){.collector.parent = *braid__strand(),
                          .count = count,
                          .item = compile_part,
                          .data = emission,
                          .flow = FLOW_ALL,
                          .opens_task_scopes = true};
  BraidLoop tasks = {count, take_part, emission, costs, .describe = describe_part};
  braid__sequence_commit(braid__loop_run(&emission->loop, in_turn ? NULL : &tasks));
  free(costs);
}

static void emit(void *data) {
  Emission *emission = data;
  Compilation *compilation = &emission->compilation;
  Strand *strand = braid__strand();
  MlirContext context = mlirOperationGetContext(compilation->module);
  if (!mlirContextEqual(strand->context, context))
    braid__strand_leave_run(strand);
  strand->context = context;
  bool in_turn = strand->runner->needs_serial || !braid__context_is_multithreaded(context);
  mlirRegisterAllLLVMTranslations(context);
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__llvm__(), context);
  plan_parts(compilation, in_turn);
  if ((emission->has_failed = !check_reach(compilation)))
    return;
  size_t count = compilation->partition.parts.count;
  braid_phase_annotate((BraidTraceArg){.key = "parts", .number = (int64_t)count});
  compile_parts(emission, in_turn || count == 1);
  if (emission->has_failed || count == 1)
    return;
  BraidScope *scope = braid_scope_open(LLVM_CATEGORY, "join", (MlirOperation){NULL});
  emission->has_failed = !braid__join_parts(compilation);
  braid_scope_close(scope);
}

MlirLogicalResult braid_runner_emit_object(BraidRunner *runner, MlirOperation module,
                                           const BraidObjectOptions *options,
                                           MlirStringCallback write, void *data) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, prepare_llvm);
  atomic_store_explicit(&runner->has_emitted_object, true, memory_order_relaxed);
  Emission emission = {.compilation = {module, .options = BRAID_OR_ZERO(options)}};
  Compilation *compilation = &emission.compilation;
  Problem problem = braid__op_is_module(module) ? choose_target(&emission)
                                                : braid__problem("it needs a builtin.module");
  if (problem)
    braid_emit(mlirOperationGetLocation(module), MlirDiagnosticError, "cannot make an object: %s",
               problem);
  else
    braid_runner_phase(runner, "object", "Object file", emit, &emission);
  bool succeeded = compilation->objects && !emission.has_failed;
  if (succeeded)
    braid__placeholders_fill(compilation, &compilation->objects[0], write, data);

  for (size_t i = 0; compilation->objects && i < compilation->partition.parts.count; i++)
    free(compilation->objects[i].data);
  free(compilation->objects);
  braid__partition_destroy(&compilation->partition);
  braid__symbols_destroy(&compilation->symbols);
  braid__list_free(&emission.strings);
  free(problem);
  return braid__result(succeeded);
}
