#include "facts/passes.h"

#include "bridge/passes.h"
#include "pass/registry.h"

/* From braid_pass_set_threading and braid_pass_allow_split. */
static BRAID_ARRAY(Facts) declared;
static BRAID_ARRAY(BraidSplitRule *) rules; /* plans point to these, so none is ever freed */

static const Facts *find_in(const Facts *table, size_t count, MlirStringRef name) {
  for (size_t i = 0; i < count; i++)
    if (table[i].name.length == name.length && !memcmp(table[i].name.data, name.data, name.length))
      return &table[i];
  return NULL;
}

static Facts facts_of(MlirStringRef name) {
  const Facts *facts = find_in(declared.items, declared.count, name);
  facts = facts ? facts : find_in(braid__upstream_facts, braid__num_upstream_facts, name);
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
  /* The program's word holds for every op and every option. */
  if (threading != BRAID_THREADING_ANY) {
    facts->only_with = NULL;
    facts->escapes = NULL;
  }
  return mlirLogicalResultSuccess();
}

MlirLogicalResult braid_pass_allow_split(const char *name, const BraidSplitRule *rule) {
  if (!braid__mlir_pass_is_registered(braid__ref(name)))
    return mlirLogicalResultFailure();
  BraidSplitRule *copy = BRAID_NEW(BraidSplitRule);
  *copy = BRAID_OR_ZERO(rule);
  BRAID_PUSH(rules, copy);
  declared_facts(name)->split = (Vetting){.rule = copy};
  return mlirLogicalResultSuccess();
}

static bool has_option(MlirPass pass, const char *option) {
  Text text = {0};
  braid__mlir_pass_print(pass, braid__collect, &text);
  char *rest = strchr(braid__text_string(&text), '{');
  bool found = false;
  while (rest && !found)
    found = strcmp(strsep(&rest, " {}"), option) == 0;
  free(text.data);
  return found;
}

Vetting braid__vetting_of(MlirPass pass, bool is_in_c) {
  MlirStringRef name = braid__mlir_pass_name(pass);
  if (is_in_c && !find_in(declared.items, declared.count, name))
    return (Vetting){0};
  Vetting vetting = facts_of(name).split;
  const char *option = vetting.rule ? vetting.rule->required_option : NULL;
  if (option && !has_option(pass, option))
    return (Vetting){.why_whole = "its options tie the functions together"};
  return vetting;
}

static void raise_to(BraidThreading *threading, BraidThreading floor) {
  if (*threading < floor)
    *threading = floor;
}

/* What the pass's definition and the runner's options say. */
static BraidThreading requested_threading(const BraidRunner *runner, MlirStringRef name) {
  BraidThreading threading = BRAID_THREADING_ANY;
  const BraidPassDef *def = braid__registered_pass(name);
  if (def)
    raise_to(&threading, def->threading);
  if (runner && braid__ref_in(name, runner->options.parent_writers))
    raise_to(&threading, BRAID_THREADING_WRITES_PARENT);
  if (runner && braid__ref_in(name, runner->options.serial_passes))
    raise_to(&threading, BRAID_THREADING_SERIAL);
  return threading;
}

BraidThreading braid__threading_by_name(const BraidRunner *runner, MlirStringRef name) {
  BraidThreading threading = facts_of(name).threading;
  raise_to(&threading, requested_threading(runner, name));
  return threading;
}

static BraidThreading threading_with_options(const BraidRunner *runner, MlirPass pass) {
  MlirStringRef name = braid__mlir_pass_name(pass);
  const char *option = facts_of(name).only_with;
  return option && !has_option(pass, option) ? requested_threading(runner, name)
                                             : braid__threading_by_name(runner, name);
}

const Escapes *braid__escapes_of(const BraidRunner *runner, MlirStringRef name) {
  return requested_threading(runner, name) == BRAID_THREADING_ANY ? facts_of(name).escapes : NULL;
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
  Facts facts = facts_of(braid__mlir_pass_name(pass));
  if (facts.is_unprintable)
    return;
  Text text = {0};
  braid__mlir_pass_print(pass, braid__collect, &text);
  for (char *rest = strchr(braid__text_string(&text), '{'); rest;) {
    MlirStringRef word = braid__ref(strsep(&rest, " \t\r\n,=(){}'\""));
    if (word.length == 0 || !braid__mlir_pass_is_registered(word))
      continue;
    raise_to(&survey->threading, braid__threading_by_name(survey->runner, word));
    if (facts.runs_its_options)
      survey_element(survey, word);
  }
  free(text.data);
}

BraidThreading braid__pass_requirements(const BraidRunner *runner, MlirPass pass,
                                        MlirDialectRegistry needs) {
  Survey survey = {runner, mlirDialectRegistryCreate(), threading_with_options(runner, pass)};
  braid__mlir_pass_add_needs(pass, survey.needs);
  survey_options(&survey, pass);
  for (BraidThreading each = BRAID_THREADING_WRITES_PARENT; each <= BRAID_THREADING_CALLER; each++)
    if (braid__needs_declare(survey.needs, each))
      raise_to(&survey.threading, each);
  braid__needs_add(needs, survey.needs);
  mlirDialectRegistryDestroy(survey.needs);
  return survey.threading;
}
