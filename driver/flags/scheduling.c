#include "flags/scheduling.h"

#include "flags/shared.h"

enum { MAX_SCHEDULES = 1000000 };

static Problem read_order(const FlagUse *use) {
  bool is_source = false;
  Problem problem = braid__read_into(use, braid__read_either, &is_source);
  if (!problem)
    *(BraidOrder *)use->field = is_source ? BRAID_ORDER_SOURCE : BRAID_ORDER_COST;
  return problem;
}

static Problem read_schedules(const FlagUse *use) {
  Settings *settings = use->field;
  settings->checks_determinism = true;
  settings->schedules_to_check = 0;
  return *use->value ? braid__read_into(use, braid__read_unsigned, &settings->schedules_to_check)
                     : NULL;
}

static Problem read_mebibytes(const FlagUse *use) {
  Problem problem = braid__read_uint64(use);
  if (!problem)
    *(uint64_t *)use->field <<= 20;
  return problem;
}

static Problem read_declarations(const FlagUse *use) {
  return braid__declarations_parse(use->field, use->value, "--declare", false);
}

static Problem read_file_of_declarations(const FlagUse *use) {
  Settings *settings = use->field;
  braid__list_add(&settings->declaration_files, use->value);
  return braid__declarations_read(&settings->declarations, use->value);
}

#define AT(field) offsetof(Settings, field)

static const Flag flags[] = {
    BRAID_FLAG_WORKERS(AT(scheduler.workers), .help = "workers (default: the usable CPUs)"),
    BRAID_FLAG_SCHED(AT(scheduler.policy), .help = "the policy"),
    {"order", read_order, AT(scheduler.order), "cost|source", .help = "which ops start first"},
    {"order-from", braid__read_text, AT(harness.order_from), "TRACE",
     .help = "take costs from an earlier run"},
    {"replay", braid__read_text, AT(harness.replay), "TRACE",
     .help = "repeat the schedule of an earlier run"},
    {"pin", braid__read_choice, AT(scheduler.pin), "none|cores", .help = NULL},
    {"grain", braid__read_uint64, AT(scheduler.grain), "OPS", "cut work into tasks of this size",
     .least = 1, .most = UINT32_MAX},
    {"sched-seed", braid__read_uint64, AT(scheduler.seed), "N",
     "perturb the schedule, to shake out races", .most = UINT64_MAX},
    {"check-determinism", read_schedules, 0, "N", "first look for races, in N schedules",
     FLAG_OPTIONAL, .least = 1, .most = MAX_SCHEDULES},
    BRAID_FLAG_JOBSERVER(AT(scheduler.ignores_jobserver)),
    {"child-map", braid__read_choice, AT(runner.child_map), .values = "lockfree|mutex"},
    {"incremental-verify", braid__read_either, AT(verifies_everything), "true|false", .help = NULL},
    BRAID_FLAG_TRACE(AT(harness.trace)),
    {"calibrate", braid__read_switch, AT(harness.calibrates), .syntax = FLAG_SWITCH},
    {"trace-limit", read_mebibytes, AT(harness.max_trace_bytes), "MIB", .least = 1,
     .most = 1 << 20},
    {"auto-split", braid__read_choice, AT(splitting), "true|false|always",
     .help = "run vetted module passes in parallel"},
    {"declare", read_declarations, AT(declarations), "TEXT",
     .help = "say what holds of a pass or a dialect"},
    {"declarations", read_file_of_declarations, 0, .values = "FILE"},
    {"split-passes", braid__read_list, AT(split_passes), .values = "PASS,..."},
    {"serial-passes", braid__read_list, AT(serial_passes), .values = "PASS,..."},
    {"parent-writing-passes", braid__read_list, AT(parent_writers), .values = "PASS,..."},
    {"provisional-resource-names", braid__read_switch, AT(has_provisional_names),
     .syntax = FLAG_SWITCH},
    BRAID_FLAG_LOAD_POLICY,
};

Flag *braid__scheduling_flags_and(const Flag *others) {
  size_t count = 0;
  while (others[count].name)
    count++;
  Flag *all = BRAID_NEW_ARRAY(Flag, BRAID_COUNT(flags) + count + 1);
  memcpy(mempcpy(all, flags, sizeof flags), others, count * sizeof(Flag));
  return all;
}

Problem braid__settings_finish(Settings *settings) {
  if (settings->harness.order_from && settings->scheduler.order == BRAID_ORDER_SOURCE)
    return braid__problem("--order-from and --order=source contradict each other");
  if (settings->harness.calibrates && !settings->harness.trace && !settings->scheduler.trace)
    return braid__problem("--calibrate needs --trace, in which it stores what it measures");
  /* To see a race that the check has found, one adds --replay to the same command. */
  settings->checks_determinism &= !settings->harness.replay;
  if (settings->harness.order_from)
    settings->scheduler.order = BRAID_ORDER_COST;
  settings->runner.split_passes = braid__list_view(&settings->split_passes);
  settings->runner.serial_passes = braid__list_view(&settings->serial_passes);
  settings->runner.parent_writers = braid__list_view(&settings->parent_writers);
  return NULL;
}

void braid__settings_free(Settings *settings) {
  braid__list_free(&settings->declaration_files);
  braid__list_free(&settings->split_passes);
  braid__list_free(&settings->serial_passes);
  braid__list_free(&settings->parent_writers);
}
