#include "pass/facts.h"

#include "bridge/passes.h"
#include "pass/registry.h"

typedef struct Facts {
  MlirStringRef name;
  BraidThreading threading;
  bool runs_its_options; /* they hold pipelines, which it may not declare */
} Facts;

#define NAME(text) {text, sizeof(text) - 1}
/* It can be nested under a function, yet adds declarations or globals to the module around it. */
#define WRITES_PARENT(text) {NAME(text), .threading = BRAID_THREADING_WRITES_PARENT}
/* It writes straight to a stream or a file, which no transcript can put in order. */
#define PRINTS(text) {NAME(text), .threading = BRAID_THREADING_SERIAL}

static const Facts upstream[] = {
    {NAME("composite-fixed-point-pass"), .runs_its_options = true},
    {NAME("inline"), .runs_its_options = true},
    WRITES_PARENT("convert-math-to-xevm"),
    WRITES_PARENT("convert-memref-to-spirv"),
    WRITES_PARENT("convert-nvgpu-to-nvvm"),
    WRITES_PARENT("convert-scf-to-spirv"),
    WRITES_PARENT("convert-shard-to-mpi"),
    WRITES_PARENT("convert-to-llvm"),
    WRITES_PARENT("convert-vector-to-llvm"),
    WRITES_PARENT("convert-xevm-to-llvm"),
    PRINTS("print-ir"),
    PRINTS("print-op-stats"),
    PRINTS("snapshot-op-locations"),
    PRINTS("transform-interpreter"), /* and does whatever else its script says */
    PRINTS("view-op-graph"),
};

/* From braid_pass_set_threading. */
static BRAID_ARRAY(Facts) declared;

static const Facts *find_in(const Facts *table, size_t count, MlirStringRef name) {
  for (size_t i = 0; i < count; i++)
    if (table[i].name.length == name.length && !memcmp(table[i].name.data, name.data, name.length))
      return &table[i];
  return NULL;
}

static Facts facts_of(MlirStringRef name) {
  const Facts *facts = find_in(declared.items, declared.count, name);
  facts = facts ? facts : find_in(upstream, BRAID_COUNT(upstream), name);
  return facts ? *facts : (Facts){0};
}

/* The program's entry for a pass, which starts as a copy of Braid's. */
static Facts *declared_facts(const char *name) {
  const Facts *found = find_in(declared.items, declared.count, braid__ref(name));
  if (found)
    return &declared.items[found - declared.items];
  Facts facts = facts_of(braid__ref(name));
  facts.name = braid__ref(braid__format("%s", name));
  BRAID_PUSH(declared, facts);
  return &declared.items[declared.count - 1];
}

MlirLogicalResult braid_pass_set_threading(const char *name, BraidThreading threading) {
  if (!braid__mlir_pass_is_registered(braid__ref(name)))
    return mlirLogicalResultFailure();
  Facts *facts = declared_facts(name);
  facts->threading = BRAID_MAX(facts->threading, threading);
  return mlirLogicalResultSuccess();
}

static void raise_to(BraidThreading *threading, BraidThreading floor) {
  if (*threading < floor)
    *threading = floor;
}

BraidThreading braid__threading_by_name(const BraidRunner *runner, MlirStringRef name) {
  BraidThreading threading = facts_of(name).threading;
  const BraidPassDef *def = braid__registered_pass(name);
  if (def)
    raise_to(&threading, def->threading);
  if (runner && braid__ref_in(name, runner->options.parent_writers))
    raise_to(&threading, BRAID_THREADING_WRITES_PARENT);
  if (runner && braid__ref_in(name, runner->options.serial_passes))
    raise_to(&threading, BRAID_THREADING_SERIAL);
  return threading;
}

typedef struct Survey {
  const BraidRunner *runner;
  MlirDialectRegistry needs; /* of the one pass, so that what they declare is its own */
  BraidThreading threading;
} Survey;

static void survey_manager(Survey *survey, MlirOpPassManager manager) {
  for (size_t i = 0; i < braid__manager_size(manager); i++) {
    MlirPass pass = braid__manager_pass(manager, i);
    raise_to(&survey->threading,
             braid__threading_by_name(survey->runner, braid__mlir_pass_name(pass)));
    if (braid__adaptor_size(pass) == 0)
      braid__mlir_pass_add_needs(pass, survey->needs);
    for (size_t j = 0; j < braid__adaptor_size(pass); j++)
      survey_manager(survey, braid__adaptor_manager(pass, j));
  }
}

static void survey_element(Survey *survey, MlirStringRef name) {
  MlirOpPassManager scratch = braid__manager_create(braid__ref("any"));
  mlirOpPassManagerAddPipeline(scratch, name, braid__discard, NULL);
  survey_manager(survey, scratch);
  braid__manager_destroy(scratch);
}

/* Takes each word of the options that names a pass for one that will be run. A false match costs
 * only parallelism. */
static void survey_options(Survey *survey, MlirPass pass) {
  bool runs_them = facts_of(braid__mlir_pass_name(pass)).runs_its_options;
  Text text = {0};
  braid__mlir_pass_print(pass, braid__collect, &text);
  for (char *rest = strchr(braid__text_string(&text), '{'); rest;) {
    MlirStringRef word = braid__ref(strsep(&rest, " \t\r\n,=(){}'\""));
    if (word.length == 0 || !braid__mlir_pass_is_registered(word))
      continue;
    raise_to(&survey->threading, braid__threading_by_name(survey->runner, word));
    if (runs_them)
      survey_element(survey, word);
  }
  free(text.data);
}

BraidThreading braid__survey_pass(const BraidRunner *runner, MlirPass pass,
                                  MlirDialectRegistry needs) {
  Survey survey = {runner, mlirDialectRegistryCreate(),
                   braid__threading_by_name(runner, braid__mlir_pass_name(pass))};
  braid__mlir_pass_add_needs(pass, survey.needs);
  survey_options(&survey, pass);
  for (BraidThreading each = BRAID_THREADING_WRITES_PARENT; each <= BRAID_THREADING_CALLER; each++)
    if (braid__needs_declare(survey.needs, each))
      raise_to(&survey.threading, each);
  braid__needs_add(needs, survey.needs);
  mlirDialectRegistryDestroy(survey.needs);
  return survey.threading;
}
