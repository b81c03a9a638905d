/* What Braid knows of each pass that the pass itself cannot say. */
#ifndef BRAID_FACTS_PASSES_H
#define BRAID_FACTS_PASSES_H

#include "braid/split.h"
#include "facts/gpu_escapes.h"
#include "runner/runner.h"

/* A pass has a rule, or a reason to run whole, or neither if nobody has looked at it. */
typedef struct Vetting {
  const BraidSplitRule *rule;
  const char *why_whole;
  bool needs_module; /* on one function at a time it would fail, or do another job */
} Vetting;

typedef struct Facts {
  MlirStringRef name;
  BraidThreading threading;
  const char *only_with;  /* an option and its value, without which that is ANY; may be null */
  const Escapes *escapes; /* of a pass that writes its parent; null if it may leave any op */
  bool runs_its_options;  /* they hold pipelines, which it may not declare */
  bool is_unprintable;    /* MLIR prints garbage for one of its options, or crashes */
  Vetting split;
} Facts;

/* upstream.c */
extern const Facts braid__upstream_facts[];
extern const size_t braid__num_upstream_facts;

/* What has been said of a pass of this name: by Braid, by the program, or in the options of
 * `runner`, which may be null. */
BraidThreading braid__threading_by_name(const BraidRunner *runner, MlirStringRef name);

/* Adds what the pass needs to `needs`, and returns its threading. Both cover the pipelines that it
 * declares or that its options spell out. `runner` may be null. */
BraidThreading braid__pass_requirements(const BraidRunner *runner, MlirPass pass,
                                        MlirDialectRegistry needs);

/* What makes a C++ pass leave a gpu.module, or null if that is not known. */
const Escapes *braid__escapes_of(const BraidRunner *runner, MlirStringRef name);

/* With `is_in_c`, what is known of MLIR's pass of the same name does not count. */
Vetting braid__vetting_of(MlirPass pass, bool is_in_c);

#endif
