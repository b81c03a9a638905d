/* The parallel parse.
 *
 * MLIR's parser reads the skeleton and each fragment as a task, once the fragments that define its
 * names are done. It stops at the start of its text to be given those names, and at the end to show
 * that it made no others. If no parser gives a diagnostic, and each result has the shape that the
 * scanner promised, the ops are moved to their markers in the skeleton. Anything else is left to
 * the serial parser, so every error message is that parser's own.
 *
 * A fragment that parses may still have been cut in the middle of its last op, if the rest of that
 * is optional. MLIR's parser looks one token ahead. So unless the dialect rules this out, the
 * fragment is parsed once more with the token that follows it, and an op must end at the cut all
 * the same.
 *
 * A context loads a dialect when the parser first meets it, with no lock. Guessing the dialects
 * beforehand will not do, since one too many changes what canonicalize does. So each task holds a
 * lock shared while it parses, and trades it for the exclusive one to load a dialect. The others
 * are then between fragments, or waiting at the same point of the parser.
 *
 * If a dialect loads whose parser may not be thread-safe, the attempt has failed. A parser cannot
 * be stopped, so the fragments that have begun finish one at a time, under the exclusive lock. */
#include "parse/parallel.h"

#include "braid/instrument.h"
#include "bridge/context.h"
#include "bridge/passes.h"
#include "bridge/structs.h"
#include "facts/dialects.h"
#include "parse/limits.h"
#include "parse/structs.h"
#include "parse/tasks.h"
#include "text/large_constants.h"
#include "text/module_body.h"
#include "text/parallel.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
  /* Smaller fragments balance better; larger ones are given fewer names twice. */
  MIN_FRAGMENT_BYTES = 16 << 10,
  MAX_FRAGMENT_BYTES = 512 << 10,
  BYTES_PER_MICROSECOND = 16,
  DIGITS_PER_MICROSECOND = 1024,
};

typedef struct Parse {
  MlirStringRef text;
  Position position;
  const BraidParseOptions *options;
  Layout layout;
  ParseTasks tasks;

  /* The blobs are decoded by this many more tasks. */
  MlirStringRef blobs;
  size_t decoders;

  pthread_rwlock_t dialects;
  _Atomic(const char *) why_failed;
} Parse;

static BRAID_THREAD_LOCAL Parse *current;
static BRAID_THREAD_LOCAL unsigned loading_depth; /* a dialect may load others */
static BRAID_THREAD_LOCAL bool is_checking_cut;   /* which ends in an error */

static const char gave_diagnostic[] = "a fragment gave a diagnostic";

static void fail(Parse *parse, const char *reason) {
  atomic_compare_exchange_strong(&parse->why_failed, &(const char *){NULL}, reason);
}

/* The failure that matters here is set under the exclusive lock. */
static void lock_to_parse(Parse *parse) {
  pthread_rwlock_rdlock(&parse->dialects);
  if (!atomic_load(&parse->why_failed))
    return;
  pthread_rwlock_unlock(&parse->dialects);
  pthread_rwlock_wrlock(&parse->dialects);
}

static void before_loading(void) {
  if (!current || loading_depth++ > 0)
    return;
  pthread_rwlock_unlock(&current->dialects);
  pthread_rwlock_wrlock(&current->dialects);
}

static void after_loading(void) {
  if (!current || --loading_depth > 0)
    return;
  const char *why_unsafe = braid__why_unsafe_to_parse_with_loaded(current->tasks.context);
  if (why_unsafe)
    fail(current, why_unsafe);
  pthread_rwlock_unlock(&current->dialects);
  lock_to_parse(current);
}

static MlirLogicalResult give_up(MlirDiagnostic diagnostic, void *parse) {
  (void)diagnostic;
  if (!is_checking_cut)
    fail(parse, gave_diagnostic);
  return mlirLogicalResultSuccess();
}

/* MLIR's parser at work for a task. */
typedef struct ParserRun {
  Parse *parse;
  size_t index;
  const Excerpt *excerpt;
  size_t stops_passed;
} ParserRun;

/* Takes the values that the task defined, and checks that it has no name that nobody foresaw. */
static bool collect_values(const ParserRun *run, const ParserNames *known) {
  ParseTasks *tasks = &run->parse->tasks;
  const Uses *uses = &tasks->all.items[run->index].uses;
  BRAID_EACH (use, uses->names) {
    Name *name = &tasks->names.all.items[*use];
    if (name->definer == run->index &&
        !(name->value = braid__parser_look_up(known, name->kind, name->text)))
      return false;
  }
  return braid__parser_count_names(known) == uses->names.count;
}

static void at_stop(ParserNames *known, void *data) {
  ParserRun *run = data;
  const ParseTasks *tasks = &run->parse->tasks;
  const size_t *stops = run->excerpt->stops.items;
  size_t stop = run->stops_passed++, count = run->excerpt->stops.count;
  if (stop >= count)
    return;
  size_t from = stop > 0 ? stops[stop - 1] : 0;
  BRAID_EACH (use, tasks->all.items[run->index].uses.names) {
    const Name *name = &tasks->names.all.items[*use];
    if (name->definer != run->index && name->offset >= from && name->offset < stops[stop])
      braid__parser_define(known, name->kind, name->text, name->value);
  }
  if (stop == count - 1 && !collect_values(run, known))
    fail(run->parse, "a fragment defines a name that the scanner missed");
}

/* Takes the lock of dialects, until end_run. */
static PartialParse begin_run(ParserRun *run) {
  Parse *parse = current = run->parse;
  lock_to_parse(parse);
  const Excerpt *excerpt = run->excerpt;
  const Text *text = &excerpt->text;
  bool is_skeleton = !parse->tasks.all.items[run->index].fragment;
  return (PartialParse){.file_name = parse->options->name,
                        .text = {text->data + excerpt->start, text->length - excerpt->start},
                        .origin = text->data + excerpt->origin,
                        .metadata = is_skeleton ? parse->options->metadata : NULL,
                        .at_stop = at_stop,
                        .data = run};
}

static void end_run(void) {
  pthread_rwlock_unlock(&current->dialects);
  current = NULL;
}

static void parse_excerpt(Parse *parse, size_t index, const Excerpt *excerpt) {
  ParseTask *task = &parse->tasks.all.items[index];
  ParserRun run = {parse, index, .excerpt = excerpt};
  PartialParse partial = begin_run(&run);
  task->block = braid__parse_partly(parse->tasks.context, &partial);
  end_run();
  if (mlirBlockIsNull(task->block) || run.stops_passed != excerpt->stops.count)
    fail(parse, "a fragment could not be read");
}

static bool cut_needs_check(const Parse *parse, const ParseTask *task) {
  if (task->fragment->kind == FRAGMENT_ALIASES || atomic_load(&parse->why_failed))
    return false;
  Tokens rest = {task->text.data + task->text.length, parse->text.data + parse->text.length};
  if (braid__take(&rest, "}") || rest.at == rest.end)
    return false;
  MlirOperation last = {NULL};
  BRAID_EACH_CHILD (op, mlirBlockGetFirstOperation(task->block))
    last = op;
  return !mlirOperationIsNull(last) && braid__may_go_on(last);
}

static void check_cut(Parse *parse, size_t index) {
  Excerpt excerpt = braid__excerpt_past_fragment(parse->text, parse->position,
                                                 parse->tasks.all.items[index].fragment);
  const char *cut = excerpt.text.data + excerpt.cut;
  ParserRun run = {parse, index, .excerpt = &excerpt};
  PartialParse partial = begin_run(&run);
  is_checking_cut = true;
  const char *end_of_op = braid__find_end_of_op(parse->tasks.context, &partial, cut);
  is_checking_cut = false;
  end_run();
  if (!end_of_op || braid__peek(&(Tokens){end_of_op, cut}))
    fail(parse, "an op goes on past a cut");
  braid__excerpt_destroy(&excerpt);
}

static void run_parser(Parse *parse, size_t index) {
  const ParseTask *task = &parse->tasks.all.items[index];
  const Fragment *fragment = task->fragment;
  if (fragment ? braid__nests_too_deep(task->text, BRAID_MAX_NESTING - fragment->depth)
               : braid__find_excess(task->text, BRAID_MAX_NESTING).at != NULL) {
    fail(parse, "it nests too deep");
  } else if (fragment) {
    Excerpt excerpt = braid__excerpt_of_fragment(parse->text, parse->position, fragment);
    parse_excerpt(parse, index, &excerpt);
    braid__excerpt_destroy(&excerpt);
    if (cut_needs_check(parse, task))
      check_cut(parse, index);
  } else {
    parse_excerpt(parse, index, &parse->tasks.skeleton);
  }
}

static void run_decoder(Parse *parse, size_t index) {
  MlirStringRef all = parse->blobs;
  MlirStringRef share = braid__between(all.data + all.length * index / parse->decoders,
                                       all.data + all.length * (index + 1) / parse->decoders);
  if (!braid__decode_blobs(&parse->layout.blobs, share))
    fail(parse, "a resource is not hexadecimal");
}

static void run_item(void *data, size_t index) {
  Parse *parse = data;
  if (atomic_load(&parse->why_failed))
    return;
  if (index < parse->tasks.all.count)
    run_parser(parse, index);
  else
    run_decoder(parse, index - parse->tasks.all.count);
}

static bool is_large(const void *data, size_t index) {
  const ParseTasks *tasks = &((const Parse *)data)->tasks;
  return index < tasks->all.count && tasks->all.items[index].is_large;
}

static void run_all(Parse *parse) {
  const ParseTasks *tasks = &parse->tasks;
  BRAID_EACH (fragment, parse->layout.fragments)
    if (fragment->kind == FRAGMENT_BLOBS)
      parse->blobs = mlirStringRefCreate(parse->text.data + fragment->offset, fragment->length);
  parse->decoders = parse->blobs.data ? FRAGMENTS_WANTED : 0;
  size_t count = tasks->all.count + parse->decoders;
  uint64_t *costs = BRAID_NEW_ARRAY(uint64_t, count);
  for (size_t i = 0; i < count; i++)
    costs[i] = i < tasks->all.count
                   ? tasks->all.items[i].text.length / BYTES_PER_MICROSECOND
                   : parse->blobs.length / parse->decoders / DIGITS_PER_MICROSECOND;

  LoadWatch *watch = braid__context_watch_loading(tasks->context, before_loading, after_loading);
  MlirDiagnosticHandlerID handler =
      mlirContextAttachDiagnosticHandler(tasks->context, give_up, parse, NULL);
  braid__run_large_items_here(&(BraidLoop){count, run_item, parse, costs, tasks->edges.items,
                                           .num_edges = tasks->edges.count},
                              is_large);
  mlirContextDetachDiagnosticHandler(tasks->context, handler);
  braid__context_stop_watching(watch);
  free(costs);
  if (braid__context_has_recursive_mixed_struct(tasks->context)) {
    fail(parse, BRAID_RECURSIVE_MIXED_STRUCT);
    braid__context_forget_llvm_types(tasks->context);
  }
}

/* MLIR locates the module that it makes at the text's start, or on line 0 if that is the file's. */
static MlirOperation take_module(const Parse *parse) {
  MlirBlock block = parse->tasks.all.items[parse->tasks.all.count - 1].block;
  MlirOperation module = mlirBlockGetFirstOperation(block);
  if (!mlirOperationIsNull(module) && braid__op_is_module(module) &&
      mlirOperationIsNull(mlirOperationGetNextInBlock(module))) {
    mlirOperationRemoveFromParent(module);
    return module;
  }
  unsigned base = parse->options->preceding > 0;
  module = mlirModuleGetOperation(mlirModuleCreateEmpty(mlirLocationFileLineColGet(
      parse->tasks.context, parse->options->name, base + (unsigned)parse->position.line,
      base + (unsigned)parse->position.column)));
  braid__move_ops(block, SIZE_MAX, braid__body_of(module));
  return module;
}

static const char *parse_fragments(Parse *parse, MlirContext context, Parsed *parsed) {
  const char *reason = braid__parse_tasks_prepare(&parse->tasks, context, parse->text,
                                                  parse->position, &parse->layout);
  if (!reason) {
    run_all(parse);
    if (!(reason = atomic_load(&parse->why_failed)) && !braid__splice_fragments(&parse->tasks))
      reason = "a fragment is not just whole ops";
    *parsed = reason ? (Parsed){.changed_context = true} : (Parsed){.module = take_module(parse)};
  }
  braid__parse_tasks_destroy(&parse->tasks, !reason);
  return reason;
}

/* A fragment is parsed from a copy, which for one that large would cost memory and gain no time. */
static bool is_lopsided(const Layout *layout, size_t total) {
  size_t largest = 0, skeleton = total;
  BRAID_EACH (fragment, layout->fragments) {
    largest = BRAID_MAX(largest, fragment->kind == FRAGMENT_BLOBS ? 0 : fragment->length);
    skeleton -= fragment->length;
  }
  return BRAID_MAX(largest, skeleton) > total / 8 * 7;
}

const char *braid__parse_in_parallel(MlirContext context, MlirStringRef text,
                                     const BraidParseOptions *options, Parsed *parsed) {
  *parsed = (Parsed){0};
  const char *reason = braid__why_unsafe_to_parse_with_loaded(context);
  if (reason)
    return reason;
  bool always = options->parallel == BRAID_PARALLEL_IO_ALWAYS;
  size_t size = BRAID_MIN(text.length / FRAGMENTS_WANTED, MAX_FRAGMENT_BYTES);
  /* A waiting loader must hold back new fragments, or it would wait for them all. */
  Parse parse = {
      .text = text,
      .position = braid__position_after(braid__between(text.data - options->preceding, text.data)),
      .options = options,
      .dialects = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP};
  BraidScope *scope = braid_scope_open("io", "scan", (MlirOperation){NULL});
  parse.layout = braid__scan(text, always ? 0 : BRAID_MAX(size, MIN_FRAGMENT_BYTES));
  braid_scope_close(scope);
  if (parse.layout.why_serial)
    reason = parse.layout.why_serial;
  else if (!always && is_lopsided(&parse.layout, text.length))
    reason = "nearly all of it is one fragment";
  else if (!options->renew_context && braid__may_redefine_struct(text))
    reason = "a named struct may be given two bodies";
  else
    reason = parse_fragments(&parse, context, parsed);
  braid__layout_destroy(&parse.layout);
  pthread_rwlock_destroy(&parse.dialects);
  return reason;
}
