/* Splitting: running a pass that was written for a whole module on parts of it, in parallel.
 *
 * A shard is a module with the real one's attributes, a run of its children, and copies of the
 * symbols that those name. A pass may be split if running it on each shard, and putting the shards
 * together again, gives what running it on the module would. Where Braid sees that it does not, it
 * undoes the shards' work and runs the pass whole; docs/design/fast-paths.md says when. */
#ifndef BRAID_SPLIT_H
#define BRAID_SPLIT_H

#include "braid/runner.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum BraidSplitting {
  BRAID_SPLIT_WHEN_LARGE, /* the default */
  BRAID_SPLIT_NEVER,      /* and stages that MLIR would not merge do not overlap either */
  BRAID_SPLIT_ALWAYS,     /* for tests: each child is a shard, however small */
} BraidSplitting;

/* Nothing may be running. */
void braid_runner_set_splitting(BraidRunner *runner, BraidSplitting splitting);
BraidSplitting braid_runner_splitting(const BraidRunner *runner);

/* All zero describes a pass that reads and changes each child of the module on its own, and reads
 * nothing else but the module's attributes and the symbols that the child names; of a function, not
 * the body. It keeps no count or other state outside the IR and its statistics. Each list ends with
 * null, may be null, and must last for the process. */
typedef struct BraidSplitRule {
  /* The pass changes no symbol's name or type, and makes no use of a symbol that is not valid. So a
   * function may go on to the next pass before the module's symbol uses have been checked. */
  bool keeps_symbols;

  /* The pass runs whole if its text lacks this option and value, as in "limit=0"; if the module
   * holds an op with one of these names, at any depth; or if the function returns a reason. The
   * reason must last for the process. Each may be null. */
  const char *required_option;
  const char *const *unless_ops;
  const char *(*objection)(MlirOperation module);

  /* For a pass that adds symbols to the module, each the first time that it needs one, as it goes
   * through the children in order. A name is a pattern, as for fnmatch.
   *
   * `declares` are functions that it looks up, and declares with an op named `declared_as` if they
   * are missing. Each shard gets a copy of those that the module has.
   * `constants` are symbols that are the same whoever makes them, so shards make their own.
   * Each new symbol goes to the start of the module, or with `appends` to its end. */
  const char *const *declares;
  const char *declared_as;
  const char *const *constants;
  bool appends;

  /* Symbols of any kind that it looks up by a name that it computes. Each shard gets a copy of
   * those that the module has. The pass may append missing ones: all that match the first name,
   * then all that match the second, and so on. If a pass with this list adds a symbol that no list
   * names, it runs whole. */
  const char *const *finds;

  /* It gives symbols a selector in a new `llvm.comdat @__llvm_comdat`: globals as Flang does, and
   * then functions as llvm-add-comdats does. */
  bool makes_comdats;

  /* It runs whole if LLVM's command line has one of these flags, which are written without "-". */
  const char *const *unless_flags;
} BraidSplitRule;

/* Vets the registered pass of this name, in C or in C++. `rule` is copied, and null means all zero.
 * Fails, with a warning, if there is no such pass. For start-up: nothing may run meanwhile. */
MlirLogicalResult braid_pass_allow_split(const char *name, const BraidSplitRule *rule);

#ifdef __cplusplus
}
#endif
#endif
