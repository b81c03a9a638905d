#include "pass/threading.h"

#include "bridge/passes.h"
#include "pass/registry.h"

static void raise_to(BraidThreading *threading, BraidThreading floor) {
  if (*threading < floor)
    *threading = floor;
}

static BraidThreading requested_for(const BraidRunner *runner, MlirStringRef name) {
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

BraidThreading braid__requested_threading(const BraidRunner *runner, MlirPass pass) {
  BraidThreading threading = requested_for(runner, braid__mlir_pass_name(pass));
  raise_to(&threading, requested_for(runner, braid__mlir_pass_title(pass)));
  return threading;
}

BraidThreading braid__known_threading(const BraidRunner *runner, MlirPass pass) {
  BraidThreading threading = braid__pass_facts(pass).threading;
  raise_to(&threading, braid__requested_threading(runner, pass));
  return threading;
}

static BraidThreading threading_with_options(const BraidRunner *runner, MlirPass pass) {
  const char *option = braid__pass_facts(pass).only_with;
  return option && !braid__pass_has_option(pass, option) ? braid__requested_threading(runner, pass)
                                                         : braid__known_threading(runner, pass);
}

typedef struct Requirements {
  const BraidRunner *runner;
  MlirDialectRegistry needs; /* of the one pass, so that what they declare is its own */
  BraidThreading threading;
} Requirements;

static void add_manager(Requirements *found, MlirOpPassManager manager) {
  for (size_t i = 0; i < braid__manager_size(manager); i++) {
    MlirPass pass = braid__manager_pass(manager, i);
    raise_to(&found->threading, braid__known_threading(found->runner, pass));
    if (braid__adaptor_size(pass) == 0)
      braid__mlir_pass_add_needs(pass, found->needs);
    for (size_t j = 0; j < braid__adaptor_size(pass); j++)
      add_manager(found, braid__adaptor_manager(pass, j));
  }
}

static void add_element(Requirements *found, MlirStringRef name) {
  MlirOpPassManager scratch = braid__manager_create(braid__ref("any"));
  mlirOpPassManagerAddPipeline(scratch, name, braid__discard, NULL);
  add_manager(found, scratch);
  braid__manager_destroy(scratch);
}

/* Takes each word of the options that names a pass for one that will be run. A false match costs
 * only parallelism. */
static void add_options(Requirements *found, MlirPass pass) {
  PassFacts facts = braid__pass_facts(pass);
  if (facts.is_unprintable)
    return;
  Text text = {0};
  braid__mlir_pass_print(pass, braid__collect, &text);
  for (char *rest = strchr(braid__text_string(&text), '{'); rest;) {
    MlirStringRef word = braid__ref(strsep(&rest, " \t\r\n,=(){}'\""));
    if (word.length == 0 || !braid__mlir_pass_is_registered(word))
      continue;
    raise_to(&found->threading, braid__facts_of_name(word).threading);
    raise_to(&found->threading, requested_for(found->runner, word));
    if (facts.runs_its_options)
      add_element(found, word);
  }
  free(text.data);
}

BraidThreading braid__pass_requirements(const BraidRunner *runner, MlirPass pass,
                                        MlirDialectRegistry needs) {
  Requirements found = {runner, mlirDialectRegistryCreate(), threading_with_options(runner, pass)};
  braid__mlir_pass_add_needs(pass, found.needs);
  add_options(&found, pass);
  for (BraidThreading each = BRAID_THREADING_WRITES_PARENT; each <= BRAID_THREADING_CALLER; each++)
    if (braid__needs_declare(found.needs, each))
      raise_to(&found.threading, each);
  braid__needs_add(needs, found.needs);
  mlirDialectRegistryDestroy(found.needs);
  return found.threading;
}
