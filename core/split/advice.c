#include "split/advice.h"

#include "facts/declarations.h"
#include "facts/dialects.h"
#include "split/shards.h"

static const char *why_no_rule_would_do(const SplitSite *site, const BraidPass *pass) {
  const PassFacts *facts = &pass->prototype->facts;
  if (!facts->split_rule && facts->why_whole)
    return facts->why_whole;
  if (pass->view.threading != BRAID_THREADING_ANY)
    return "it must run serially";
  if (!facts->split_rule && pass->prototype->declared.count > 0)
    return "it runs pipelines of its own";
  return site->obstacle;
}

/* What a pass has to leave alone if its rule is to be a plain one. */
static Digest outline_of(MlirOperation module) {
  Digest digest = braid__digest_terms(module);
  BRAID_EACH_CHILD (child, module)
    digest = braid__digest_add(digest, (uintptr_t)braid_op_symbol(child).data);
  return digest;
}

static void try_shards(Advice *advice, SplitSite site, const BraidPass *pass) {
  static const BraidSplitRule plain;
  const BraidSplitRule *rule = pass->prototype->facts.split_rule;
  site.is_trial = true;
  Shards shards;
  if (braid__shards_plan(&shards, &site, rule ? rule : &plain, &advice->limit)) {
    advice->children = shards.costs.count;
    BRAID_EACH (ops, shards.costs)
      advice->largest = BRAID_MAX(advice->largest, *ops);
    const char *reason = braid__why_shards_will_not_do(&shards, &site, pass);
    braid__text_puts(&advice->limit, reason ? reason : "");
  }
  braid__shards_destroy(&shards);
}

Advice braid__advice_for(const SplitSite *site, const BraidPass *pass) {
  Advice advice = {0};
  const char *reason = why_no_rule_would_do(site, pass);
  if (reason)
    braid__text_puts(&advice.limit, reason);
  else
    try_shards(&advice, *site, pass);
  if (advice.limit.length > 0)
    return advice;

  if (!pass->prototype->facts.split_rule) {
    braid__text_puts(&advice.declarations, "pass ");
    braid__declarations_add_name(&advice.declarations, pass->name);
    braid__text_puts(&advice.declarations, " splits");
    advice.module = site->module;
    advice.outline = outline_of(site->module);
  }
  braid__add_missing_declaration(&advice.declarations, mlirOperationGetContext(site->module),
                                 BRAID_DIALECT_REWRITES_LOCALLY);
  if (advice.declarations.length > 0 && site->runner->splitting == BRAID_SPLIT_NEVER)
    braid__text_puts(&advice.limit, "splitting is off");
  return advice;
}

void braid__advice_destroy(Advice *advice) {
  free(advice->limit.data);
  free(advice->declarations.data);
}

static void note_text(BraidScope *scope, const char *key, MlirStringRef text) {
  braid__scope_note(scope, (BraidTraceArg){key, text.data, text.length, 0});
}

void braid__advice_note(const Advice *advice, BraidScope *scope) {
  if (advice->limit.length > 0) {
    note_text(scope, "limit", braid__text_ref(&advice->limit));
  } else if (advice->module.ptr && outline_of(advice->module) != advice->outline) {
    note_text(scope, "limit", braid__ref("it changes the module's attributes or list of children"));
  } else if (advice->children > 0) {
    if (advice->declarations.length > 0)
      note_text(scope, "declare", braid__text_ref(&advice->declarations));
    else
      note_text(scope, "split_by", braid__ref("auto-split"));
    braid__scope_note(scope,
                      (BraidTraceArg){.key = "children", .number = (int64_t)advice->children});
    braid__scope_note(scope,
                      (BraidTraceArg){.key = "largest_child", .number = (int64_t)advice->largest});
  }
}
