#include "strand/strand.h"

void braid__strand_run(Strand *strand, void (*work)(void *), void *data) {
  Strand *outer = braid__strand();
  braid__task_local = strand;
  work(data);
  braid__task_local = outer;
}

/* A run inside another runner's pass goes on with that runner's output. */
static Sink *sink_of(const Strand *strand) {
  return strand->position ? strand->position->sequence->sink : strand->runner->sink;
}

/* MLIR asks the newest handler first. This one is newer than any that the parent attached, or that
 * an enclosing loop of MLIR's did, so those get the diagnostics only when they are committed: in
 * order, and on the parent's thread. A diagnostic whose turn has come is left to them at once. */
static MlirLogicalResult collect(MlirDiagnostic diagnostic, void *collector) {
  Strand *strand = braid__strand();
  if (!strand || strand->collector != collector)
    return mlirLogicalResultFailure();
  strand->num_diagnostics++;
  if (strand->on_diagnostic)
    strand->on_diagnostic(strand->on_diagnostic_data);
  return braid__result(braid__position_offer_diagnostic(strand->position, diagnostic));
}

void braid__collector_open(Collector *collector, size_t count, Flow flow) {
  const Strand *parent = &collector->parent;
  collector->sequence = braid__sequence_open(sink_of(parent), parent->position, count,
                                             parent->pass ? BRAID_MIN(flow, FLOW_TEXT) : flow);
  if (parent->context.ptr)
    collector->handler =
        mlirContextAttachDiagnosticHandler(parent->context, collect, collector, NULL);
}

Sequence *braid__collector_close(Collector *collector) {
  if (collector->parent.context.ptr)
    mlirContextDetachDiagnosticHandler(collector->parent.context, collector->handler);
  return collector->sequence;
}

void braid__collector_run(const Collector *collector, size_t index, void (*work)(void *),
                          void *data) {
  Position *position = &collector->sequence->positions[index];
  Strand strand = collector->parent;
  strand.collector = collector;
  strand.position = strand.context.ptr ? position : NULL;
  braid__strand_run(&strand, work, data);
  braid__position_finish(position);
}

Sequence *braid__run_held(Strand parent, void (*work)(void *), void *data) {
  Collector collector = {.parent = parent};
  braid__collector_open(&collector, 1, FLOW_NONE);
  braid__collector_run(&collector, 0, work, data);
  return braid__collector_close(&collector);
}

const Position *braid__position_to_blame(void) {
  const Strand *strand = braid__strand();
  while (strand && strand->collector && strand->collector->is_parents_own &&
         strand->activity == strand->collector->parent.activity)
    strand = &strand->collector->parent;
  return strand ? strand->position : NULL;
}

void braid_write_in_order(MlirStringRef text, BraidTextWriter write, void *data) {
  const Strand *strand = braid__strand();
  if (strand)
    braid__position_add_text(sink_of(strand), strand->position, text, (TextWriter){write, data});
  else
    write(text, BRAID_TURN_WRITE, data);
}

void braid_print_in_order(MlirStringRef text, FILE *stream) {
  braid_write_in_order(text, braid__write_dump, stream);
}

void braid_emit_in_order(void (*emit)(void *, bool), void *data) {
  braid__position_add_callback(braid__strand() ? braid__strand()->position : NULL, emit, data);
}
