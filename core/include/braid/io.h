/* Parsing and printing whole modules in parallel, and what Braid may assume of a dialect. */
#ifndef BRAID_IO_H
#define BRAID_IO_H

#include "braid/version.h"

#include <mlir-c/IR.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct BraidRunner BraidRunner; /* of braid/runner.h */

typedef enum BraidParallelIo {
  BRAID_PARALLEL_IO_WHEN_LARGE,
  BRAID_PARALLEL_IO_NEVER,
  BRAID_PARALLEL_IO_ALWAYS, /* with fragments as small as can be, for testing */
} BraidParallelIo;

/* The resources of a file that belong to no dialect, kept from parsing it to printing it. */
typedef struct BraidMetadata BraidMetadata;
BraidMetadata *braid_metadata_create(void);
void braid_metadata_destroy(BraidMetadata *metadata);

typedef struct BraidParseOptions {
  MlirStringRef name;      /* of the file, for locations */
  size_t preceding;        /* bytes of that file that lie in memory just before the source */
  BraidMetadata *metadata; /* empty; if it is null, such resources are dropped with a warning */
  BraidParallelIo parallel;
  bool skips_verifier;
  bool needs_one_op; /* return the only op of the source, and put no module around it */

  /* The source outlives the context, is aligned to 128 bytes if it is bytecode, and is followed by
   * a zero or a newline if it is text. It is then never copied whole. */
  bool is_lasting;

  /* Called if a parallel attempt fails after it has begun, as it does on text with an error. It
   * returns a context like the first, for the serial parser; or null, to give up. Without this the
   * first context serves again, and text with two bodies for one struct is parsed serially. */
  MlirContext (*renew_context)(void *data);
  void *data;
} BraidParseOptions;

/* Reads text or bytecode as braid_module_parse does, on the runner's workers, with the result and
 * the diagnostics of a serial parse. The runner's instruments see the phases "parse" and "verify".
 * The context must be attached to the runner, or have multithreading off, and nothing else may be
 * using it. `options` may be null. */
MlirOperation braid_runner_parse(BraidRunner *runner, MlirContext context, MlirStringRef source,
                                 const BraidParseOptions *options);

typedef struct BraidPrintOptions {
  MlirOpPrintingFlags flags; /* null for the default */
  BraidMetadata *metadata;   /* may be null */
  BraidParallelIo parallel;
} BraidPrintOptions;

/* Gives `write` what mlirOperationPrintWithFlags would, as the phase "print". The calls come one at
 * a time, but from any worker. The op's children are moved about meanwhile, so the same holds for
 * the context as above. `options` may be null. */
void braid_runner_print(BraidRunner *runner, MlirOperation op, MlirStringCallback write, void *data,
                        const BraidPrintOptions *options);

/* MLIR asks none of these of a dialect. Braid knows them of the upstream ones, and assumes nothing
 * of any other until it is told. */
enum {
  /* Parsing its ops, types and attributes changes nothing that another thread's parse can see,
   * other than by making types and attributes. List a mutable one, such as a named struct, among
   * the exceptions. */
  BRAID_DIALECT_PARSES_SAFELY = 1,
  /* Printing them, and naming their aliases, likewise. */
  BRAID_DIALECT_PRINTS_SAFELY = 2,
  /* Its verifiers never look into the body of a function other than the one that they are in, and
     find other symbols only through symbol references. */
  BRAID_DIALECT_VERIFIES_LOCALLY = 4,
  /* Its folders, canonicalization patterns and conversion patterns change nothing outside the child
   * of the module that they are in. Outside it they read only the module's attributes, and the
   * symbols that the child names; of a function, not the body. */
  BRAID_DIALECT_REWRITES_LOCALLY = 8,
  /* None of its ops can go on with a word that has a dot in it, or an alias, where it could also
   * end. This spares a parallel parse the check of a cut after such an op. */
  BRAID_DIALECT_ENDS_OPS_CLEARLY = 16,
};

/* Says which of those hold of the dialect with this namespace, in place of what was known. It
 * need not be registered yet, but if no context ever has it there is a warning at exit.
 * `exceptions` names the ops, types and attributes that are not safe to parse or print, as in
 * "fir.type"; it ends with null, may be null, and must last for the process. For start-up: nothing
 * may parse, print or run meanwhile. */
void braid_dialect_declare_safe(const char *dialect, unsigned safety,
                                const char *const *exceptions);

/* mlirOperationPrintWithFlags, for a pass or an instrument. If the context has loaded a dialect
 * that may not print safely, one such call in the process prints at a time. In a context that a
 * runner has been given, that dialect's printers take turns in any other print too. */
void braid_op_print(MlirOperation op, MlirOpPrintingFlags flags, MlirStringCallback write,
                    void *data);

/* Go around any other call that prints, to the same effect. Pass the result of the first to the
 * second, on the same thread. They nest, but a diagnostic handler must not call them. */
bool braid_printing_begin(MlirContext context);
void braid_printing_end(bool begun);

#ifdef __cplusplus
}
#endif
#endif
