#include "flags.h"

#include "braid/policy.h"

#include <errno.h>

/* Each costs about one more run of the pipeline. These meet every policy twice. */
enum { DEFAULT_SCHEDULES = 6, MAX_SCHEDULES = 1000000 };

static const char *set_path(const Flag *flag, void *field, const char *value) {
  (void)flag;
  *(const char **)field = value;
  return *value ? NULL : "a path";
}

static const char *set_switch(const Flag *flag, void *field, const char *value) {
  (void)flag;
  *(bool *)field = strcmp(value, "true") == 0;
  return NULL;
}

const char *braid__choose(const char *choices, const char *value, unsigned *index) {
  *index = 0;
  for (const char *word = choices; *word; ++*index) {
    size_t length = strcspn(word, "|");
    if (braid__ref_is(mlirStringRefCreate(word, length), value))
      return NULL;
    word += length + (word[length] == '|');
  }
  return choices;
}

/* The field is false for the first of two choices. */
static const char *set_either(const Flag *flag, void *field, const char *value) {
  unsigned index;
  const char *expected = braid__choose(flag->values, value, &index);
  *(bool *)field = index == 1;
  return expected;
}

/* The choices are the field's enumerators, in order. */
static const char *set_enum(const Flag *flag, void *field, const char *value) {
  return braid__choose(flag->values, value, field);
}

static const char *set_order(const Flag *flag, void *field, const char *value) {
  unsigned index;
  const char *expected = braid__choose(flag->values, value, &index);
  *(BraidOrder *)field = index ? BRAID_ORDER_SOURCE : BRAID_ORDER_COST;
  return expected;
}

static const char *set_policy(const Flag *flag, void *field, const char *value) {
  return (*(const BraidPolicy **)field = braid_policy_find(value)) ? NULL : flag->values;
}

static bool read_number(const char *value, uint64_t *number) {
  char *end;
  errno = 0;
  *number = strtoull(value, &end, 10);
  return *value >= '0' && *value <= '9' && !*end && !errno;
}

static bool read_count(const char *value, unsigned most, unsigned *count) {
  uint64_t number;
  bool is_count = read_number(value, &number) && number >= 1 && number <= most;
  *count = (unsigned)number;
  return is_count;
}

static const char *set_workers(const Flag *flag, void *field, const char *value) {
  (void)flag;
  _Static_assert(BRAID_MAX_WORKERS == 1024, "the message states the limit");
  return read_count(value, BRAID_MAX_WORKERS, field) ? NULL : "a number from 1 to 1024";
}

static const char *set_schedules(const Flag *flag, void *field, const char *value) {
  (void)flag;
  *(unsigned *)field = DEFAULT_SCHEDULES;
  return !*value || read_count(value, MAX_SCHEDULES, field) ? NULL : "a number from 1 to 1000000";
}

static const char *set_seed(const Flag *flag, void *field, const char *value) {
  (void)flag;
  return read_number(value, field) ? NULL : "a number from 0 to 18446744073709551615";
}

static const char *set_megabytes(const Flag *flag, void *field, const char *value) {
  (void)flag;
  unsigned megabytes;
  bool is_count = read_count(value, 1 << 20, &megabytes);
  *(uint64_t *)field = (uint64_t)megabytes << 20;
  return is_count ? NULL : "a number from 1 to 1048576";
}

static const char *add_name(const Flag *flag, void *field, const char *value) {
  (void)flag;
  braid__names_add(field, value);
  return NULL;
}

/* Plugins are loaded before the parse, so that their passes have flags too. */
static const char *already_done(const Flag *flag, void *field, const char *value) {
  (void)flag, (void)field, (void)value;
  return NULL;
}

#define AT(field) offsetof(Options, field)

const Flag braid__flags[] = {
    {"input", FLAG_POSITIONAL, set_path, AT(input), NULL, NULL},
    {"o", FLAG_VALUE, set_path, AT(output), "FILE", NULL},
    {"j", FLAG_PREFIX, set_workers, AT(scheduler.workers), "N",
     "workers (default: the usable CPUs)"},
    {"sched", FLAG_VALUE, set_policy, AT(scheduler.policy), "steal|fifo|static|serial",
     "the policy"},
    {"order", FLAG_VALUE, set_order, AT(scheduler.order), "cost|source", "which ops start first"},
    {"order-from", FLAG_VALUE, set_path, AT(order_from), "TRACE", "take costs from an earlier run"},
    {"pin", FLAG_VALUE, set_enum, AT(scheduler.pin), "none|cores", "bind each worker to a core"},
    {"sched-seed", FLAG_VALUE, set_seed, AT(scheduler.seed), "N",
     "perturb the schedule, to shake out races"},
    {"check-determinism", FLAG_OPTIONAL, set_schedules, AT(schedules_to_check), "N",
     "first compare N schedules with a serial run"},
    {"jobserver", FLAG_VALUE, set_either, AT(scheduler.ignores_jobserver), "true|false",
     "share the slots of make -jN"},
    {"child-map", FLAG_VALUE, set_enum, AT(runner.child_map), "lockfree|mutex",
     "for analysis managers"},
    {"parallel-io", FLAG_VALUE, set_enum, AT(parallel_io), "true|false|always",
     "parse and print large files in parallel"},
    {"trace", FLAG_VALUE, set_path, AT(trace), "FILE", "write a trace for Perfetto"},
    {"trace-limit", FLAG_VALUE, set_megabytes, AT(max_trace_bytes), "MIB", NULL},
    {"split-passes", FLAG_LIST, add_name, AT(split_passes), "PASS,...",
     "run these module passes per function"},
    {"kernel-cache", FLAG_VALUE, set_path, AT(kernel_cache), "DIR",
     "keep GPU objects for later runs"},
    {"load-braid-plugin", FLAG_LIST, already_done, 0, "FILE", "load passes written in C"},
    {"load-policy", FLAG_LIST, already_done, 0, "FILE", "load a policy written in C"},
    {"mlir-timing", FLAG_SWITCH, set_switch, AT(timing), NULL, "report where the time went"},
    {"mlir-timing-display", FLAG_VALUE, set_either, AT(timing_report.as_list), "tree|list", NULL},
    {"mlir-output-format", FLAG_VALUE, set_either, AT(timing_report.as_json), "text|json", NULL},
    {"mlir-pass-statistics", FLAG_SWITCH, set_switch, AT(statistics), NULL, NULL},
    {"mlir-pass-statistics-display", FLAG_VALUE, set_either, AT(statistics_report.as_list),
     "pipeline|list", NULL},
    {"mlir-print-ir-before", FLAG_LIST, add_name, AT(dump_before), "PASS", NULL},
    {"mlir-print-ir-after", FLAG_LIST, add_name, AT(dump_after), "PASS", NULL},
    {"mlir-print-ir-before-all", FLAG_SWITCH, set_switch, AT(dump.before_all), NULL, NULL},
    {"mlir-print-ir-after-all", FLAG_SWITCH, set_switch, AT(dump.after_all), NULL, NULL},
    {"mlir-print-ir-after-change", FLAG_SWITCH, set_switch, AT(dump.only_on_change), NULL, NULL},
    {"mlir-print-ir-after-failure", FLAG_SWITCH, set_switch, AT(dump.only_on_failure), NULL, NULL},
    {"mlir-print-ir-module-scope", FLAG_SWITCH, set_switch, AT(dump.module_scope), NULL, NULL},
    {"mlir-print-ir-tree-dir", FLAG_VALUE, set_path, AT(dump.directory), "DIR", NULL},
    {"mlir-pass-pipeline-crash-reproducer", FLAG_VALUE, set_path, AT(reproducer), "FILE", NULL},
    {"mlir-pass-pipeline-local-reproducer", FLAG_SWITCH, set_switch, AT(is_reproducer_local), NULL,
     NULL},
    {0},
};

static const char *dashes(const Flag *flag) { return flag->name[1] ? "--" : "-"; }

char *braid__flag_apply(const Flag *flag, Options *options, const char *value) {
  const char *expected = flag->set(flag, (char *)options + flag->offset, value);
  if (!expected)
    return NULL;
  return braid__format("%s%s cannot be '%s'; it takes %s",
                       flag->syntax == FLAG_POSITIONAL ? "the " : dashes(flag), flag->name, value,
                       expected);
}

void braid__flag_print(const Flag *flag) {
  enum { COLUMN = 36 };
  bool is_optional = flag->syntax == FLAG_OPTIONAL;
  int width = printf("  %s%s", dashes(flag), flag->name);
  if (flag->values)
    width += printf("%s%s%s%s", is_optional ? "[" : "", flag->name[1] ? "=" : " ", flag->values,
                    is_optional ? "]" : "");
  printf("%*s%s\n", COLUMN - width, "", flag->help);
}
