/* What Braid knows of each pass that the pass itself cannot say. */
#ifndef BRAID_FACTS_PASSES_H
#define BRAID_FACTS_PASSES_H

#include "braid/pass.h"
#include "braid/split.h"
#include "facts/gpu_escapes.h"

/* All zero is a pass of which nothing is known. */
typedef struct PassFacts {
  const char *name;
  bool is_in_c;

  /* What may run beside it. */
  BraidThreading threading;
  const char *only_with;  /* an option and its value, without which that is ANY; may be null */
  const Escapes *escapes; /* of a pass that writes its parent; null if it may leave any op */
  bool adds_no_escapes;   /* a gpu.module that holds no cause of escape holds none after it */
  bool runs_its_options;  /* they hold pipelines, which it may not declare */
  bool is_unprintable;    /* MLIR prints garbage for one of its options, or crashes */

  /* It has a rule, or a reason to run whole, or neither if nobody has vetted it. */
  const BraidSplitRule *split_rule;
  const char *why_whole;

  /* It is believed when it says that it changed nothing, or only ran pipelines. After any other
   * pass that says so the printer verifies the result, as mlir-opt's always does. */
  bool is_trusted;
} PassFacts;

/* What the table and the declarations say of passes with this name; and of those with this one's
 * name or class. */
PassFacts braid__facts_of_name(MlirStringRef name);
PassFacts braid__pass_facts(MlirPass pass);

/* Whether the text of the pass has this option and value, as in "limit=0". */
bool braid__pass_has_option(MlirPass pass, const char *option);

/* What holds of this very pass. A C pass that replaces one of MLIR's inherits only its
 * threading. */
PassFacts braid__facts_of_instance(MlirPass pass, bool is_in_c);

#endif
