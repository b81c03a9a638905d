#include "facts/declared.h"

#include "bridge/context.h"
#include "bridge/passes.h"
#include "common.h"
#include "facts/dialects.h"
#include "facts/names.h"
#include "flang_declarations.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static _Atomic(Declaration *) of_flang; /* null until a context has Flang's dialects */
static Declaration *of_program;

void braid__each_declaration(bool of_dialects, MlirStringRef name,
                             void (*visit)(const Declaration *, void *), void *data) {
  const Declaration *lists[] = {of_flang, of_program};
  for (size_t i = 0; i < BRAID_COUNT(lists); i++)
    for (const Declaration *each = lists[i]; each; each = each->next)
      if (each->is_of_dialects == of_dialects && braid__ref_in(name, each->names))
        visit(each, data);
}

static void update_dialects(const Declaration *list) {
  for (; list; list = list->next)
    for (const char *const *name = list->names; list->is_of_dialects && *name; name++)
      braid__dialect_update(braid__ref(*name));
}

void braid__declare(const Declaration *list) {
  for (const Declaration *each = list; each; each = each->next) {
    braid__declarations_append(&of_program, each);
    if (each->place || each->is_of_dialects) /* a call from C has checked its pass */
      braid__names_expect(each->is_of_dialects, each->names, each->place);
  }
  update_dialects(list);
}

/* Flang */

static void declare_flang(void) {
  Declaration *list = NULL;
  braid__exit_on(braid__declarations_parse(&list, flang_declarations, "flang.braid", true));
  of_flang = list;
  update_dialects(list);
}

/* Somebody else may call a dialect "fir". Its ops are known only once it is loaded. */
static bool has_flang(MlirContext context) {
  if (braid__context_has_loaded(context, braid__ref("fir")))
    return mlirContextIsRegisteredOperation(context, braid__ref("fir.rebox_assumed_rank"));
  return braid__context_can_load(context, braid__ref("fir")) &&
         braid__context_can_load(context, braid__ref("hlfir"));
}

void braid__meet_context(MlirContext context) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (has_flang(context))
    pthread_once(&once, declare_flang);
  braid__names_meet_context(context);
}

/* The calls from C */

static void declare_one(const char *name, Declaration declaration) {
  const char **names = BRAID_NEW_ARRAY(const char *, 2);
  names[0] = braid__format("%s", name);
  declaration.names = names;
  braid__declare(&declaration);
}

static MlirLogicalResult declare_pass(const char *name, Declaration declaration) {
  bool is_registered = braid__mlir_pass_is_registered(braid__ref(name));
  if (is_registered)
    declare_one(name, declaration);
  else
    fprintf(stderr,
            "%s: warning: a declaration of pass '%s' is ignored, since none is registered\n",
            braid__program_name(), name);
  return braid__result(is_registered);
}

MlirLogicalResult braid_pass_set_threading(const char *name, BraidThreading threading) {
  return declare_pass(name, (Declaration){.threading = threading});
}

MlirLogicalResult braid_pass_allow_split(const char *name, const BraidSplitRule *rule) {
  return declare_pass(name, (Declaration){.splits = true, .rule = BRAID_OR_ZERO(rule)});
}

void braid_dialect_declare_safe(const char *dialect, unsigned safety,
                                const char *const *exceptions) {
  declare_one(dialect, (Declaration){.is_of_dialects = true,
                                     .is_unvetted = true,
                                     .safety = safety,
                                     .exceptions = exceptions});
}
