#include "exec/flow.h"

#include "exec/exclusion.h"
#include "strand/sequence.h"

typedef struct Unit {
  size_t next_step;
  FlowResult result; /* of the last attempt */
} Unit;

struct Flow {
  size_t num_units, num_steps;
  const uint64_t *costs;
  Handover handover;
  Unit *units;
  Sequence outputs; /* by step, then by unit */

  /* One past the first step that is known to have failed. Relaxed: a stale value only wastes work,
   * and the round's join orders the last write before the reads that decide anything. */
  atomic_size_t end;

  /* Of the current round. */
  FlowStep take_step;
  DescribeFn describe;
  void *data;
};

Flow *braid__flow_create(size_t num_units, size_t num_steps, const uint64_t *costs,
                         bool are_parts) {
  Flow *flow = BRAID_NEW(Flow);
  *flow = (Flow){num_units,
                 num_steps,
                 costs,
                 {.parent = *braid__strand(), .opens_task_scopes = are_parts},
                 BRAID_NEW_ARRAY(Unit, num_units),
                 .end = num_steps};
  Exclusion *exclusion = &flow->handover.parent.exclusion;
  *exclusion = braid__exclusion_for_parallel_work(*exclusion);
  braid__sequence_open(&flow->outputs, &flow->handover, num_units * num_steps, true);
  return flow;
}

static Transcript *output_of(const Flow *flow, size_t unit, size_t step) {
  return &flow->outputs.transcripts[step * flow->num_units + unit];
}

static bool has_failed(const Unit *unit) { return unit->result >= FLOW_FAILED; }

static bool has_more(Flow *flow, const Unit *unit) {
  return !has_failed(unit) &&
         unit->next_step < atomic_load_explicit(&flow->end, memory_order_relaxed);
}

static void attempt(void *data, size_t index) {
  Flow *flow = data;
  Unit *unit = &flow->units[index];
  unit->result = flow->take_step(flow->data, index, unit->next_step);
}

static void advance(void *data, size_t index) {
  Flow *flow = data;
  for (Unit *unit = &flow->units[index]; has_more(flow, unit); unit->next_step++) {
    Transcript *output = output_of(flow, index, unit->next_step);
    braid__handover_run(&flow->handover, output, attempt, flow, index);
    if (unit->result == FLOW_LATER)
      braid__transcript_discard(output);
    if (has_failed(unit))
      braid__lower_to(&flow->end, unit->next_step + 1);
    if (unit->result != FLOW_DONE)
      return;
    braid__sequence_finish(&flow->outputs, output);
  }
}

static void describe_unit(void *data, size_t index, BraidTaskInfo *info) {
  const Flow *flow = data;
  flow->describe(flow->data, index, info);
}

bool braid__flow_round(Flow *flow, FlowStep take_step, DescribeFn describe, void *data) {
  flow->take_step = take_step;
  flow->describe = describe;
  flow->data = data;
  braid__handover_collect(&flow->handover);
  braid__handover_join(&flow->handover, &(BraidLoop){.count = flow->num_units,
                                                     .body = advance,
                                                     .data = flow,
                                                     .costs = flow->costs,
                                                     .describe = describe_unit});
  braid__handover_stop_collecting(&flow->handover);
  for (size_t i = 0; i < flow->num_units; i++)
    if (has_more(flow, &flow->units[i]))
      return true;
  return false;
}

bool braid__flow_finish(Flow *flow) {
  braid__sequence_close(&flow->outputs);
  Transcript all = {0};
  bool failed = false;
  for (size_t step = 0; step < flow->num_steps; step++) {
    bool is_wanted = !failed;
    for (size_t i = 0; i < flow->num_units; i++) {
      Transcript *output = output_of(flow, i, step);
      if (!is_wanted)
        braid__transcript_discard(output);
      braid__transcript_append(&all, output);
      const Unit *unit = &flow->units[i];
      if (has_failed(unit) && unit->next_step == step) {
        failed = true;
        is_wanted &= unit->result != FLOW_FAILED_FIRST;
      }
    }
  }
  free(flow->outputs.transcripts);
  free(flow->units);
  free(flow);
  braid__transcript_commit(&all);
  return !failed;
}

const char *braid__why_no_flow(const Frame *frame) {
  return frame->run->runner->splitting == BRAID_SPLIT_NEVER ? "splitting is off"
                                                            : braid__obstacle_to_flow(frame);
}

const char *braid__obstacle_to_flow(const Frame *frame) {
  const Run *run = frame->run;
  const BraidRunner *runner = run->runner;
  if (run->info.is_serial || braid_scheduler_is_sequential(runner->scheduler))
    return "the run has one thread";
  if (runner->reads_failed_ir)
    return "IR dumps would show what a failure leaves";
  if (run->plans.instrumentor)
    return "MLIR's instrumentation is watching";
  if (frame->depth > 0)
    return "the pass that ran it may go on after a failure";
  return NULL;
}

bool braid__may_fuse_steps(const Frame *frame) {
  const BraidRunner *runner = frame->run->runner;
  return runner->num_instruments == runner->num_bystanders && !braid__why_no_flow(frame);
}
