/* Instrumentation: watching what a runner does.
 *
 * A scope is one piece of work on one thread. It has a logical parent, the scope that asked for it,
 * which may be on another thread and outlasts it. Hooks are called on the scope's own thread, with
 * no lock of Braid's held, so an instrument must be thread-safe. Before-hooks run in the order in
 * which the instruments were added, and after-hooks in reverse. */
#ifndef BRAID_INSTRUMENT_H
#define BRAID_INSTRUMENT_H

#include "braid/pass.h"
#include "braid/runner.h"
#include "braid/trace.h"

#include <stdio.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct BraidScope BraidScope;

typedef enum BraidScopeKind {
  BRAID_SCOPE_PIPELINE, /* a plan on one op */
  BRAID_SCOPE_PASS,     /* one pass on one op, with the verification after it */
  BRAID_SCOPE_ANALYSIS, /* computing one of Braid's analyses or of MLIR's */
  BRAID_SCOPE_STAGE,    /* nested plans on an op's children */
  BRAID_SCOPE_VERIFY,
  BRAID_SCOPE_TASK,   /* part of its parent's own work, perhaps on another thread */
  BRAID_SCOPE_WAIT,   /* a join; it is nobody's logical parent, and is idle but for what it helps */
  BRAID_SCOPE_CUSTOM, /* from braid_scope_open or braid_runner_phase */
} BraidScopeKind;

BraidScopeKind braid_scope_kind(const BraidScope *scope);
const BraidScope *braid_scope_parent(const BraidScope *scope);

/* What pipelines call a pass ("cse"), and what reports do ("CSE"). Others have just one name; a
 * pipeline's is that of its op. */
MlirStringRef braid_scope_name(const BraidScope *scope);
MlirStringRef braid_scope_title(const BraidScope *scope);

/* "pass", "pipeline", "dynamic" for a dynamic pipeline, "analysis" and so on. */
const char *braid_scope_category(const BraidScope *scope);

/* May be null. A hook may read its own scope's op, except in a task or a wait, but not a parent's,
 * which other threads may be changing. */
MlirOperation braid_scope_op(const BraidScope *scope);

/* The place in its plan of a pass or stage; 0 for others. */
unsigned braid_scope_position(const BraidScope *scope);

/* The pass of a pass's scope, which for a C pass is the one that holds its place in MLIR; and the
 * strictest threading of that pass and of the pipelines that it declared. Others have none. */
MlirPass braid_scope_pass(const BraidScope *scope);
BraidThreading braid_scope_threading(const BraidScope *scope);

/* Only Braid makes these. */
typedef struct BraidRunInfo {
  MlirOpPassManager manager; /* null if MLIR's own pass manager started the run, for one C pass */
  bool verifies;             /* after each pass that may have changed its op */
  bool is_serial;            /* nothing leaves the calling thread */
} BraidRunInfo;

/* Null unless the scope is the outermost pipeline of a run. */
const BraidRunInfo *braid_scope_run(const BraidScope *scope);

/* For an after-hook. */
bool braid_scope_failed(const BraidScope *scope);

/* For the after-hook of a C pass: what it counted on this op. Returns the statistic at `index`, or
 * null past the last. */
const BraidStatisticDef *braid_scope_statistic(const BraidScope *scope, size_t index,
                                               uint64_t *count);

/* What one instrument keeps for one scope. */
typedef struct BraidScopeState {
  const struct BraidScopeState *parent; /* of the logical parent, or null */
  struct BraidScopeState *enclosing;    /* of the next scope out on this thread, or null */
  void *pointer;                        /* these start as zero */
  uint64_t numbers[3];
} BraidScopeState;

typedef void (*BraidHook)(const BraidScope *scope, BraidScopeState *state, void *data);

/* Any hook may be null. Each before is matched by exactly one after. */
typedef struct BraidInstrument {
  BraidHook before_pipeline, after_pipeline;
  BraidHook before_pass, after_pass, after_pass_failed;
  BraidHook before_analysis, after_analysis;
  BraidHook before_other, after_other;
  void (*destroy)(void *data);
  void *data;
  bool needs_serial;    /* it reads beyond a scope's op, so runs must use one thread */
  bool reads_failed_ir; /* so a pass that fails must leave the same IR on every schedule */

  /* From braid_runner_report_crash, for the innermost scope of the thread that crashed. `scope` and
   * `state` are null if it has none. */
  BraidHook on_crash;
} BraidInstrument;

/* Returns an instrument with the same two hooks for every kind of scope. */
static inline BraidInstrument braid_instrument_for_all_scopes(BraidHook before, BraidHook after,
                                                              void *data) {
  BraidInstrument instrument;
  memset(&instrument, 0, sizeof instrument);
  instrument.before_pipeline = instrument.before_pass = before;
  instrument.before_analysis = instrument.before_other = before;
  instrument.after_pipeline = instrument.after_pass = instrument.after_pass_failed = after;
  instrument.after_analysis = instrument.after_other = after;
  instrument.data = data;
  return instrument;
}

enum { BRAID_MAX_INSTRUMENTS = 8 };

/* Copies the instrument; nothing may be running. If there are too many, destroys it and fails. */
MlirLogicalResult braid_runner_instrument(BraidRunner *runner, const BraidInstrument *instrument);

/* Calls `work` in a scope, for what a driver does around its runs, such as parsing. */
void braid_runner_phase(BraidRunner *runner, const char *name, const char *title,
                        void (*work)(void *data), void *data);

/* The next four are for the inside of `work`. */

BraidRunner *braid_phase_runner(void);

/* Calls `body` for each index below `count`, in parallel, as the phase's own work. `costs` are as
 * for BraidLoop, and may be null. Outside a run, diagnostics are not put in order. */
void braid_phase_loop(size_t count, void (*body)(void *data, size_t index), void *data,
                      const uint64_t *costs);

/* The same for a loop that may have edges. */
void braid_phase_run(const BraidLoop *loop);

/* braid_scope_annotate, for the phase's scope. */
void braid_phase_annotate(BraidTraceArg fact);

/* Opens a scope inside the calling task's current one. Returns null, which the next two accept, if
 * nobody is watching. Close scopes in reverse order; the strings must last until then. */
BraidScope *braid_scope_open(const char *category, const char *name, MlirOperation op);
void braid_scope_annotate(BraidScope *scope, BraidTraceArg fact); /* the first five are kept */
void braid_scope_close(BraidScope *scope);

/* Calls `emit` at the point in the run's output where a serial run would have got to now: at once,
 * or later and on another thread. It is called exactly once; `wanted` is false if a serial run
 * would have stopped before this point, and then it should only free `data`. */
void braid_emit_in_order(void (*emit)(void *data, bool wanted), void *data);

typedef enum BraidTurn {
  BRAID_TURN_WRITE,  /* write the text, and free the data */
  BRAID_TURN_DROP,   /* a serial run would have stopped before this; only free the data */
  BRAID_TURN_RESCUE, /* the process is ending; write as a signal handler may, and free nothing */
} BraidTurn;

typedef void (*BraidTextWriter)(MlirStringRef text, BraidTurn turn, void *data);

/* The same for a text, and better: it goes out as soon as all before it has, waits in a file if
 * much is waiting, and is written even if a program with a harness crashes or is stopped. The text
 * is copied. `write` is called once, under a lock, and must not emit a diagnostic. Neither call may
 * be made from a diagnostic handler. */
void braid_write_in_order(MlirStringRef text, BraidTextWriter write, void *data);
void braid_print_in_order(MlirStringRef text, FILE *stream);

/* A resource that a task makes gets its final name only in its turn. So inside `emit` or `write`,
 * this writes IR that the task had printed, with those names put right. Elsewhere it writes `text`
 * as it is. */
void braid_rename_resources(MlirStringRef text, MlirStringCallback write, void *data);

/* For the handler of a crash, on the thread that crashed. The first writes what that thread was
 * doing, such as " in pass 'cse' on 'func.func' @f at in.mlir:3:1", or "" if that is not known; it
 * takes no lock and allocates nothing. The second calls the instruments, which may do both. */
void braid_describe_crash(char *buffer, size_t size);
void braid_runner_report_crash(BraidRunner *runner);

/* Braid's own instruments. Each fails as braid_runner_instrument does. */

typedef struct BraidDumpOptions {
  bool before_all, after_all;
  const char *const *before, *const *after; /* pass names, then null */
  bool only_on_change, only_on_failure;     /* these restrict dumps after a pass */
  bool module_scope;                        /* dump the whole IR, which needs a serial run */
  const char *directory;                    /* a file for each dump, in a tree under this */
  FILE *stream;                             /* otherwise; default stderr */
  bool *has_lost_file; /* if not null, set when a file cannot be written; stderr says why */
} BraidDumpOptions;

/* Dumps IR around passes. What `options` points to must outlive the runner. */
MlirLogicalResult braid_runner_dump_ir(BraidRunner *runner, const BraidDumpOptions *options);

typedef struct BraidReportOptions {
  bool as_list; /* one row for each name, not a tree */
  bool as_json; /* for timing only */
  FILE *stream; /* default stderr */
} BraidReportOptions;

/* These write their report when the runner is destroyed. */
MlirLogicalResult braid_runner_report_timing(BraidRunner *runner,
                                             const BraidReportOptions *options);
MlirLogicalResult braid_runner_report_statistics(BraidRunner *runner,
                                                 const BraidReportOptions *options);

/* When a pass fails or crashes, writes a file that `mlir-opt --run-reproducer` reads: the run's
 * input and pipeline or, if `is_local`, the first pass to fail and the IR just before it. `path`
 * must outlive the runner, which may have one run at a time. */
MlirLogicalResult braid_runner_write_reproducers(BraidRunner *runner, const char *path,
                                                 bool is_local);

#ifdef __cplusplus
}
#endif
#endif
