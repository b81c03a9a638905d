/* The parallel print.
 *
 * The module is cut into slices and a skeleton. An op's text depends on the rest in three ways:
 *
 *   - Aliases are named across the module. Tasks find what each slice mentions, and what lies
 *     inside that. One short pass over their findings, in order, names the aliases. Every printer
 *     then reads that one table.
 *   - Distinct attributes and resources go by their first use, which concat.c sorts out.
 *   - Numbers of values run through the whole module only under some flags, or if an op directly in
 *     a module defines a value. Both are ruled out beforehand.
 *
 * The output is a list of parts: alias definitions, the slices with the skeleton's text between
 * them, and more definitions. One task prints each part and another writes it, in order. A part is
 * not printed long before its turn, so little text is in memory at once.
 *
 * Whatever can go wrong is found before the first write. */
#include "print/parallel.h"

#include "braid/instrument.h"
#include "bridge/context.h"
#include "bridge/serial_io.h"
#include "facts/dialects.h"
#include "print/aliases.h"
#include "print/concat.h"
#include "print/slices.h"
#include "text/large_constants.h"
#include "text/parallel.h"

enum {
  /* Fewer balance better; more need fewer printers. */
  DEFINITIONS_PER_PART = 2000,
  /* Of constants: in the parts that are printed and not yet written, and in a part that counts as
   * large. More keep more workers busy, and cost memory. */
  WINDOW_DATA_BYTES = 1 << 20,
  LARGE_DATA_BYTES = 192 << 10,
};

typedef struct Print Print;
typedef BRAID_ARRAY(size_t) Indices;

typedef struct Part {
  Print *print;
  Slice *slice;              /* or null, and then it is these aliases: */
  const size_t *definitions; /* indices */
  size_t count;

  const char *why_unsafe;
  bool takes_turns;   /* it has something whose printer is not thread-safe */
  ElementUses uses;   /* of the slice; or in the last of the body, of the whole skeleton */
  size_t uses_before; /* how many of the skeleton's precede it */
  Printed before;     /* of the skeleton */
  Printed own;
} Part;

struct Print {
  MlirOperation module;
  PrinterOptions options;
  bool has_locations;
  Slices slices;
  Part *body;          /* one for each slice, and one for the end of the skeleton */
  bool takes_turns;    /* something does, so that definitions must as well */
  Indices early, late; /* the aliases that are defined before and after the module */
  Concat concat;

  /* While the aliases are being named. */
  ChildMap elements;
  const char *why_not_named;

  /* While the skeleton is being printed. */
  Printer *skeleton_printer;
  Printed skeleton;
};

typedef BRAID_ARRAY(BraidEdge) Edges;

/* Orders the parts that take turns, in a loop that has `stride` items for each part. */
static void add_turns(Part *const *parts, size_t count, size_t stride, Edges *edges) {
  for (size_t i = 0, previous = SIZE_MAX; i < count; i++) {
    if (!parts[i]->takes_turns)
      continue;
    if (previous != SIZE_MAX)
      BRAID_PUSH(*edges, (BraidEdge){stride * previous, stride * i});
    previous = i;
  }
}

static void check_slice(void *data, size_t index) {
  const Print *print = data;
  Part *part = &print->body[index];
  MlirOperation op = part->slice ? part->slice->shell : print->module;
  part->why_unsafe = braid__why_unsafe_to_print(op, print->has_locations, &part->takes_turns);
}

static const char *check_safety(Print *print) {
  if (!braid__why_unsafe_to_print_with_loaded(print->options.context))
    return NULL;
  braid_phase_loop(print->slices.count + 1, check_slice, print, NULL);
  for (size_t i = 0; i <= print->slices.count; i++) {
    if (print->body[i].why_unsafe)
      return print->body[i].why_unsafe;
    print->takes_turns |= print->body[i].takes_turns;
  }
  return NULL;
}

static ElementUses *skeleton_uses(const Print *print) {
  return &print->body[print->slices.count].uses;
}

static void collect_in_part(void *parts, size_t index) {
  Part *part = ((Part **)parts)[index];
  Print *print = part->print;
  braid__set_prints_safely(!part->takes_turns);
  braid__collect_uses(&part->uses, &print->elements,
                      part->slice ? braid__walk_body_uses : braid__walk_module_uses,
                      part->slice ? part->slice->shell : print->module, print->options.flags);
  braid__set_prints_safely(false);
}

/* The skeleton comes first in the turns, as the start of its text does. */
static void collect_uses(Print *print) {
  size_t count = 1 + print->slices.count;
  Part **parts = BRAID_NEW_ARRAY(Part *, count);
  uint64_t *costs = BRAID_NEW_ARRAY(uint64_t, count);
  for (size_t i = 0; i < count; i++) {
    parts[i] = &print->body[i > 0 ? i - 1 : count - 1];
    costs[i] = i > 0 ? parts[i]->slice->weight : count;
  }
  Edges edges = {0};
  add_turns(parts, count, 1, &edges);
  braid_phase_run(&(BraidLoop){count, collect_in_part, (void *)parts, costs, edges.items,
                               .num_edges = edges.count});
  free(edges.items);
  free(costs);
  free((void *)parts);
}

static void name_aliases(Print *print) {
  BraidScope *scope = braid_scope_open("io", "name aliases", (MlirOperation){NULL});
  const ElementUses *skeleton = skeleton_uses(print);
  Naming naming = {0};
  size_t done = 0;
  for (const Part *part = print->body; part->slice; done = part++->uses_before) {
    braid__naming_add(&naming, skeleton, done, part->uses_before);
    braid__naming_add(&naming, &part->uses, 0, part->uses.in_order.count);
  }
  braid__naming_add(&naming, skeleton, done, skeleton->in_order.count);
  print->why_not_named = braid__naming_finish(&naming, &print->options.aliases);

  const Aliases *aliases = print->options.aliases;
  for (size_t i = 0; aliases && i < braid__aliases_count(aliases); i++) {
    Indices *list = braid__alias_follows_module(aliases, i) ? &print->late : &print->early;
    BRAID_PUSH(*list, i);
  }
  braid_scope_close(scope);
}

static void name_or_tidy(void *data, size_t index) {
  Print *print = data;
  if (index == 0)
    name_aliases(print);
  else
    braid__child_map_drain(&print->elements, NULL, NULL);
}

static const char *find_aliases(Print *print) {
  if (braid__printing_has_local_scope(print->options.flags))
    return NULL;
  collect_uses(print);
  braid_phase_loop(2, name_or_tidy, print, NULL);
  return print->why_not_named;
}

static size_t last_line_start(const Text *text) {
  return (size_t)((const char *)memrchr(text->data, '\n', text->length) + 1 - text->data);
}

/* Ends a stretch of the skeleton's text. All but the first begin with the rest of a marker's line.
 */
static Printed take_skeleton_text(Print *print, const Part *part) {
  References *references = braid__printer_flush(print->skeleton_printer);
  Printed printed = print->skeleton;
  print->skeleton = (Printed){0};
  printed.references = references;
  if (part != print->body)
    printed.start = strcspn(braid__text_string(&printed.text), "\n") + 1;
  return printed;
}

/* The skeleton is gone through twice: to walk it, and to print it. */
static void reach_marker(void *data) {
  Part *part = data;
  if (!part->print->skeleton_printer) {
    part->uses_before = skeleton_uses(part->print)->in_order.count;
    return;
  }
  part->before = take_skeleton_text(part->print, part);
  part->before.text.length = last_line_start(&part->before.text);
}

static void print_skeleton(Print *print) {
  BRAID_EACH (slice, print->slices)
    braid__op_set_location(slice->marker, mlirLocationUnknownGet(print->options.context));
  print->skeleton_printer =
      braid__printer_create(&print->options, print->module, braid__collect, &print->skeleton.text);
  braid__printer_print_module(print->skeleton_printer);
  if (print->options.aliases)
    braid__text_puts(&print->skeleton.text, "\n");
  Part *end = &print->body[print->slices.count];
  end->before = take_skeleton_text(print, end);
  braid__printer_destroy(print->skeleton_printer);
}

static void print_part(Part *part) {
  const Slice *slice = part->slice;
  Printed *own = &part->own;
  Printer *printer =
      braid__printer_create(&part->print->options, slice ? slice->shell : (MlirOperation){NULL},
                            braid__collect, &own->text);
  if (slice) {
    braid__printer_print_body(printer, slice->depth);
    own->start = strlen("{\n");
    own->text.length = last_line_start(&own->text);
  } else {
    braid__printer_define(printer, part->definitions, part->count);
  }
  own->references = braid__printer_flush(printer);
  braid__printer_destroy(printer);
}

/* Even items print, and odd ones write. */
static void run_item(void *data, size_t index) {
  Part *part = ((Part **)data)[index / 2];
  if (index % 2 == 0) {
    braid__set_prints_safely(!part->takes_turns);
    print_part(part);
    braid__set_prints_safely(false);
    return;
  }
  braid__concat_add(&part->print->concat, &part->before);
  braid__concat_add(&part->print->concat, &part->own);
}

static uint64_t data_bytes_of(const Part *part) { return part->slice ? part->slice->bytes : 0; }

static bool is_large(const void *data, size_t index) {
  return index % 2 == 0 && data_bytes_of(((Part *const *)data)[index / 2]) > LARGE_DATA_BYTES;
}

typedef BRAID_ARRAY(Part *) Queue;

/* Prints and writes the parts, and empties the queue. */
static void run_queue(Queue *queue) {
  size_t window = FRAGMENTS_WANTED / 2;
  uint64_t *costs = BRAID_NEW_ARRAY(uint64_t, 2 * queue->count);
  Edges edges = {0};
  uint64_t bytes = 0; /* in the window, which is from `oldest` to `i` */
  for (size_t i = 0, oldest = 0; i < queue->count; i++) {
    const Part *part = queue->items[i];
    costs[2 * i] = part->slice ? part->slice->weight : part->count;
    costs[2 * i + 1] = costs[2 * i] / 8;
    BRAID_PUSH(edges, (BraidEdge){2 * i, 2 * i + 1});
    if (i > 0)
      BRAID_PUSH(edges, (BraidEdge){2 * i - 1, 2 * i + 1});
    bytes += data_bytes_of(part);
    while (oldest < i && (i - oldest >= window || bytes > WINDOW_DATA_BYTES))
      bytes -= data_bytes_of(queue->items[oldest++]);
    if (oldest > 0)
      BRAID_PUSH(edges, (BraidEdge){2 * oldest - 1, 2 * i});
  }
  add_turns(queue->items, queue->count, 2, &edges);
  braid__run_large_items_here(&(BraidLoop){2 * queue->count, run_item, (void *)queue->items, costs,
                                           edges.items, .num_edges = edges.count},
                              is_large);
  free(edges.items);
  free(costs);
  queue->count = 0;
}

/* Returns the parts, for free(). Definitions of types are printed in one part, and alone. */
static Part *queue_definitions(Print *print, const Indices *list, Queue *queue) {
  bool has_type = false;
  BRAID_EACH (index, *list)
    has_type |= braid__alias_is_type(print->options.aliases, *index);
  size_t share = has_type ? list->count : DEFINITIONS_PER_PART;
  Part *parts = BRAID_NEW_ARRAY(Part, list->count / share + 1);
  if (has_type)
    run_queue(queue);
  for (size_t first = 0; first < list->count; first += share) {
    Part *part = &parts[first / share];
    *part =
        (Part){print, .definitions = list->items + first,
               .count = BRAID_MIN(share, list->count - first), .takes_turns = print->takes_turns};
    BRAID_PUSH(*queue, part);
  }
  if (has_type)
    run_queue(queue);
  return parts;
}

static void print_all(Print *print) {
  Queue queue = {0};
  Part *early = queue_definitions(print, &print->early, &queue);
  print_skeleton(print);
  for (size_t i = 0; i <= print->slices.count; i++)
    BRAID_PUSH(queue, &print->body[i]);
  Part *late = queue_definitions(print, &print->late, &queue);
  run_queue(&queue);
  free((void *)queue.items);
  free(early);
  free(late);
}

/* A marker's location is walked, so it is the one that would have been seen next anyway. */
static void take_out_slices(Print *print) {
  print->body = BRAID_NEW_ARRAY(Part, print->slices.count + 1);
  print->body[print->slices.count].print = print;
  for (size_t i = 0; i < print->slices.count; i++) {
    Slice *slice = &print->slices.items[i];
    print->body[i] = (Part){print, .slice = slice};
    braid__slice_take_out(slice, braid__marker_create(mlirOperationGetLocation(slice->first),
                                                      reach_marker, &print->body[i]));
  }
}

const char *braid__print_in_parallel(MlirOperation module, MlirOpPrintingFlags flags,
                                     const BraidPrintOptions *options, MlirStringCallback write,
                                     void *data) {
  Print print = {module,
                 {mlirOperationGetContext(module), .flags = flags},
                 .has_locations = braid__printing_has_locations(flags)};
  const char *reason =
      braid__choose_slices(module, options->parallel == BRAID_PARALLEL_IO_ALWAYS, &print.slices);
  if (reason)
    return reason;
  take_out_slices(&print);
  braid__concat_open(&print.concat, write, data);
  print.options.first_distinct = print.concat.first_distinct;
  if (!(reason = check_safety(&print)) && !(reason = find_aliases(&print)))
    print_all(&print);
  BRAID_EACH (slice, print.slices) {
    braid__slice_put_back(slice);
    braid__marker_destroy(slice->marker);
  }
  if (!reason && print.options.aliases)
    braid__write_metadata(&print.concat, module, flags, options->metadata);

  braid__concat_close(&print.concat);
  braid__aliases_destroy(print.options.aliases);
  for (size_t i = 0; i <= print.slices.count; i++)
    braid__element_uses_destroy(&print.body[i].uses);
  free(print.slices.items);
  free(print.body);
  free(print.early.items);
  free(print.late.items);
  return reason;
}
